"""Write contractions out, or make them."""

from __future__ import annotations

from sibyl_hf.data.draws import Draws
from sibyl_hf.text.contractions import contractions, expansions
from sibyl_hf.text.words import Edit
from sibyl_hf.transforms.editing import Rated


class ExpandContractions(Rated):
    """Writes contractions out. By default, all of them."""

    rate: float = 1.0

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, draws.shuffled(list(expansions(text))))


class ContractContractions(Rated):
    """Contracts pairs of words. By default, all that can be."""

    rate: float = 1.0

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, draws.shuffled(list(contractions(text))))
