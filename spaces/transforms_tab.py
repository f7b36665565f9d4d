"""Try transforms on a labelled text, and get the Python that does the same."""

from typing import Any

import gradio as gr
from datasets import Dataset
from limits import checked_text, mistakes_shown

from sibyl_hf import TRANSFORMS, Compose, preview

MAX_STEPS = 8
PARTNERS = {
    "sentiment": {
        "positive": "What a lovely surprise. I would go again.",
        "negative": "The wait was endless. Never again.",
    },
    "topic": {
        "travel": "The night train leaves at ten. We booked a cabin.",
        "cooking": "Soften the onions. Add the garlic last.",
    },
    "other": {"not spam": "See you at lunch. I will bring the notes.", "spam": "You have won a prize. Claim it now."},
}
"""For each task, its classes, each with a row that a mixture can draw."""
EXAMPLE = ("The room was clean and the staff were friendly.", "sentiment", "positive", ["ChangeAntonym"], 0)


def transform_text(
    text: str | None, task: str, label: str, names: list[str] | None, seed: float | None
) -> tuple[str, str]:
    text = checked_text(text)
    with mistakes_shown():
        if not names or len(names) > MAX_STEPS:
            raise ValueError(f"Choose between 1 and {MAX_STEPS} transforms.")
        if label not in PARTNERS.get(task, ()):
            raise ValueError("Choose a task, and one of its labels.")
        transform = Compose(
            [TRANSFORMS[name]() for name in names], seed=int(seed or 0), task=task, classes=list(PARTNERS[task])
        )
        others = {name: row for name, row in PARTNERS[task].items() if name != label and transform.mixes}
        rows = {"text": [text, *others.values()], "label": [label, *others]}
        shown = preview(transform, Dataset.from_dict(rows), rows=1)
    shown.title = "Nothing here could be changed safely." if shown.rows[0][0] == shown.rows[0][2] else ""
    steps = ", ".join(f"sibyl.{name}()" for name in names)
    code = (
        "import sibyl_hf as sibyl\nfrom datasets import Dataset\n\n"
        f"rows = Dataset.from_dict({{\n    'text': {rows['text']!r},\n    'label': {rows['label']!r},\n}})\n"
        f"transform = sibyl.Compose(\n    [{steps}],\n"
        f"    task={task!r}, classes={transform.classes!r}, seed={transform.seed},\n)\n"
        "print(rows.map(transform)[0])"
    )
    return shown._repr_html_(), code


def _labels_for(task: str) -> Any:
    names = list(PARTNERS.get(task, PARTNERS["sentiment"]))
    return gr.Radio(names, value=names[0])


def transforms_tab() -> None:
    shown, code = transform_text(*EXAMPLE)
    offered = sorted(name for name, kind in TRANSFORMS.items() if not kind.uses_model)
    with gr.Row():
        with gr.Column():
            text = gr.Textbox(EXAMPLE[0], label="Text", lines=3, max_lines=10)
            task = gr.Radio(list(PARTNERS), value=EXAMPLE[1], label="Task")
            label = gr.Radio(list(PARTNERS[EXAMPLE[1]]), value=EXAMPLE[2], label="Label")
            names = gr.Dropdown(offered, value=EXAMPLE[3], multiselect=True, label="Transforms, in order")
            seed = gr.Number(EXAMPLE[4], label="Seed", precision=0)
            button = gr.Button("Transform", variant="primary")
        with gr.Column():
            outputs = [
                gr.HTML(shown, elem_id="edits"),
                gr.Code(code, language="python", label="The same in Python", wrap_lines=True),
            ]
    task.change(_labels_for, task, label, api_name="labels")
    button.click(transform_text, [text, task, label, names, seed], outputs, api_name="transform")
