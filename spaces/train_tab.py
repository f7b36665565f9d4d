"""Train a classifier on a few labelled rows, try it, and download it."""

import time
from html import escape
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr
from classifiers import FOLDER_NAME, Classifier, Shelf, save_as_zip, train
from downloads import Download
from figures import aside, card, cards, meter, table
from limits import MAX_TRAINING_ROWS, checked_text
from mistakes import MISTAKES, explained
from page import ResultPanel, answer, on, problem
from training_rows import pasted_rows, uploaded_rows
from uploads import FilePicker

from sibyl_hf.evaluation.report import Report
from sibyl_hf.evaluation.training_report import cross_validated_report

PASTE, UPLOAD = "Paste rows", "Upload a file"
EXAMPLE = Path(__file__).with_name("example_tickets.txt").read_text("utf-8").strip()
NEW_TEXT = "The box was meant to come on Friday and I am still waiting."
MISTAKES_SHOWN = 5
CLASSES_SHOWN = 5
QUOTED_CHARACTERS = 160
USAGE = f"""from transformers import pipeline

# Unzip the download first.
classify = pipeline("text-classification", "./{FOLDER_NAME}")
print(classify("Your text"))"""
shelf = Shelf()


def _scores_html(report: Report, seconds: float) -> str:
    low, high = report["interval"]
    figures = cards(
        card("Accuracy", f"{report['accuracy']:.0%}", f"likely {low:.0%} to {high:.0%}"),
        card("Trained in", f"{seconds:.1f} s", f"{len(report['classes'])} classes"),
    )
    by_class = [
        (escape(name), f"{scores['rows']:,}", meter(scores["precision"]), meter(scores["recall"]))
        for name, scores in report["classes"].items()
    ]
    parts = [figures, table(["Class", "Rows", "Precision", "Recall"], by_class)]
    parts.append(
        aside(
            "Each row was scored by a classifier that had not seen it. Precision is the share of a class's "
            "predictions that were right, and recall is the share of its rows that were found."
        )
    )
    alone = [name for name, scores in report["classes"].items() if scores["rows"] == 1]
    if alone:
        parts.append(
            f'<p class="caution">A class with one row cannot be scored fairly: {escape(", ".join(alone))}.</p>'
        )
    if report["mistakes"]:
        rows = [
            (escape(wrong["text"][:QUOTED_CHARACTERS]), escape(wrong["label"]), escape(wrong["prediction"]))
            for wrong in report["mistakes"][:MISTAKES_SHOWN]
        ]
        mistakes = table(["Text", "Label", "Taken for"], rows)
        parts.append(f"<details><summary>Rows that it got wrong ({report['wrong']:,})</summary>{mistakes}</details>")
    return answer("".join(parts))


def _classify(path: str | None, text: str | None) -> str:
    try:
        scores = shelf.get(path)(checked_text(text))
    except MISTAKES as error:
        return problem(explained(error))
    rows = [(escape(name), meter(score)) for name, score in islice(scores.items(), CLASSES_SHOWN)]
    return answer(table(["Likeliest class", "Probability"], rows))


def train_tab() -> None:
    gr.Markdown(
        "Give a few examples of each class, and get a classifier in seconds. Five a class are enough to start. "
        "Replace these support tickets with English texts of your own, or just press “Train”."
    )
    with gr.Row(elem_classes="sides"):
        with gr.Column():
            origin = gr.Radio([PASTE, UPLOAD], value=PASTE, label="Where the rows come from", container=False)
            pasted = gr.Textbox(
                EXAMPLE,
                label="Labelled rows",
                info="One a line: the text, a comma, and the label. Or paste two columns from a spreadsheet.",
                lines=12,
                max_lines=12,
                autoscroll=False,
            )
            with gr.Column(visible=False) as uploading:
                picker = FilePicker(MAX_TRAINING_ROWS, labelled=True)
            button = gr.Button("Train", variant="primary")
        panel = ResultPanel("trained", "Press “Train” to get a classifier and its scores by class.")
        with panel.extras:
            text = gr.Textbox(NEW_TEXT, label="New text", lines=2, max_lines=5)
            classify = gr.Button("Classify")
            trial = ResultPanel("classified", "Press “Classify” to try the classifier on this text.")
            download = Download()
            with gr.Accordion("Use it in Python", open=False):
                gr.Code(USAGE, language="python", show_label=False, wrap_lines=True)
                gr.Markdown("For more accuracy, `sibyl train` on your own machine also fine-tunes the encoder.")

    def show(origin: str, pasted: str | None, *file_choices: str) -> list[object]:
        started = time.monotonic()
        try:
            trainer = train(pasted_rows(pasted) if origin == PASTE else uploaded_rows(*file_choices))
            report = cross_validated_report(trainer, FOLDER_NAME)
            assert report is not None  # A head that is solved from labelled rows always has folds.
            with TemporaryDirectory() as folder:
                archive = save_as_zip(trainer, Path(folder))
                label = f"Download the classifier ({archive.stat().st_size / 1e6:.0f} MB)"
                path = download.keep(archive)
        except MISTAKES as error:
            return [problem(explained(error)), *download.unchanged()]
        shelf.put(path, Classifier(trainer.model, trainer.processing_class, trainer.classes))
        return [_scores_html(report, time.monotonic() - started), *download.offer(path, label)]

    def show_origin(origin: str) -> list[object]:
        return [gr.update(visible=origin == PASTE), gr.update(visible=origin == UPLOAD)]

    on([origin.input], show_origin, inputs=origin, outputs=[pasted, uploading])
    panel.run([button.click], show, [origin, pasted, *picker.inputs], download.outputs)
    panel.clear_on_edits(origin.input, *picker.changes)
    trial.run([classify.click], _classify, [download.path, text], scroll=False)
    trial.clear_on_edits(button.click)
