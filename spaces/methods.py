"""The ways to handle a negation, in words for a visitor."""

from typing import NamedTuple

import gradio as gr


class Method(NamedTuple):
    title: str
    description: str


RECOMMENDED = "context"
OURS = {
    RECOMMENDED: Method("In context (recommended)", "Reads each negation with the words around it."),
    "base": Method("Negations ignored", "A baseline, which shows how much the negations matter."),
}
PAPERS = {
    "m1.1": Method("Sum of parts", "Adds up the parts' scores, and inverts a negated toxic part."),
    "m1.2": Method("Weighted parts", "The same, with each part weighted by its words."),
    "m1.3": Method("Weighted, not inverted", "Weights the parts by their words, and inverts none."),
    "m1.4": Method("Fitted gain", "Scales the negated part by a factor fitted without the negation."),
    "m1.5": Method("Fitted gain on both", "Scales the rest of the text by that factor too."),
    "m2.1": Method("Opposites", "Swaps negated words for their opposites, and averages the scores."),
    "m2.2": Method("Opposites by sense", "The same, choosing each word's sense from its sentence."),
}
CAUTION = (
    "Methods m1.1 to m2.2 reproduce a research paper's, and are unsafe for moderation: "
    "they can clear abuse merely because it contains a negation."
)


def method_choice(label: str) -> gr.Dropdown:
    choices = [(method.title, name) for name, method in OURS.items()]
    choices += [(f"{method.title} ({name}, unsafe for moderation)", name) for name, method in PAPERS.items()]
    return gr.Dropdown(choices, value=RECOMMENDED, label=label, filterable=False)


def caution_html(method: str) -> str:
    return f'<p class="caution">{CAUTION}</p>' if method in PAPERS else ""
