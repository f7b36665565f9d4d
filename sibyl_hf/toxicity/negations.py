"""A window without its negations, to see whether a verdict turns on them."""

from __future__ import annotations

from typing import NamedTuple

from sibyl_hf.text.edits import splice
from sibyl_hf.text.negation import find_negations, has_cue
from sibyl_hf.text.rewrites.affirm import without_cue
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.toxicity.results import Window

_AFFIRMED = {
    "nobody": "everybody",
    "no one": "everyone",
    "noone": "everyone",
    "no-one": "everyone",
    "none": "all",
    "nothing": "something",
    "nowhere": "somewhere",
    "neither": "both",
    "nor": "and",
    "without": "with",
}
"""Cues that stand for a part of their sentence, which would be missing without them."""


class Negated(NamedTuple):
    """The offsets of a negation with the words that it governs, and the edits that leave it out."""

    start: int
    end: int
    edits: list[Edit]


def negations_in(window: Window) -> list[Negated]:
    if not window.english or not has_cue(window.text):
        return []
    words = Words(window.text)
    found = []
    for negation in find_negations(words):
        cue = negation.cue
        opposite = _AFFIRMED.get(words.phrase(cue.start, cue.stop))
        edits = (
            [(words.start(cue.start), words.end(cue.stop - 1), opposite)] if opposite else without_cue(words, negation)
        )
        last = negation.scope.stop - 1 if negation.scope else cue.stop - 1
        found.append(Negated(words.start(cue.start), words.end(last), edits))
    return found


def left_out(text: str, negations: list[Negated]) -> str:
    """The text without these negations. A text that is nothing but a negation stays as it is."""
    rest = splice(text, [edit for negation in negations for edit in negation.edits])
    return rest if rest.strip() else text
