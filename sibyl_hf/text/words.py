"""Words with their offsets, letter case and articles."""

from __future__ import annotations

import re
from collections.abc import Container
from functools import cached_property
from itertools import accumulate

import regex

Edit = tuple[int, int, str]
"""Replace the characters from `start` up to `end` with a string."""

HIDDEN = "\ufffc"
"""Stands for a protected character."""

APOSTROPHES = "'’‘ʼ`´′"
JOINED = rf"\w{APOSTROPHES}{HIDDEN}\-"
"""For a `regex` character class: what makes letters part of something longer, such as a contraction or a compound."""

# In `regex`, `\w` takes in accents and vowel signs. They continue a word, but start none.
_PART = rf"[\p{{L}}\p{{N}}_{HIDDEN}][\w\p{{N}}{HIDDEN}]*"
_INSIDE_A_WORD = (
    rf"[{APOSTROPHES}\-*]",  # "Isn't", "well-made", "sh*t"
    r"(?<=\d)[.,/:](?=\d)",  # "3.50", "9/10"
    r"(?<=n) ?['’] (?=t\b)",  # "Don ' t", as some tools leave it
)
_TOKENS = (
    rf"{_PART}(?:(?:{'|'.join(_INSIDE_A_WORD)}){_PART})*",
    r"['’](?:s|re|ve|ll|d|m)\b",  # The end of "it 's", as some datasets write it
    r"\n|--+|\.\.+|\S",  # A line break, a dash, an ellipsis, or any other mark
)
_TOKEN = regex.compile(f"({'|'.join(_TOKENS)})", regex.IGNORECASE)
_ANY_APOSTROPHE = re.compile(f" ?[{APOSTROPHES}] ?")

_VOWEL_SOUND = re.compile(r"[aeiou]|hour|honest|honou?r|heir|8|1[18](?:$|\D)")
_VOWEL_SPOKEN_AS_CONSONANT = re.compile(r"eu|ewe|once|one(?:$|-)|u[bcfklrstv][aeiou]|uni(?![nm]|de)|unanim|ukr")
"""As in "a European", "a one-off" and "a useful", but not "an unimportant"."""

_BEFORE_A_FIRST_WORD = f' "“(:-{HIDDEN}'
_MOST_OPENING_MARKS = 3
"""How many quotes, brackets and dashes may stand between a full stop and the next sentence's first word."""


def word_set(words: str) -> frozenset[str]:
    """The words of a string, which is a short way to write a set of them."""
    return frozenset(words.split())


class Words:
    """A text's words and punctuation marks, by position.

    Indexing past either end gives "", so that rules can look around without checks.

    Attributes:
        text: The text.
        written: Each word as the text has it.
        lower: Each word in lower case and with a plain apostrophe. Indexing gives these.

    Examples:
        >>> words = Words("It isn’t late.")
        >>> words.lower, words.start(2), words[9]
        (['it', "isn't", 'late', '.'], 9, '')
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _TOKEN.split(text)  # Spaces and words by turns, so the words have the odd positions.
        self.written: list[str] = self._pieces[1::2]
        self.lower = [word.lower() for word in self.written]
        may_have_odd_apostrophes = not text.isascii() or "`" in text or "' t" in text
        if may_have_odd_apostrophes:
            self.lower = [_ANY_APOSTROPHE.sub("'", word) for word in self.lower]

    def __len__(self) -> int:
        return len(self.lower)

    def __getitem__(self, index: int) -> str:
        return self.lower[index] if 0 <= index < len(self.lower) else ""

    @cached_property
    def _piece_ends(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    def start(self, index: int) -> int:
        """The offset in the text at which a word starts."""
        return self._piece_ends[2 * index]

    def end(self, index: int) -> int:
        """The offset in the text just after a word."""
        return self._piece_ends[2 * index + 1]

    def between(self, start: int, stop: int) -> list[str]:
        """The lower-case words from `start` up to `stop`. Either may lie outside the text."""
        return self.lower[max(start, 0) : max(stop, 0)]

    def at(self, positions: range) -> list[str]:
        """The lower-case words at a range of positions."""
        return self.between(positions.start, positions.stop)

    def phrase(self, start: int, stop: int) -> str:
        """The lower-case words from `start` up to `stop`, joined by spaces, for matching."""
        return " ".join(self.between(start, stop))

    def positions_of(self, wanted: Container[str]) -> list[int]:
        """Where any of these lower-case words stands."""
        return [index for index, word in enumerate(self.lower) if word in wanted]

    def is_word(self, index: int) -> bool:
        """False for punctuation, and past either end. A protected span counts as a word."""
        word = self[index]
        return word[-1:].isalnum() or HIDDEN in word

    @cached_property
    def word_count(self) -> int:
        """How many words the text has, without its punctuation."""
        return sum(map(self.is_word, range(len(self))))

    def opens_sentence(self, index: int) -> bool:
        """Whether a word is the first of a sentence or a line."""
        before = self.phrase(index - _MOST_OPENING_MARKS - 1, index).rstrip(_BEFORE_A_FIRST_WORD)
        return not before or before[-1] in ".!?\n"

    def is_capitalised(self, index: int) -> bool:
        """Whether a word is written like a name. "I" is not, and neither is a position past either end."""
        return self[index] not in ("", "i") and self.written[index].istitle()

    def is_name(self, index: int) -> bool:
        """Whether a word has its capital as a name or in a title, and not only because it opens a sentence."""
        if not self.written[index].istitle():
            return False
        return self.is_capitalised(index + 1) or not self.opens_sentence(index)

    def insert_after(self, index: int, addition: str) -> list[Edit]:
        """The edit that puts something directly after a word."""
        return [(self.end(index), self.end(index), addition)]

    def replace(self, index: int, new: str, count: int = 1, recase: bool = True) -> list[Edit]:
        """Edits that put `new` in place of `count` words, in their letter case and after the right article.

        Examples:
            >>> Words("A huge crowd").replace(1, "enormous")
            [(2, 6, 'enormous'), (0, 1, 'An')]
        """
        if recase:
            new = match_case(self.written[index], new)
        edits = [(self.start(index), self.end(index + count - 1), new)]
        wanted = article(new)
        if self[index - 1] in ("a", "an") and self[index - 1] != wanted:
            old = self.written[index - 1]
            is_shouted = old.isupper() and new.isupper()
            cased = wanted.upper() if is_shouted else old[0] + wanted[1:]
            edits.append((self.start(index - 1), self.end(index - 1), cased))
        return edits


def match_case(model: str, word: str) -> str:
    """A word in capitals or with a first capital, if the model has them."""
    if model.isupper() and len(model) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def article(word: str) -> str:
    """The indefinite article that a word's first sound needs."""
    lower = word.lower()
    return "an" if _VOWEL_SOUND.match(lower) and not _VOWEL_SPOKEN_AS_CONSONANT.match(lower) else "a"
