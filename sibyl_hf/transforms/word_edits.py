"""The base for transforms that rewrite single words, at a cost per edit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import ClassVar

from sibyl_hf.data.draws import Draws
from sibyl_hf.text.edits import edit_count, splice
from sibyl_hf.text.protection import hide_defaults
from sibyl_hf.text.words import JOINED, Edit
from sibyl_hf.transforms.editing import Rated, kept_words

_CLOSERS = ".,;:!?"
_SEPARATOR = re.compile(f"[^ {JOINED}]")
_WORD_LENGTH = 7
"""Draws start this far before a text, so that its first word has a fair share and few run past its end."""


@cache
def _kept_spellings(task: str | None) -> frozenset[str]:
    """Listing each letter case saves lowering every word."""
    return frozenset(spelling for word in kept_words(task) for spelling in (word, word.title(), word.upper()))


class WordEdit(Rated, register=False):
    """Rewrites words that it picks without reading the whole text."""

    shortest: ClassVar[int] = 2
    """The fewest letters in a word."""
    in_pairs: ClassVar[bool] = False
    """Whether `change` gets two neighbouring words, with the space between them."""
    english = False
    hides_links = False  # Letters that stand between spaces are no part of a link.

    def change(self, word: str, number: int) -> str | None:
        """The replacement for a word, given 24 random bits, or None to pass."""
        raise NotImplementedError

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        wanted, kept = edit_count(text, self.rate), _kept_spellings(task)
        edits = self._pick(text, text, draws.numbers(wanted), len(text) // wanted or 1, kept)
        if len(edits) == wanted:
            return edits
        # The text ran out. Take the first words that are still free, those beside quotes and line breaks too.
        view = splice(hide_defaults(text), [(start, end, "_" * (end - start)) for start, end, _ in edits])
        view = _SEPARATOR.sub(" ", view)
        for _ in range(4):
            if edits := edits + self._pick(text, view, draws.numbers(wanted - len(edits)), 1, kept):
                break
        return edits

    def _pick(self, text: str, view: str, numbers: Sequence[int], stride: int, kept: frozenset[str]) -> list[Edit]:
        """Each number lands in its own stretch of the text, and edits the next word that can be."""
        view += " "
        find, change, shortest, in_pairs = view.find, self.change, self.shortest, self.in_pairs
        stretch, start = -_WORD_LENGTH, 0
        edits: list[Edit] = []
        for number in numbers:
            if (at := stretch + number % stride) >= start:
                start = find(" ", at) + 1
            stretch += stride
            while (end := find(" ", start)) >= 0:
                word = view[start:end].rstrip(_CLOSERS)
                if word.isalpha() and word not in kept and len(word) >= shortest:
                    if in_pairs:
                        second = view[end + 1 : find(" ", end + 1)].rstrip(_CLOSERS)
                        word = f"{word} {second}"
                        if not (second.isalpha() and second not in kept and text.startswith(word, start)):
                            start = end + 1
                            continue
                    new = change(word, number >> 6)
                    if new != word and new is not None and new not in kept:
                        end = start + len(word)
                        edits.append((start, end, new))
                        start = end + 1
                        break
                start = end + 1
            else:
                break
        return edits
