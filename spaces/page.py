"""What the Space and the metric's own app share: their settings, and the panel in which a result appears."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import gradio as gr
from gradio.components import Component
from gradio.events import Dependency

MAX_QUEUE = 64
Trigger = Callable[..., Dependency]
"""An event of a component, such as `button.click`."""

# In one column, the result lies under the form, off a phone's screen. The width is the one in style.css.
_SCROLL = """const block = matchMedia("(max-width: 48rem)").matches ? "start" : "nearest";
    panel.scrollIntoView({behavior: "smooth", block});"""
_START = "panel.isEdited = false; return working;"
_CLEAR = "panel.isEdited = true; return prompt;"
# A result may cross an edit on the wire, and a run that was cancelled or failed leaves its progress showing.
_END = """return panel.isEdited || html.startsWith('<p class="waiting"') ? prompt : html;"""
# A text box's own `input` event misses a paste or a deletion, and its `change` event also fires when an example fills
# it. The browser's event does neither, so a panel passes that on for the boxes beside it.
_PASS_ON_EDITS = """document.addEventListener("input", ({target}) => {
    const panel = element.closest(".result");
    const isBeside = panel && panel.parentElement.contains(target) && !panel.contains(target);
    if (isBeside && target.matches("textarea, [type=text], [type=number], [type=range]")) trigger("input");
});"""


def launch(page: gr.Blocks, **options: Any) -> None:
    """Serve a page, keeping no record of what visitors type."""
    theme = gr.themes.Default(primary_hue="indigo", font=["system-ui", "sans-serif"], font_mono=["monospace"])
    page.queue(max_size=MAX_QUEUE, api_open=False).launch(
        theme=theme,
        css_paths=Path(__file__).with_name("style.css"),
        run_history=False,  # By default, Gradio keeps every input in the visitor's browser.
        ssr_mode=False,
        **options,
    )


def on(triggers: Sequence[Trigger], function: Callable[..., Any] | None, **options: Any) -> list[Dependency]:
    """`gr.on` for the page alone. Unlike it, this also takes the end of another event, such as `event.then`."""
    options = {"api_visibility": "private", "show_progress": "hidden", "trigger_mode": "always_last", **options}
    chained = [trigger for trigger in triggers if isinstance(trigger, partial)]
    direct = [trigger for trigger in triggers if trigger not in chained]
    if direct:
        chained.append(partial(gr.on, direct))
    return [listen(function, **options) for listen in chained]


def answer(html: str) -> str:
    """A finished result."""
    return f'<div class="answer">{html}</div>'


def waiting(text: str) -> str:
    """What stands in for a result that has not come yet."""
    return f'<p class="waiting" role="status">{escape(text)}</p>'


def problem(text: str) -> str:
    """What stands in for a result that cannot come."""
    return f'<p class="problem" role="alert">{escape(text)}</p>'


class ResultPanel:
    """Shows a result only for as long as the inputs are those that gave it.

    Components under `with panel.extras:`, such as a download button, are visible only beside an `answer`.

    Args:
        name: The panel's id in the page.
        prompt: What to say while there is no result.
        first: The result of the inputs that the page opens with.
    """

    def __init__(self, name: str, prompt: str, first: str | None = None) -> None:
        self._name = name
        self._prompt = waiting(prompt)
        self._runs: list[tuple[Sequence[Trigger], list[Dependency]]] = []
        with gr.Column(elem_id=name, elem_classes="result"):
            self.html = gr.HTML(first or self._prompt, js_on_load=_PASS_ON_EDITS)
            self.extras = gr.Column(elem_classes="extras")

    def run(
        self,
        triggers: Sequence[Trigger],
        function: Callable[..., Any],
        inputs: Sequence[Component],
        outputs: Sequence[Component] = (),
        scroll: bool = True,
        **options: Any,
    ) -> None:
        """Fill the panel from a function, which gives the panel's HTML and then a value for each of `outputs`."""
        self._in_browser(triggers, _SCROLL + _START if scroll else _START)
        runs = on(triggers, function, inputs=list(inputs), outputs=[self.html, *outputs], **options)
        self._in_browser([run.then for run in runs], _END)
        self._runs.append((triggers, runs))

    def clear_on_edits(self, *other_changes: Trigger) -> None:
        """Remove the result, and drop any that is on its way, when a box beside the panel is edited.

        Call this after `run`. Menus and files are not boxes, so their events are given as `other_changes`.
        """
        triggers = [self.html.input, *other_changes]
        self._in_browser(triggers, _CLEAR)
        for _, runs in self._runs:
            other_requests = [one for starts, others in self._runs if others is not runs for one in starts]
            on([*triggers, *other_requests], None, cancels=runs)

    def _in_browser(self, triggers: Sequence[Trigger], script: str) -> None:
        """Set the panel's HTML from a script, so that an old result goes at once, however busy the server is."""
        names = f"""const panel = document.getElementById({json.dumps(self._name)}) ?? document.createElement("div");
            const prompt = {json.dumps(self._prompt)}, working = {json.dumps(waiting("Working…"))};"""
        on(triggers, None, inputs=self.html, outputs=self.html, js=f"(html) => {{ {names} {script} }}")
