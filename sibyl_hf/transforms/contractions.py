"""Transforms that write contractions out, or make them."""

from __future__ import annotations

from sibyl_hf.data.draws import Draws
from sibyl_hf.text.rewrites.contractions import contractions, expansions
from sibyl_hf.text.words import Edit
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.families import Family


class ExpandContractions(Rated):
    """Writes short forms such as "it's" out in full.

    By default it changes all of them, but for those that could be read two ways.

    Examples:
        >>> ExpandContractions()("It's late, and we can't stay.")
        'It is late, and we cannot stay.'
    """

    rate: float = 1.0

    family = Family.CONTRACTIONS
    example = "It's late, and we can't stay."

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, draws.shuffled(list(expansions(text))))


class ContractContractions(Rated):
    """Joins pairs of words such as "it is" into their short forms.

    By default it changes all that the grammar allows.

    Examples:
        >>> ContractContractions()("It is late, and we cannot stay.")
        "It's late, and we can't stay."
    """

    rate: float = 1.0

    family = Family.CONTRACTIONS
    example = "It is late, and we cannot stay."

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, draws.shuffled(list(contractions(text))))
