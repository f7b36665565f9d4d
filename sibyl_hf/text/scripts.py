"""Letters and words in any script.

A reader's "letter" is a grapheme, which may take several code points: a Hindi consonant with its vowel sign, or an
"e" with a combining accent. The standard `re` module does not know them, so the patterns here use `regex`.
"""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import SupportsIndex

import regex

LETTERS = r"\p{L}[\p{L}\p{M}\u200c\u200d]*+"
"""A pattern for a word: letters, their marks, and the zero-width joiners that Persian and Indic spelling need."""

_WORD = regex.compile(LETTERS)
_GRAPHEME = regex.compile(r"\X")
_AFTER_EUROPEAN_SCRIPTS = "\u0590"
_CHART_ROW = 16
"""The width of a row in Unicode's code charts. Letters of one row belong to one alphabet and are about as common."""
_REMEMBERED_LETTERS = 4096
"""Enough for the everyday characters of Chinese."""


def is_letters(text: str) -> bool:
    """Whether a text is one word of letters. Unlike `str.isalpha`, it accepts "फिल्म"."""
    return text.isalpha() or (not text.isascii() and _WORD.fullmatch(text) is not None)


def is_simply_spelled(word: str) -> bool:
    """A quick test for a Latin, Greek or Cyrillic word in which each code point is a whole letter."""
    return word.isascii() or (word.isalpha() and max(word) < _AFTER_EUROPEAN_SCRIPTS)


class _ByGrapheme(str):
    """A string whose length, indices and slices count graphemes."""

    graphemes: list[str]

    def __len__(self) -> int:
        return len(self.graphemes)

    def __getitem__(self, key: SupportsIndex | slice) -> str:
        return "".join(self.graphemes[key])


def by_grapheme(word: str) -> str:
    """The same word, as a string that no index or slice can cut inside a grapheme.

    Examples:
        >>> by_grapheme("किताब")[:2]
        'किता'
    """
    if is_simply_spelled(word):
        return word
    graphemes = _GRAPHEME.findall(word)
    if len(graphemes) == len(word):
        return word
    whole = _ByGrapheme(word)
    whole.graphemes = graphemes
    return whole


@lru_cache(maxsize=_REMEMBERED_LETTERS)
def letters_like(grapheme: str) -> str:
    """Letters of the same script and case as this one.

    Examples:
        >>> letters_like("ж")
        'абвгдежзийклмноп'
    """
    letter = unicodedata.normalize("NFC", grapheme)[0]
    script, category = _script_and_category(letter)
    if script == "LATIN" or letter.isascii():
        return ascii_uppercase if letter.isupper() else ascii_lowercase
    first = ord(letter) - ord(letter) % _CHART_ROW
    row = map(chr, range(first, first + _CHART_ROW))
    alike = [other for other in row if _script_and_category(other) == (script, category) and _stands_alone(other)]
    return "".join(alike) or letter


def _script_and_category(letter: str) -> tuple[str, str]:
    """A letter's Unicode name starts with its script, as in "CYRILLIC SMALL LETTER ZHE"."""
    return unicodedata.name(letter, "").partition(" ")[0], unicodedata.category(letter)


def _stands_alone(letter: str) -> bool:
    """False for the few letters that fuse with their neighbour, such as the Thai vowel "ำ"."""
    return len(_GRAPHEME.findall(letter * 2)) == 2
