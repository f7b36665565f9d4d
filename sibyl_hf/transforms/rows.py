"""What a transform works on: a batch of rows, and the setting that they come from."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sibyl_hf.labels import UNLABELLED, Classes, Vector

if TYPE_CHECKING:
    from sibyl_hf.transforms.pool import Partners

PairWeights = Sequence[Sequence[float]]
_LABEL_NAMES = (
    "label",
    "labels",
    "sentiment",
    "polarity",
    "class",
    "category",
    "topic",
    "target",
    "rating",
    "stars",
    "y",
)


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


@dataclass(slots=True)
class Rows:
    """Columns that a transform changes in place.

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
        def picked(column: Sequence[Any]) -> list[Any]:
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
        return [label or [float(UNLABELLED)] * classes.count for label in self.labels or ()]


def require_column(columns: Collection[str], name: str, argument: str) -> None:
    if name not in columns:
        raise ValueError(f"There is no column {name!r}. The columns are {list(columns)}. Pass {argument}=.")


def find_label_column(columns: Collection[str], name: str | None) -> str | None:
    """The label column, or None for text without one. `labels` stands in for the default name."""
    if not name:
        return None
    if name != "label":
        require_column(columns, name, "label_column")
    return name if name in columns else "labels" if "labels" in columns else None


def check_no_other_labels(columns: Collection[str], label_column: str | None, features: Any = None) -> None:
    """Refuse to move a label while a column that looks like it would keep the old class."""
    names = _LABEL_NAMES if label_column is None else ("label", "labels") if label_column in ("label", "labels") else ()
    for column in columns:
        typed = label_column is None and hasattr((features or {}).get(column), "names")
        if column != label_column and (typed or column.strip().lower() in names):
            advice = (
                "Remove one."
                if label_column
                else "Pass label_column= with its name, or an empty one if it is no label."
            )
            raise ValueError(f"The column {column!r} looks like a label, and would go stale. {advice}")


def check_raw_text(columns: Collection[str], text_column: str) -> None:
    if "input_ids" in columns:
        raise ValueError("These rows hold input_ids, which a transform would make stale. Tokenise afterwards.")
    require_column(columns, text_column, "text_column")
