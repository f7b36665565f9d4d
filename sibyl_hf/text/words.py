"""Words with their offsets, letter case and articles."""

from __future__ import annotations

import re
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
_TOKEN = regex.compile(
    rf"({_PART}(?:(?:[{APOSTROPHES}\-*]|(?<=\d)[.,/:](?=\d)|(?<=n) ?['’] (?=t\b)){_PART})*"
    rf"|['’](?:s|re|ve|ll|d|m)\b|\n|--+|\.\.+|\S)",
    regex.IGNORECASE,
)
_PLAIN_APOSTROPHE = re.compile(f" ?[{APOSTROPHES}] ?")
_CONSONANT_SOUND = re.compile(r"eu|ewe|once|one(?:$|-)|u[bcfklrstv][aeiou]|uni(?![nm]|de)|unanim|ukr")
_VOWEL_SOUND = re.compile(r"[aeiou]|hour|honest|honou?r|heir|8|1[18](?:$|\D)")


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


class Words:
    """A text's words and punctuation marks, in lower case and with plain apostrophes.

    Indexing past either end gives "", so that rules can look around without checks.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self._pieces = _TOKEN.split(text)
        self.written: list[str] = self._pieces[1::2]
        self.lower = [word.lower() for word in self.written]
        if not text.isascii() or "`" in text or "' t" in text:
            self.lower = [_PLAIN_APOSTROPHE.sub("'", word) for word in self.lower]

    def __len__(self) -> int:
        return len(self.lower)

    def __getitem__(self, index: int) -> str:
        return self.lower[index] if 0 <= index < len(self.lower) else ""

    @cached_property
    def _offsets(self) -> list[int]:
        return list(accumulate(map(len, self._pieces)))

    def start(self, index: int) -> int:
        return self._offsets[2 * index]

    def end(self, index: int) -> int:
        return self._offsets[2 * index + 1]

    def phrase(self, start: int, stop: int) -> str:
        """The lower-case words from `start` up to `stop`, joined by spaces, for matching."""
        return " ".join(self.lower[max(start, 0) : max(stop, 0)])

    def is_word(self, index: int) -> bool:
        return self[index][-1:].isalnum() or HIDDEN in self[index]

    def opens_sentence(self, index: int) -> bool:
        before = self.phrase(index - 4, index).rstrip(f' "“(:-{HIDDEN}')
        return not before or before[-1] in ".!?\n"

    def is_name(self, index: int) -> bool:
        """Whether a word is capitalised as a name or in a title."""
        if not self.written[index].istitle():
            return False
        beside_name = index + 1 < len(self) and self.written[index + 1].istitle() and self[index + 1] != "i"
        return beside_name or not self.opens_sentence(index)

    def replace(self, index: int, new: str, count: int = 1, recase: bool = True) -> list[Edit]:
        """Edits that put `new` in place of `count` words, in their case and after the right article."""
        new = match_case(self.written[index], new) if recase else new
        edits = [(self.start(index), self.end(index + count - 1), new)]
        old, wanted = self[index - 1], article(new)
        if old in ("a", "an") and old != wanted:
            shouting = self.written[index - 1].isupper() and new.isupper()
            cased = wanted.upper() if shouting else self.written[index - 1][0] + wanted[1:]
            edits.append((self.start(index - 1), self.end(index - 1), cased))
        return edits


def match_case(model: str, word: str) -> str:
    if model.isupper() and len(model) > 1:
        return word.upper()
    return word[:1].upper() + word[1:] if model[:1].isupper() else word


def article(word: str) -> str:
    lower = word.lower()
    return "an" if _VOWEL_SOUND.match(lower) and not _CONSONANT_SOUND.match(lower) else "a"
