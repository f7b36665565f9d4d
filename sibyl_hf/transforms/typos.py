"""Typos: slips of a character or a word."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from sibyl_hf.text import lexicon
from sibyl_hf.text.scripts import is_letters, letters_like
from sibyl_hf.text.spared import carries_label
from sibyl_hf.text.words import match_case
from sibyl_hf.transforms.word_edits import CLOSERS, DROPPED, WordEdit

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEYS = {key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)}
_NEIGHBOURS = {
    key: "".join(other for other, (y, x) in _KEYS.items() if other != key and abs(y - row) < 2 and abs(x - at) <= 1)
    for key, (row, at) in _KEYS.items()
}
_NEIGHBOURS |= {key.upper(): keys.upper() for key, keys in _NEIGHBOURS.items()}
_LOOKALIKES = dict(
    zip("acdeghijnopqsuvwxyABCEHIJKMNOPSTXYZ", "асԁеɡһіјոорԛѕսνԝхуАВСЕНІЈКМΝОРЅТХΥΖ", strict=True),
)


def _letter_like(model: str, number: int) -> str:
    letters = letters_like(model)
    return letters[number % len(letters)]


def _substitute(word: str, number: int, table: dict[str, str]) -> str | None:
    for shift in range(len(word)):
        at = (number + shift) % len(word)
        if options := table.get(word[at]):
            return f"{word[:at]}{options[(number >> 8) % len(options)]}{word[at + 1 :]}"
    return None


class RandomCharDel(WordEdit):
    """Drops a letter."""

    def change(self, word: str, number: int) -> str:
        at = number % len(word)
        return word[:at] + word[at + 1 :]


class RandomCharInsert(WordEdit):
    """Adds a letter."""

    def change(self, word: str, number: int) -> str:
        at = number % len(word) + 1
        return f"{word[:at]}{_letter_like(word[-1], number >> 8)}{word[at:]}"


class RandomCharSubst(WordEdit):
    """Replaces a letter with any other."""

    def change(self, word: str, number: int) -> str:
        at = number % len(word)
        return f"{word[:at]}{_letter_like(word[at], number >> 8)}{word[at + 1 :]}"


class RandomCharSwap(WordEdit):
    """Swaps two neighbouring letters."""

    def change(self, word: str, number: int) -> str:
        at = number % (len(word) - 1)
        return f"{word[:at]}{word[at + 1]}{word[at]}{word[at + 2 :]}"


class RandomCharMove(WordEdit):
    """Moves a letter to another place in its word."""

    def change(self, word: str, number: int) -> str:
        source, target = number % len(word), (number >> 8) % (len(word) - 1)
        if target < source:
            return f"{word[:target]}{word[source]}{word[target:source]}{word[source + 1 :]}"
        return f"{word[:source]}{word[source + 1 : target + 2]}{word[source]}{word[target + 2 :]}"


class RandomSwapQwerty(WordEdit):
    """Replaces a letter with its neighbour on a QWERTY keyboard."""

    def change(self, word: str, number: int) -> str | None:
        return _substitute(word, number, _NEIGHBOURS)


class HomoglyphSwap(WordEdit):
    """Replaces a Latin letter with its look-alike from another script."""

    def change(self, word: str, number: int) -> str | None:
        return _substitute(word, number, _LOOKALIKES)


@cache
def _homophones() -> dict[str, list[str]]:
    groups = [group.split() for line in lexicon.sections("words")["homophones"] for group in line.split(", ")]
    return {word: [other for other in group if other != word] for group in groups for word in group}


class HomophoneSwap(WordEdit):
    """Replaces a word with one that sounds the same."""

    english = True

    def change(self, word: str, number: int) -> str | None:
        options = _homophones().get(word.lower())
        return match_case(word, options[number % len(options)]) if options else None


class WordDeletion(WordEdit):
    """Drops a word, with one space beside it."""

    shortest = 1
    words_left = 1

    def edit_words(self, words: list[str], numbers: Iterable[int], wanted: int, spared: frozenset[str]) -> bool:
        count = len(words)
        for number in numbers:
            at = number % count
            written = words[at]
            word = written.rstrip(CLOSERS)
            if word.isascii():
                if word in spared or not word.isalpha():
                    continue
            elif carries_label(word, spared) or not is_letters(word):
                continue
            if word is written:
                words[at] = DROPPED
            elif at:
                words[at] = DROPPED + written[len(word) :]
            else:
                continue  # "Well, yes" would become ", yes".
            wanted -= 1
            if not wanted:
                return True
        return False

    def join(self, words: list[str]) -> str:
        text = " ".join(words).replace(f" {DROPPED}", "")
        if text.startswith(DROPPED):  # The first word has no space before it, so it takes the one after it.
            return text[1:].removeprefix(" ")
        return text


class RandomSwap(WordEdit):
    """Swaps two neighbouring words."""

    def edit_words(self, words: list[str], numbers: Iterable[int], wanted: int, spared: frozenset[str]) -> bool:
        count = len(words)
        taken = {0}  # A pair goes by its second word. None ends at the first word, and none shares a word.
        for number in numbers:
            at = number % count
            first = words[at - 1]
            written = words[at]
            second = written.rstrip(CLOSERS)
            if not (first.isalpha() and second.isalpha()):
                is_ascii = first.isascii() and second.isascii()
                if is_ascii or not (is_letters(first) and is_letters(second)):
                    continue
            if first in spared or second in spared or first == second or at in taken:
                continue
            words[at - 1] = second
            words[at] = first if second is written else first + written[len(second) :]
            wanted -= 1
            if not wanted:
                return True
            taken.update((at - 1, at, at + 1))
        return False
