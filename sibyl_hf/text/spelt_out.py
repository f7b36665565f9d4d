"""Join the letters of a word that is written "l i k e  t.h.i.s" to get past a filter."""

from __future__ import annotations

import re
import unicodedata

from sibyl_hf.text import lexicon

_LETTER = r"[^\W\d_]"
_NOT_AFTER_A_WORD = r"(?<![^\W_])(?<!\w['’])"
_NOT_BEFORE_A_WORD = r"(?![^\W_]|['’]\w)"
_SPELT_OUT = re.compile(
    rf"{_NOT_AFTER_A_WORD}{_LETTER}(?P<gap>[ ._*/-]){_LETTER}(?:(?P=gap){_LETTER}{_NOT_BEFORE_A_WORD})+"
)
"""Three or more single letters, with the same gap between them."""
_ONE_LETTER_WORDS = ("a", "i", "u")


def joined_up(text: str) -> str:
    """A text with each spelt-out word as one.

    Examples:
        >>> joined_up("I h a t e this m.e.s.s")
        'I hate this mess'
    """
    return _SPELT_OUT.sub(_words, text)


def _words(match: re.Match[str]) -> str:
    """Between spaces, the first or last letter may be a word of its own, as in "a f o o l"."""
    letters = match[0][::2]
    if match["gap"] != " ":
        return letters
    starts = (0, 1) if _plain(letters[0]) in _ONE_LETTER_WORDS else (0,)
    ends = (len(letters), -1) if _plain(letters[-1]) in _ONE_LETTER_WORDS else (len(letters),)
    for end in ends:
        for start in starts:
            if _is_known(_plain(letters[start:end])):
                return f"{letters[:start]} {letters[start:end]} {letters[end:]}".strip()
    return letters


def _plain(letters: str) -> str:
    return unicodedata.normalize("NFKC", letters).lower()


def _is_known(word: str) -> bool:
    return word in lexicon.tags() or word in lexicon.listed("abuse", "expletives", "slurs", "insults", "groups")
