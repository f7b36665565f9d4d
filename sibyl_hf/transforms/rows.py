"""What a transform works on: a batch of rows, and the setting that they come from."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from sibyl_hf.data.labels import UNKNOWN, Classes, ClassSpec, Vector
from sibyl_hf.data.pool import Partners

if TYPE_CHECKING:
    from datasets import Dataset

Item = TypeVar("Item")
PairWeights = Sequence[Sequence[float]]


@dataclass
class Setting:
    """What the caller knows about the rows. A transform's own arguments win over it."""

    classes: Classes | None = None
    task: str | None = None
    partners: Callable[[], Partners] | None = None
    columns: tuple[str, str | None] | None = None
    """The names of the text and label columns, in a pool too."""
    pairs: PairWeights | None = None
    protect: Sequence[re.Pattern[str]] = ()
    fit: Callable[[str, str], tuple[str, str]] | None = None
    """Trims two texts so that the model reads all of both."""
    union: str | int | None = None
    """Of two classes, the one that a mixture has if either part has it."""
    keep_facts: bool = False
    """Whether another text column may depend on this one's numbers and places."""


@dataclass(slots=True)
class Rows:
    """Columns that a transform changes in place.

    A text is a string, None, or a tuple of strings where there are several text columns.
    `labels` is None for text without a label column, and holds None for an unlabelled row.
    `places` number the rows for drawing, and `sources` keep the texts as they came in.
    """

    texts: list[Any]
    labels: list[Vector | None] | None
    places: Sequence[int]
    sources: Sequence[Any] = ()
    partners: dict[int, list[int]] | None = None
    """Given a dict, mixtures note the pool rows that each place took in."""
    applied: dict[int, list[tuple[str, str, Vector | None]]] | None = None
    """Given a dict, `Sample` notes each transform that changed a place, and the text and label after it."""

    def __post_init__(self) -> None:
        self.sources = self.sources or tuple(self.texts)

    def subset(self, indices: Sequence[int]) -> Rows:
        def picked(column: Sequence[Item]) -> list[Item]:
            return [column[index] for index in indices]

        labels = None if self.labels is None else picked(self.labels)
        return Rows(picked(self.texts), labels, picked(self.places), picked(self.sources), self.partners, self.applied)

    def update(self, indices: Sequence[int], changed: Rows) -> None:
        for position, index in enumerate(indices):
            self.texts[index] = changed.texts[position]
            if self.labels is not None and changed.labels is not None:
                self.labels[index] = changed.labels[position]

    def label_column(self, classes: Classes) -> list[Vector]:
        """The labels as they are stored. A null would break Arrow's type inference."""
        return [label or [UNKNOWN] * classes.count for label in self.labels or ()]


class Applicable(Protocol):
    """What the code beneath `Transform` needs to know of one. `Transform` documents each member."""

    task: str | None
    classes: ClassSpec
    text_column: str | Sequence[str]
    label_column: str
    multi_label: bool | None

    @property
    def name(self) -> str: ...

    @property
    def mixes(self) -> bool: ...

    def may_move_label(self) -> bool: ...

    def moves_label(self, task: str | None) -> bool: ...

    def pools(self) -> list[Dataset | Sequence[str]]: ...

    def apply(self, rows: Rows, setting: Setting, key: int = 0) -> None: ...
