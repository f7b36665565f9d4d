"""What an opinion is, and how much it counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sibyl_hf.text.negation import Negation

SURE = 1.0
"""The weight of a word or phrase from the curated list, where it is surely used to judge."""
WEAK = SURE / 2
"""The weight of any other polar word. Many describe the subject ("a murder story"), not the writer's view."""
FAINT = WEAK / 2
"""The weight of an opinion that is only wished for or supposed."""


@dataclass(frozen=True)
class Opinion:
    """A word or phrase of praise or blame.

    Attributes:
        words: Its positions.
        sign: 1 for praise and -1 for blame, after any negation.
        weight: `SURE`, `WEAK` or `FAINT`.
        opposites: What can stand in its place to say the opposite. Empty where nothing safe is known.
        part: Its part of speech, or "phrase". None where its place in the grammar is not known.
        negation: The negation that turned its sign, if one did.
    """

    words: range
    sign: int
    weight: float
    opposites: Sequence[str] = ()
    part: str | None = None
    negation: Negation | None = None

    @property
    def is_sure(self) -> bool:
        return self.weight >= SURE


def total_weight(opinions: Iterable[Opinion]) -> float:
    """How much these opinions count together, whichever way they point."""
    return sum(opinion.weight for opinion in opinions)


def prevailing_side(opinions: Iterable[Opinion]) -> int:
    """1 if praise outweighs blame, -1 if blame outweighs praise, and otherwise 0."""
    balance = sum(opinion.sign * opinion.weight for opinion in opinions)
    if balance == 0:
        return 0
    return 1 if balance > 0 else -1
