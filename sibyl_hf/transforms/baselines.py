"""The augmentation baselines that the Sibylvariance paper compares against."""

from __future__ import annotations

from functools import cached_property

import regex

from sibyl_hf.data.draws import Draws
from sibyl_hf.text.scripts import LETTERS
from sibyl_hf.text.words import JOINED, Edit
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.typos import RandomSwap, WordDeletion
from sibyl_hf.transforms.word_swaps import ChangeSynonym

_SPACE_BEFORE_A_WORD = regex.compile(rf" (?=\w\w){LETTERS}(?![{JOINED}])")
_AEDA_MARKS = ".;?:!,"


def _word_starts(text: str) -> list[int]:
    """Where a word of several letters follows a space, so that something can go in before it."""
    return [match.start() + 1 for match in _SPACE_BEFORE_A_WORD.finditer(text)]


class _InsertSynonym(ChangeSynonym, register=False):
    """Puts the synonyms of some words in at random places."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        replacements = [new.lower() for _, _, new in super().edits(text, draws, task)]
        synonyms = [word for word in replacements if word not in ("a", "an")]  # A swap also mends the article.
        places = draws.shuffled(_word_starts(text))
        return [(at, at, f"{synonym} ") for at, synonym in zip(places, synonyms, strict=False)]


class EDA(Rated):
    """Makes one of four simple changes: it replaces words with synonyms, adds synonyms, swaps words or drops them.

    This is Easy Data Augmentation (Wei and Zou, 2019).

    Examples:
        >>> EDA()("We saw a movie on Monday.")
        'We saw a movie film on Monday.'
    """

    family = Family.BASELINES
    example = "We bought a sofa, and a huge box arrived."

    @cached_property
    def _operations(self) -> list[Rated]:
        return [kind(rate=self.rate) for kind in (ChangeSynonym, _InsertSynonym, RandomSwap, WordDeletion)]

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        for operation in draws.shuffled(self._operations):
            edits = operation.edits(text, draws, task)
            if edits:
                return edits
        return []


class AEDA(Rated):
    """Puts punctuation marks between words.

    This is An Easier Data Augmentation (Karimi, Rossi and Prati, 2021).

    Examples:
        >>> AEDA()("The parcel arrived on Monday.")
        'The ; parcel arrived on Monday.'
    """

    family = Family.BASELINES
    example = "The parcel arrived on Monday morning."
    english = False

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        places = draws.shuffled(_word_starts(text))
        return self.choose(text, ([(at, at, f"{draws.choice(_AEDA_MARKS)} ")] for at in places))
