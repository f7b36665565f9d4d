"""Typos: slips of a character or a word."""

from __future__ import annotations

from functools import cache
from string import ascii_lowercase

from sibyl_hf.data.draws import Draws
from sibyl_hf.text import lexicon
from sibyl_hf.text.edits import splice
from sibyl_hf.text.words import Edit, match_case
from sibyl_hf.transforms.word_edits import WordEdit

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


def _letter(word: str, number: int) -> str:
    letter = ascii_lowercase[number % 26]
    return letter.upper() if word.isupper() else letter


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
        return f"{word[:at]}{_letter(word, number >> 8)}{word[at:]}"


class RandomCharSubst(WordEdit):
    """Replaces a letter with any other."""

    def change(self, word: str, number: int) -> str:
        at = number % len(word)
        return f"{word[:at]}{_letter(word[at], number >> 8)}{word[at + 1 :]}"


class RandomCharSwap(WordEdit):
    """Swaps two neighbouring letters."""

    def change(self, word: str, number: int) -> str:
        at = number % (len(word) - 1)
        return f"{word[:at]}{word[at + 1]}{word[at]}{word[at + 2 :]}"


class RandomCharMove(WordEdit):
    """Moves a letter to another place in its word."""

    def change(self, word: str, number: int) -> str:
        source, target = number % len(word), (number >> 8) % (len(word) - 1)
        rest = word[:source] + word[source + 1 :]
        target += target >= source
        return f"{rest[:target]}{word[source]}{rest[target:]}"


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

    def change(self, word: str, number: int) -> str:
        return ""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        edits, done = [], 0
        for start, end, _ in sorted(super().edits(text, draws, task)):
            if start > done and text[start - 1] == " ":
                edits.append((start - 1, done := end, ""))
            elif text[end : end + 1] == " ":  # As the first word does, it takes the space after it.
                edits.append((start, done := end + 1, ""))
        emptied = edits and not text[done:].strip() and not splice(text, edits).strip()
        return edits[:-1] if emptied else edits


class RandomSwap(WordEdit):
    """Swaps two neighbouring words."""

    shortest = 1
    in_pairs = True

    def change(self, word: str, number: int) -> str:
        first, _, second = word.partition(" ")
        return f"{second} {first}"
