"""Join the letters of a word that is written "l i k e  t.h.i.s" to get past a filter."""

from __future__ import annotations

import re
import unicodedata

from sibyl_hf.text import lexicon

_LETTER = r"[^\W\d_]"
_NOT_AFTER_A_WORD = r"(?<![^\W_])(?<!\w['’])"
_NOT_BEFORE_A_WORD = r"(?![^\W_]|['’]\w)"
_SPELT_OUT = re.compile(
    rf"{_NOT_AFTER_A_WORD}{_LETTER}(?P<gap>[ ._*-]){_LETTER}(?:(?P=gap){_LETTER}{_NOT_BEFORE_A_WORD})+"
)
"""Three or more single letters, with the same gap between them."""
_REST_OF_AN_ACRONYM = re.compile(r"\. [a-z]")
"""A last full stop that does not end the sentence."""
_ONE_LETTER_WORDS = frozenset("airu")
_MOST_WORDS_BEFORE = 3
"""As in "u r a f o o l"."""
_SHORTEST_WORD = 3
_SHORTEST_UNKNOWN_WORD = 5
"""Fewer letters that make no known word are more likely initials or a list."""


def joined_up(text: str) -> str:
    """A text with each spelt-out word as one.

    Examples:
        >>> joined_up("I h a t e this m.e.s.s")
        'I hate this mess'
    """
    return _SPELT_OUT.sub(_words, text)


def _words(match: re.Match[str]) -> str:
    letters = match[0][::2]
    if match["gap"] == "." and _REST_OF_AN_ACRONYM.match(match.string, match.end()):
        return match[0]
    for start, end in _places_of_a_word(letters, match["gap"]):
        if end - start >= _SHORTEST_WORD and _is_known(_plain(letters[start:end])):
            return " ".join([*letters[:start], letters[start:end], *letters[end:]])
    return letters if len(letters) >= _SHORTEST_UNKNOWN_WORD else match[0]


def _places_of_a_word(letters: str, gap: str) -> list[tuple[int, int]]:
    """Between spaces, the first letters or the last may be words of their own."""
    if gap != " ":
        return [(0, len(letters))]
    starts = [count for count in range(_MOST_WORDS_BEFORE + 1) if _are_words(letters[:count])]
    ends = [len(letters), len(letters) - 1] if _are_words(letters[-1]) else [len(letters)]
    return [(start, end) for end in ends for start in starts]


def _are_words(letters: str) -> bool:
    return _ONE_LETTER_WORDS.issuperset(_plain(letters))


def _plain(letters: str) -> str:
    return unicodedata.normalize("NFKC", letters).lower()


def _is_known(word: str) -> bool:
    return word in lexicon.tags() or word in lexicon.listed("abuse", "expletives", "slurs", "insults", "groups")
