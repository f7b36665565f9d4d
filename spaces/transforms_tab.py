"""Browse the transforms by family, and try them on a labelled text."""

import gradio as gr
from mistakes import MISTAKES, explained
from page import ResultPanel, on, problem
from partners import PARTNERS
from variants import OFFERED, suited_to, transform_text

from sibyl_hf import Family, Transform

FIRST = OFFERED["ChangeAntonym"]
_TASK_TITLES = {"sentiment": "Sentiment", "topic": "Topic", "other": "Other, such as spam"}


def _show(
    text: str | None, task: str, label: str, name: str, further: list[str] | None, seed: float | None
) -> tuple[str, str]:
    try:
        return transform_text(text, task, label, [name, *(further or [])], seed)
    except MISTAKES as error:
        return problem(explained(error)), ""


def _menus(task: str, family_name: str, name: str) -> tuple[type[Transform], list[dict[str, object]]]:
    """The transform nearest to a visitor's choice that suits the task, and the two menus that show it."""
    suitable = suited_to(task)
    families = [family for family in Family if any(kind.family is family for kind in suitable)]
    family = next((family for family in families if family.name == family_name), families[0])
    members = {kind.__name__: kind for kind in suitable if kind.family is family}
    kind = members.get(name) or next(iter(members.values()))
    titles = [(family.title, family.name) for family in families]
    return kind, [
        {"choices": titles, "value": family.name, "info": family.description},
        {"choices": list(members), "value": kind.__name__, "info": kind.summary()},
    ]


def _choose(text: str | None, task: str, label: str, family: str, name: str, further: list[str] | None) -> list[object]:
    """Bring the other boxes into line with the one that changed. A text of the visitor's own is kept."""
    kind, menus = _menus(task, family, name)
    labels = list(PARTNERS[task])
    is_own_text = bool(text and text.strip()) and all(text != other.example for other in OFFERED.values())
    text_box = gr.skip() if is_own_text else kind.example
    if not is_own_text or label not in labels:
        label = labels[0]
    suitable = [kind.__name__ for kind in suited_to(task)]
    further_box = gr.update(choices=suitable, value=[name for name in further or [] if name in suitable])
    return [text_box, gr.update(choices=labels, value=label), *(gr.update(**menu) for menu in menus), further_box]


def transforms_tab() -> None:
    gr.Markdown(
        "A transform makes new training rows from one that you have. It knows whether its edit keeps the label, "
        "flips it, or mixes it with another row's."
    )
    _, (family_menu, name_menu) = _menus("sentiment", FIRST.family.name, FIRST.__name__)
    shown, code = transform_text(FIRST.example, "sentiment", "positive", [FIRST.__name__], 0)
    with gr.Row(elem_classes="sides"):
        with gr.Column():
            family = gr.Dropdown(label="Family", filterable=False, **family_menu)
            name = gr.Radio(label="Transform", **name_menu)
            text = gr.Textbox(FIRST.example, label="Text", lines=2, max_lines=10)
            task = gr.Radio(
                [(title, task) for task, title in _TASK_TITLES.items()],
                value="sentiment",
                label="Task",
                info="What the labels are about. Only transforms that are safe for it are offered.",
            )
            label = gr.Radio(list(PARTNERS["sentiment"]), value="positive", label="Label")
            with gr.Accordion("More transforms, and the seed", open=False):
                further = gr.Dropdown(list(OFFERED), value=[], multiselect=True, label="Then apply, in order")
                seed = gr.Number(0, label="Seed", info="Another seed gives other variants.", precision=0)
            button = gr.Button("Transform", variant="primary")
        panel = ResultPanel("edits", "Press “Transform” to see variants of this text.", shown)
        with panel.extras, gr.Accordion("The same in Python", open=False):
            python = gr.Code(code, language="python", show_label=False, wrap_lines=True)
    menus = [task.input, family.change, name.input]
    boxes = [label, family, name, further]
    # Gradio's own check would refuse a quick second click, which still carries a choice that the first took away.
    unchecked = {"preprocess": False}
    (chosen,) = on(menus, _choose, inputs=[text, task, *boxes], outputs=[text, *boxes], **unchecked)
    inputs = [text, task, label, name, further, seed]
    panel.run([button.click], _show, inputs, [python], **unchecked)
    panel.run([chosen.then, label.input], _show, inputs, [python], scroll=False, **unchecked)
    panel.clear_on_edits(further.input)
