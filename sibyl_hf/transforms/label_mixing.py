"""How the labels of two rows combine when the rows are mixed."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.data.labels import UNKNOWN, Classes, Vector, blend


class LabelMixing(Protocol):
    def combine(self, first: Vector, second: Vector, second_share: float) -> Vector:
        """The label of a mixture whose second part has this share of the words."""

    def survives_a_cut(self, label: Vector) -> bool:
        """Whether the start of a text has the label of the whole."""


class ByWordShare:
    """For a label that describes the whole text, such as a topic."""

    def combine(self, first: Vector, second: Vector, second_share: float) -> Vector:
        return blend(first, second, second_share)

    def survives_a_cut(self, label: Vector) -> bool:
        return True


class UnionOfAll:
    """For multi-label rows: a mixture has each class that either part has."""

    def combine(self, first: Vector, second: Vector, second_share: float) -> Vector:
        return [_either(a, b) for a, b in zip(first, second, strict=True)]

    def survives_a_cut(self, label: Vector) -> bool:
        # The words that earned a class may be the ones that are cut off.
        return max(label) < APPLIES_FROM


def _either(first: float, second: float) -> float:
    higher = max(first, second)
    an_unknown_part_may_have_it = UNKNOWN in (first, second) and higher < APPLIES_FROM
    return UNKNOWN if an_unknown_part_may_have_it else higher


@dataclass
class UnionOfOne:
    """For two classes of which one wins, as one insult makes a whole comment toxic."""

    winner: int

    def combine(self, first: Vector, second: Vector, second_share: float) -> Vector:
        return list(first if first[self.winner] >= second[self.winner] else second)

    def survives_a_cut(self, label: Vector) -> bool:
        return label[self.winner] < APPLIES_FROM


def label_mixing(mixture: str, classes: Classes | None, task: str | None, union: str | int | None) -> LabelMixing:
    """The rule for these classes. Under the task "other", word shares would be a guess."""
    if classes is None:
        return ByWordShare()
    if classes.multi_label:
        return UnionOfAll()
    if union is not None:
        winner = classes.find(union)
        if classes.count != 2 or winner is None:
            raise InputError(Option("union"), f" names one of two classes, but it is {union!r}, among {classes}.")
        return UnionOfOne(winner)
    if task == "other":
        raise InputError(
            f"{mixture} does not know how labels combine under ",
            Option("task", "other"),
            ". If a mixture has a class whenever one part has it, as with toxicity or spam, name that class in ",
            Option("union"),
            ". If labels should be weighted by their words, pass ",
            Option("task", "topic"),
            ".",
        )
    return ByWordShare()
