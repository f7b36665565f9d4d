"""The model's score beside ours, for a text or a file."""

import os
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import gradio as gr
import pyarrow.parquet as pq
from gradio.processing_utils import save_file_to_cache
from gradio.utils import get_upload_folder
from limits import MAX_FILE_BYTES, MAX_FILE_ROWS, checked_text, mistakes_shown

from sibyl_hf.cli.jobs import score_file
from sibyl_hf.data.files.formats import SUFFIXES
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.toxicity.columns import ToxicityColumns, shared_scorer
from sibyl_hf.toxicity.detector import METHODS, ToxicityDetector

MODEL = os.environ.get("SIBYL_TOXICITY_MODEL", TOXICITY_MODEL)
EXAMPLES = [
    "You are not an idiot. Everyone breaks the build once.",
    "You are not only rude but a moron.",
    "I am not stupid, but you are an idiot.",
    "They do not deserve to live.",
]


def _judge(text: str | None, method: str) -> dict[str, Any]:
    with mistakes_shown():
        return dict(ToxicityDetector(shared_scorer(MODEL), method=method)(checked_text(text))[0])


def _gauge(title: str, value: float) -> str:
    tone, verdict = ("toxic", "toxic") if value >= 0.5 else ("calm", "not toxic")
    bar = f'<div class="track"><div class="{tone}" style="width:{100 * value:.1f}%"></div></div>'
    return f'<div class="gauge"><span>{title}</span><b>{value:.2f} <small>{verdict}</small></b>{bar}</div>'


def score_text(text: str | None, method: str) -> tuple[str, dict[str, Any]]:
    result, text = _judge(text, method), text or ""
    pieces, reasons, done = [], [], 0
    for span in result["spans"]:
        quoted = text[span["start"] : span["end"]]
        tone = "toxic" if span["toxicity"] >= 0.5 and not span["reason"].startswith("a negation denies") else "calm"
        pieces += [escape(text[done : span["start"]]), f'<mark class="{tone}">{escape(quoted)}</mark>']
        reasons.append(f'<li><mark class="{tone}">{escape(quoted[:80])}</mark>: {escape(span["reason"])}.</li>')
        done = span["end"]
    gauges = _gauge("The model alone", result["base_toxicity"]) + _gauge(f"With method “{method}”", result["toxicity"])
    marked = f'<div class="marked">{"".join(pieces)}{escape(text[done:])}</div>'
    return f'<div class="gauges">{gauges}</div>{marked}<ul class="reasons">{"".join(reasons[:20])}</ul>', result


def compare_methods(text: str | None) -> str:
    return (
        f'<div class="gauges">{"".join(_gauge(method, _judge(text, method)["toxicity"]) for method in METHODS)}</div>'
    )


def score_upload(upload: str | None, method: str) -> str:
    if not upload:
        raise gr.Error("Choose a file first.", print_exception=False)
    path = Path(upload)
    try:
        with mistakes_shown(), TemporaryDirectory() as folder:
            _check_size(path)
            source = open_source(str(path))
            texts = (text for batch in source.batches() for text in batch[source.text_columns[0]])
            if source.rows > MAX_FILE_ROWS or sum(len(str(text)) for text in texts) > MAX_FILE_BYTES:
                raise ValueError(f"The limit is {MAX_FILE_ROWS:,} rows and {MAX_FILE_BYTES:,} characters of text.")
            target = Path(folder) / f"scored{'.csv' if path.suffix.lower() == '.txt' else path.suffix}"
            score_file(source, Output(target), ToxicityColumns(MODEL, method=method))
            return str(save_file_to_cache(target, get_upload_folder()))
    except gr.Error as error:
        raise gr.Error(
            error.message.replace(f"{path.parent}{os.sep}", "").replace("Pass text_column=", "Rename a column to text"),
            print_exception=False,
        ) from None


def _check_size(path: Path) -> None:
    """A small Parquet file can unpack to a huge one."""
    if path.suffix.lower() == ".parquet":
        metadata = pq.read_metadata(path)
        unpacked = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        if metadata.num_rows > MAX_FILE_ROWS or unpacked > 10 * MAX_FILE_BYTES:
            raise ValueError(f"The limit is {MAX_FILE_ROWS:,} rows and {10 * MAX_FILE_BYTES:,} bytes once unpacked.")


def toxicity_tab() -> None:
    shown, result = score_text(EXAMPLES[0], "context")
    with gr.Row():
        with gr.Column():
            text = gr.Textbox(EXAMPLES[0], label="Comment", lines=4, max_lines=10)
            method = gr.Dropdown(list(METHODS), value="context", label="Method", info="m1.1 to m2.2 are the paper's.")
            with gr.Row():
                button, everything = gr.Button("Score", variant="primary"), gr.Button("Compare all methods")
            gr.Examples(EXAMPLES, text, cache_examples=False)
        with gr.Column():
            verdict = gr.HTML(shown, elem_id="verdict")
            with gr.Accordion("The pipeline's result", open=False):
                raw = gr.JSON(result, show_label=False)
    with gr.Accordion("Score a file", open=False):
        with gr.Row():
            label = f"A file with a “text” column, up to {MAX_FILE_ROWS:,} rows"
            upload, download = (
                gr.File(label=label, file_types=list(SUFFIXES)),
                gr.File(label="With scores", interactive=False),
            )
        file_button = gr.Button("Score the file")
    button.click(score_text, [text, method], [verdict, raw], api_name="toxicity", concurrency_id="model")
    everything.click(compare_methods, text, verdict, api_name="compare_methods", concurrency_id="model")
    file_button.click(score_upload, [upload, method], download, api_name="score_file", concurrency_id="model")
