"""Span edits, and the one function that applies them."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

from sibyl_hf.text.words import Edit

_FEWEST_CHARACTERS_A_WORD = 4
"""Prose has five or six, with the space. A text with fewer probably has runs of spaces."""


def splice(text: str, edits: list[Edit]) -> str:
    """Apply edits that do not overlap. Every character outside them survives."""
    edits.sort()
    pieces: list[str] = []
    done = 0
    for start, end, replacement in edits:
        pieces += text[done:start], replacement
        done = end
    pieces.append(text[done:])
    return "".join(pieces)


def edit_count(text: str, rate: float, pieces: int) -> int:
    """How many edits a rate asks for: that share of the words, and at least one unless the rate is 0.

    Args:
        text: The text.
        rate: The share of words to edit.
        pieces: How many pieces its spaces cut it into. With ordinary spacing, that saves counting the words.
    """
    oddly_spaced = pieces * _FEWEST_CHARACTERS_A_WORD > len(text) or "\n" in text
    words = len(text.split()) if oddly_spaced else pieces
    return int(words * rate + 0.5) or int(rate > 0)


def differences(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Both texts in order, as pieces marked "same", "removed" or "added", for display."""
    old, new = (regex.findall(r"\s+|\w+|\X", text) for text in (before, after))
    for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=len(old) > 1000).get_opcodes():
        if kind == "equal":
            yield "".join(old[i:j]), "same"
            continue
        if j > i:
            yield "".join(old[i:j]), "removed"
        if m > k:
            yield "".join(new[k:m]), "added"
