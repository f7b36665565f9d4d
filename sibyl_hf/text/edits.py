"""Span edits, and the one function that applies them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from sibyl_hf.text.words import Edit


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


def edit_count(text: str, rate: float) -> int:
    """`rate` of the words, and at least one."""
    words = text.count(" ") + 1  # Close enough for ordinary spacing, and it builds no list.
    if words * 4 > len(text) or "\n" in text:
        words = len(text.split())
    return int(words * rate + 0.5) or 1


def differences(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Both texts in order, as pieces marked "same", "removed" or "added", for display."""
    old, new = (re.findall(r"\s+|\w+|.", text) for text in (before, after))
    for kind, i, j, k, m in SequenceMatcher(None, old, new, autojunk=len(old) > 1000).get_opcodes():
        if kind == "equal":
            yield "".join(old[i:j]), "same"
            continue
        if j > i:
            yield "".join(old[i:j]), "removed"
        if m > k:
            yield "".join(new[k:m]), "added"
