"""The base for transforms that rewrite single words: split the text at spaces, change a few words, and join it again.

The loops here run once for each edit of each row, and set the speed of the typo transforms. They therefore test a
plain ASCII word in line, and call a function only for other words. `benchmarks/speed.py` shows what a change costs.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import ClassVar

import regex

from sibyl_hf.data.draws import Draws, row_draws, row_numbers
from sibyl_hf.text.edits import edit_count, splice
from sibyl_hf.text.protection import has_words_in_markup
from sibyl_hf.text.scripts import LETTERS, by_grapheme, is_letters
from sibyl_hf.text.spared import negations_inside, spared_spellings
from sibyl_hf.text.words import JOINED, Edit
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.rows import Rows, Setting

CLOSERS = ".,;:!?"
"""Punctuation that may follow a word. It stays where it is when the word changes."""
DROPPED = "\0"
"""Marks where a word was, until `join` closes the gap. Shortening the list at each edit would take quadratic time."""

_WORD = rf"(?<![{JOINED}]){LETTERS}(?![{JOINED}])[{CLOSERS}]*"
_RUN_OF_WORDS = regex.compile(rf"(?:(?<! ) +)?{_WORD}(?: +{_WORD})* *")
_BETWEEN_RUNS = "\n"
"""No run holds this character, and it is no word, so it keeps runs apart while they are edited as one list."""

_TRIES_AN_EDIT = 5
_SPARE_TRIES = 24
"""Random tries that land on no free word are lost. With this many, ordinary text hardly ever runs out of them."""
_PICKING_BITS = 6
"""One number picks the word and the edit. Dropping its lowest bits keeps the two choices unrelated."""


class WordEdit(Rated, register=False):
    """A transform that rewrites single words. Subclasses write `change`.

    A word is made of letters alone, in any script. Unless the task is "topic", negations and opinions are spared.

    Examples:
        >>> class Reverse(WordEdit, register=False):
        ...     def change(self, word, number):
        ...         return word[::-1]
        >>> Reverse(rate=1.0)("The soup was not tasty.")
        'ehT puos saw not tasty.'
    """

    shortest: ClassVar[int] = 2
    """The fewest letters in a word that `change` is given."""
    words_left: ClassVar[int] = 0
    """How many of a text's words stay as they are, whatever the rate."""
    english = False

    def change(self, word: str, number: int) -> str | None:
        """The replacement for a word, or None to pass.

        Args:
            word: The word. Its length, indices and slices count whole letters, with their accents and vowel signs.
            number: A random number of at least 24 bits.
        """
        raise NotImplementedError

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        task = self.task or setting.task
        spared = spared_spellings(task)
        view = self.viewer(setting)
        has_protected_phrases = bool(self.protect or setting.protect)
        words_left = self.words_left
        texts = rows.texts
        for index, place in enumerate(rows.places):
            text = texts[index]
            if not text:
                continue
            # Letters between two spaces are no part of a link, so most texts have nothing that needs hiding.
            if not (has_protected_phrases or ("<" in text and has_words_in_markup(text)) or DROPPED in text):
                words = text.split(" ")
                wanted = edit_count(text, self.rate, len(words))
                numbers = row_numbers(key, place, text, _TRIES_AN_EDIT * wanted + _SPARE_TRIES)
                if 0 < wanted <= len(words) - words_left and self.edit_words(words, numbers, wanted, spared):
                    edited = self.join(words)
                    if edited.strip():
                        texts[index] = edited
                        continue
            # Something must be hidden, or the words that stand between spaces were not enough.
            texts[index] = splice(text, self.edits(view(text), row_draws(key, place, text), task))

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        """The thorough way, which tries every word: those beside a quote, a line break or a protected span too."""
        word_count = len(text.split())
        wanted = min(edit_count(text, self.rate, word_count), word_count - self.words_left)
        runs = list(_RUN_OF_WORDS.finditer(text))
        if wanted < 1 or not runs:
            return []
        between = f" {_BETWEEN_RUNS} "
        words = between.join(run[0] for run in runs).split(" ")
        self.edit_words(words, _one_number_each(len(words), draws), wanted, spared_spellings(task))
        edited = [self.join(run.split(" ")) for run in " ".join(words).split(between)]
        return [(run.start(), run.end(), new) for run, new in zip(runs, edited, strict=True) if new != run[0]]

    def edit_words(self, words: list[str], numbers: Iterable[int], wanted: int, spared: frozenset[str]) -> bool:
        """Change `wanted` of the words in place, and say whether that many could be. Each number picks one to try."""
        count = len(words)
        change = self.change
        shortest = self.shortest
        done = set()
        for number in numbers:
            at = number % count
            written = words[at]
            word = written.rstrip(CLOSERS)
            if word in spared or at in done:
                continue
            if not word.isascii():
                new = self._change_in_any_script(word, number >> _PICKING_BITS, spared)
            elif word.isalpha() and len(word) >= shortest:
                new = change(word, number >> _PICKING_BITS)
            else:
                continue
            if new is None or new == word or new in spared:
                continue
            words[at] = new if word is written else new + written[len(word) :]
            wanted -= 1
            if not wanted:
                return True
            done.add(at)
        return False

    def join(self, words: list[str]) -> str:
        """The text that the edited words make."""
        return " ".join(words)

    def _change_in_any_script(self, word: str, number: int, spared: frozenset[str]) -> str | None:
        if not is_letters(word):
            return None
        letters = by_grapheme(word)
        new = self.change(letters, number) if len(letters) >= self.shortest else None
        if new is not None and spared and negations_inside(new) != negations_inside(word):
            return None
        return new


def _one_number_each(count: int, draws: Draws) -> list[int]:
    """Random numbers that pick each of `count` positions once."""
    positions = draws.shuffled(range(count))
    return [at + count * number for at, number in zip(positions, draws.numbers(count), strict=True)]
