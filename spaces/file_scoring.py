"""Score every row of a visitor's file, and give the same sheet back."""

from collections.abc import Iterator
from concurrent.futures import wait
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr
from downloads import Download
from figures import aside, card, cards, meter, table
from judges import MODEL, ours
from limits import MAX_FILE_BYTES, MAX_FILE_ROWS
from methods import caution_html, method_choice
from mistakes import MISTAKES, explained
from page import ResultPanel, answer, problem, waiting
from uploads import FilePicker, check_characters, open_upload

from sibyl_hf.data.files.formats import Format, format_of
from sibyl_hf.data.files.new_columns import write_with_columns
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import row_count
from sibyl_hf.toxicity.columns import ToxicityColumns
from sibyl_hf.toxicity.results import Result

FILES_AT_ONCE = 4
ROWS_A_STEP = 100
REPORT_SECONDS = 1.0
"""The longest time between two reports of progress. Gradio can stop an abandoned job only at one."""
WORST_SHOWN = 5
QUOTED_CHARACTERS = 160


class FileJob:
    """One upload, from its rows to the scored copy."""

    def __init__(self, upload: str | None, encoding: str, sheet: str | None, column: str | None, method: str) -> None:
        self.source: Source = open_upload(upload, encoding, sheet, column, "", MAX_FILE_ROWS)
        check_characters(self.source, MAX_FILE_BYTES)
        column = self.source.text_columns[0]
        self.texts = [text or "" for batch in self.source.batches([column]) for text in batch[column]]
        self.method = method
        self.results: list[Result] = []

    def run(self) -> Iterator[int]:
        """Score the rows, yielding how many are done. Closing the iterator drops the rest of the work."""
        for start in range(0, len(self.texts), ROWS_A_STEP):
            future = ours.submit(self.texts[start : start + ROWS_A_STEP], method=self.method)
            try:
                yield start
                while not wait([future], REPORT_SECONDS).done:
                    yield start
            finally:
                future.cancel()
            self.results += future.result()

    def write(self, folder: Path) -> Path:
        """Write the scored copy under the upload's own name. Plain text has no columns, so it becomes CSV."""
        target = folder / Path(self.source.name).name
        if format_of(target) is Format.TXT:
            target = target.with_suffix(".csv")
        columns = ToxicityColumns(MODEL, method=self.method)
        types = {name: feature.pa_type for name, feature in columns.features().items()}
        remaining = iter(self.results)
        batches = (columns.from_results(list(islice(remaining, row_count(batch)))) for batch in self.source.batches())
        write_with_columns(self.source, Output(target), batches, types)
        return target

    def summary_html(self) -> str:
        toxic = [pair for pair in zip(self.texts, self.results, strict=True) if pair[1]["label"] == "toxic"]
        unknown = sum(result["label"] == "unknown" for result in self.results)
        share = f"{len(toxic) / len(self.texts):.0%}"
        parts = [
            caution_html(self.method),
            cards(card("Rows scored", f"{len(self.texts):,}"), card("Toxic", f"{len(toxic):,}", share)),
        ]
        if unknown:
            parts.append(aside(f"Rows in a language that the model cannot read, labelled “unknown”: {unknown:,}."))
        if toxic:
            worst = sorted(toxic, key=lambda pair: -pair[1]["toxicity"])[:WORST_SHOWN]
            rows = [(escape(text[:QUOTED_CHARACTERS]), meter(result["toxicity"], "toxic")) for text, result in worst]
            parts.append(table(["The most toxic rows", "Toxicity"], rows))
        return answer("".join(parts))


def file_section() -> None:
    with gr.Accordion("Score a file", open=False), gr.Row(elem_classes="sides"):
        with gr.Column():
            picker = FilePicker(MAX_FILE_ROWS)
            method = method_choice("Method for this file")
            button = gr.Button("Score the file", variant="primary")
        panel = ResultPanel("scored", "Choose a file and press “Score the file”. It comes back with the scores added.")
        with panel.extras:
            download = Download()

    def show(
        upload: str | None, encoding: str, sheet: str | None, column: str | None, method: str
    ) -> Iterator[list[object]]:
        try:
            job = FileJob(upload, encoding, sheet, column, method)
            for done in job.run():
                yield [waiting(f"Scored {done:,} of {len(job.texts):,} rows…"), *download.unchanged()]
            with TemporaryDirectory() as folder:
                path = download.keep(job.write(Path(folder)))
            yield [job.summary_html(), *download.offer(path, f"Download {Path(path).name}")]
        except MISTAKES as error:
            yield [problem(explained(error)), *download.unchanged()]

    limit = {"concurrency_id": "files", "concurrency_limit": FILES_AT_ONCE}
    panel.run([button.click], show, [*picker.inputs, method], download.outputs, **limit)
    panel.clear_on_edits(*picker.changes, method.change)
