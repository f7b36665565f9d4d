"""The augmentation baselines that the Sibylvariance paper compares against."""

from __future__ import annotations

from functools import cached_property

from sibyl_hf.data.draws import Draws
from sibyl_hf.text.words import Edit
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.insertion import word_starts
from sibyl_hf.transforms.swaps import ChangeSynonym
from sibyl_hf.transforms.typos import RandomSwap, WordDeletion


class _InsertSynonym(ChangeSynonym, register=False):
    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        synonyms = [new.lower() for _, _, new in super().edits(text, draws, task) if new.lower() not in ("a", "an")]
        spots = draws.shuffled(word_starts(text))
        return [(at, at, f"{synonym} ") for at, synonym in zip(spots, synonyms, strict=False)]


class EDA(Rated):
    """One of synonym replacement, synonym insertion, swap and deletion (Wei and Zou, 2019)."""

    @cached_property
    def _operations(self) -> list[Rated]:
        return [kind(rate=self.rate) for kind in (ChangeSynonym, _InsertSynonym, RandomSwap, WordDeletion)]

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        attempts = (operation.edits(text, draws, task) for operation in draws.shuffled(self._operations))
        return next(filter(None, attempts), [])


class AEDA(Rated):
    """Puts punctuation marks between words (Karimi, Rossi and Prati, 2021)."""

    english = False

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, ([(at, at, f"{draws.choice('.;?:!,')} ")] for at in draws.shuffled(word_starts(text))))
