"""Transforms that make typos: slips of a letter or of a whole word."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from sibyl_hf.text import lexicon
from sibyl_hf.text.scripts import is_letters, letters_like
from sibyl_hf.text.spared import carries_label
from sibyl_hf.text.words import match_case
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.split_and_join import CLOSERS, DROPPED, WordEdit

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_LOOKALIKES = dict(zip("acdeghijnopqsuvwxyABCEHIJKMNOPSTXYZ", "асԁеɡһіјոорԛѕսνԝхуАВСЕНІЈКМΝОРЅТХΥΖ", strict=True))
"""Each Latin letter with one that looks the same, mostly from the Cyrillic, Greek or Armenian alphabet."""

_SECOND_CHOICE = 8
"""Where one number makes two choices, such as a place and a letter, the second drops this many of its low bits."""
_EXAMPLE = "The parcel arrived on Monday morning."


def _neighbouring_keys() -> dict[str, str]:
    """Each letter's neighbours on the keyboard, whose rows are each half a key further right than the one above."""
    places = {key: (row, column + row / 2) for row, keys in enumerate(_KEY_ROWS) for column, key in enumerate(keys)}
    neighbours = {}
    for key, (row, across) in places.items():
        near = [
            other for other, (y, x) in places.items() if other != key and abs(y - row) <= 1 and abs(x - across) <= 1
        ]
        neighbours[key] = "".join(near)
        neighbours[key.upper()] = "".join(near).upper()
    return neighbours


_NEIGHBOURS = _neighbouring_keys()


def _letter_like(model: str, number: int) -> str:
    letters = letters_like(model)
    return letters[(number >> _SECOND_CHOICE) % len(letters)]


def _substitute(word: str, number: int, substitutes: dict[str, str]) -> str | None:
    """Replace the first letter that has substitutes, counting from a random one."""
    for shift in range(len(word)):
        at = (number + shift) % len(word)
        options = substitutes.get(word[at])
        if options:
            return word[:at] + options[(number >> _SECOND_CHOICE) % len(options)] + word[at + 1 :]
    return None


class RandomCharDel(WordEdit):
    """Drops a letter from a word.

    Examples:
        >>> RandomCharDel()("The parcel arrived on Monday.")
        'The parcel arrivd on Monday.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str:
        at = number % len(word)
        return word[:at] + word[at + 1 :]


class RandomCharInsert(WordEdit):
    """Adds a letter of the same script to a word.

    Examples:
        >>> RandomCharInsert()("The parcel arrived on Monday.")
        'The parcel arrived ojn Monday.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str:
        at = number % len(word) + 1
        return f"{word[:at]}{_letter_like(word[-1], number)}{word[at:]}"


class RandomCharSubst(WordEdit):
    """Replaces a letter with another of the same script.

    Examples:
        >>> RandomCharSubst()("The parcel arrived on Monday.")
        'The parcel avrived on Monday.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str:
        at = number % len(word)
        return f"{word[:at]}{_letter_like(word[at], number)}{word[at + 1 :]}"


class RandomCharSwap(WordEdit):
    """Swaps two neighbouring letters.

    Examples:
        >>> RandomCharSwap()("The parcel arrived on Monday.")
        'The aprcel arrived on Monday.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str:
        at = number % (len(word) - 1)
        return f"{word[:at]}{word[at + 1]}{word[at]}{word[at + 2 :]}"


class RandomCharMove(WordEdit):
    """Moves a letter to another place in its word.

    Examples:
        >>> RandomCharMove()("The parcel arrived on Monday.")
        'The parcel arrived on nModay.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str:
        source = number % len(word)
        target = (number >> _SECOND_CHOICE) % (len(word) - 1)  # One of the other places
        if target < source:
            return f"{word[:target]}{word[source]}{word[target:source]}{word[source + 1 :]}"
        after_target = target + 2  # Counting the places has skipped the letter's own.
        return f"{word[:source]}{word[source + 1 : after_target]}{word[source]}{word[after_target:]}"


class RandomSwapQwerty(WordEdit):
    """Replaces a letter with its neighbour on a QWERTY keyboard.

    Examples:
        >>> RandomSwapQwerty()("The parcel arrived on Monday.")
        'The parcel arrived oj Monday.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str | None:
        return _substitute(word, number, _NEIGHBOURS)


class HomoglyphSwap(WordEdit):
    """Replaces a Latin letter with one from another alphabet that looks the same.

    Examples:
        >>> result = HomoglyphSwap()("parcel")
        >>> result, result.isascii()
        ('parсel', False)
    """

    family = Family.TYPOS
    example = _EXAMPLE

    def change(self, word: str, number: int) -> str | None:
        return _substitute(word, number, _LOOKALIKES)


@cache
def _homophones() -> dict[str, list[str]]:
    groups = [group.split() for group in lexicon.listed_phrases("words", "homophones")]
    return {word: [other for other in group if other != word] for group in groups for word in group}


class HomophoneSwap(WordEdit):
    """Replaces a word with one that sounds the same.

    Examples:
        >>> HomophoneSwap()("I know where it is.")
        'I know wear it is.'
    """

    family = Family.TYPOS
    example = "We will meet their plane next week."
    english = True

    def change(self, word: str, number: int) -> str | None:
        options = _homophones().get(word.lower())
        return match_case(word, options[number % len(options)]) if options else None


class WordDeletion(WordEdit):
    """Drops a word, with one space beside it.

    Examples:
        >>> WordDeletion()("The parcel arrived on Monday.")
        'The parcel arrived on.'
    """

    family = Family.TYPOS
    example = _EXAMPLE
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
    """Swaps two neighbouring words.

    Examples:
        >>> RandomSwap()("The parcel arrived on Monday.")
        'The parcel arrived Monday on.'
    """

    family = Family.TYPOS
    example = _EXAMPLE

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
