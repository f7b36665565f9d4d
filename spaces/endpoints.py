"""The API for `gradio_client`. It is apart from the page, so that the page can change without breaking a program."""

from pathlib import Path
from tempfile import TemporaryDirectory

import gradio as gr
import toxicity_tab
from file_scoring import FILES_AT_ONCE, FileJob
from methods import method_choice
from metric_tab import metric_endpoint
from mistakes import reported_to_client
from partners import PARTNERS
from transforms_tab import FIRST
from uploads import encoding_choice
from variants import OFFERED, transform_text

from sibyl_hf.data.files.formats import SUFFIXES
from sibyl_hf.toxicity.results import Result


async def toxicity(text: str | None, method: str) -> tuple[str, Result]:
    """A comment's scores as HTML, and the pipeline's result."""
    with reported_to_client():
        return await toxicity_tab.score_text(text, method)


async def compare_methods(text: str | None) -> str:
    """A comment's score under each method, as HTML."""
    with reported_to_client():
        return await toxicity_tab.compare_methods(text)


def transform(text: str | None, task: str, label: str, names: list[str] | None, seed: float | None) -> tuple[str, str]:
    """Variants of a labelled text as HTML, and the Python that makes them."""
    with reported_to_client():
        return transform_text(text, task, label, names, seed)


def add_endpoints() -> None:
    """The components are never shown. They give each endpoint's types and defaults."""

    def score_file(upload: str | None, method: str, column: str = "", encoding: str = "utf-8", sheet: str = "") -> str:
        """A file with its rows' scores added."""
        with reported_to_client(), TemporaryDirectory() as folder:
            job = FileJob(upload, encoding, sheet, column, method)
            for _ in job.run():
                pass
            return str(scored.move_resource_to_block_cache(job.write(Path(folder))))

    with gr.Column(visible=False):
        call = gr.Button().click
        comment = gr.Textbox(toxicity_tab.EXAMPLES[0], label="Comment")
        method = method_choice("Method")
        html = gr.HTML()
        comments = {"concurrency_id": "comments", "concurrency_limit": toxicity_tab.COMMENTS_AT_ONCE}
        call(toxicity, [comment, method], [html, gr.JSON(label="Result")], **comments)
        call(compare_methods, comment, html, **comments)

        upload = gr.File(label="File", file_types=list(SUFFIXES))
        reading = [gr.Textbox("", label="Text column"), encoding_choice(), gr.Textbox("", label="Sheet")]
        scored = gr.File(label="With scores")
        call(score_file, [upload, method, *reading], scored, concurrency_id="files", concurrency_limit=FILES_AT_ONCE)

        row = [
            gr.Textbox(FIRST.example, label="Text"),
            gr.Radio(list(PARTNERS), value="sentiment", label="Task"),
            gr.Textbox("positive", label="Label"),
        ]
        names = gr.Dropdown(list(OFFERED), value=[FIRST.__name__], multiselect=True, label="Transforms")
        call(transform, [*row, names, gr.Number(0, label="Seed", precision=0)], [html, gr.Code(label="Python")])
    metric_endpoint()
