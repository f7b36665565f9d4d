"""Span edits, and the one function that applies them."""

from __future__ import annotations

from collections.abc import Iterator
from difflib import SequenceMatcher

import regex

from sibyl_hf.text.words import Edit

_FEWEST_CHARACTERS_A_WORD = 4
"""Prose has five or six, with the space. A text with fewer probably has runs of spaces."""
_PIECE = regex.compile(r"\s+|\w+|\X")
_MOST_PIECES_COMPARED_EXACTLY = 1000
"""An exact comparison takes quadratic time. Past this length, `difflib` may pass over the commonest pieces."""


def splice(text: str, edits: list[Edit]) -> str:
    """Apply edits that do not overlap. Every character outside them survives.

    Examples:
        >>> splice("a cold day", [(2, 6, "warm"), (10, 10, "!")])
        'a warm day!'
    """
    pieces: list[str] = []
    done = 0
    for start, end, replacement in sorted(edits):
        pieces.append(text[done:start])
        pieces.append(replacement)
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
    old = _PIECE.findall(before)
    new = _PIECE.findall(after)
    matcher = SequenceMatcher(None, old, new, autojunk=len(old) > _MOST_PIECES_COMPARED_EXACTLY)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        removed = "".join(old[old_start:old_end])
        added = "".join(new[new_start:new_end])
        if kind == "equal":
            yield removed, "same"
            continue
        if removed:
            yield removed, "removed"
        if added:
            yield added, "added"
