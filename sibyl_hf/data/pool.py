"""Where a mixture finds its partners."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.data.columns import require_column
from sibyl_hf.data.draws import Draws
from sibyl_hf.data.label_column import LabelColumn
from sibyl_hf.data.label_values import UNLABELLED
from sibyl_hf.data.labels import Vector, top_class

if TYPE_CHECKING:
    from datasets import Dataset

_RANDOM_TRIES = 8
"""After this many draws that give the row itself, a scan finds the only other row of a tiny pool."""


class TextColumn:
    """A dataset's column, read where it lies: a memory-mapped dataset is never copied. A null reads as empty."""

    def __init__(self, dataset: Dataset, name: str) -> None:
        require_column(dataset.column_names, name, "text_column")
        self._dataset = dataset
        self._name = name
        self._chunks = dataset.data.column(name).chunks
        self._starts = [0, *accumulate(map(len, self._chunks))]
        # `select` and `shuffle` leave the table as it is, and keep the order in `_indices`.
        self._order = None if dataset._indices is None else dataset._indices.column(0).to_numpy()
        self._length = len(dataset)

    def __reduce__(self) -> tuple[type[TextColumn], tuple[Dataset, str]]:
        return TextColumn, (self._dataset, self._name)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, row: int) -> str:
        if self._order is not None:
            row = self._order.item(row)
        chunk = bisect_right(self._starts, row) - 1
        return self._chunks[chunk][row - self._starts[chunk]].as_py() or ""

    def lengths(self) -> NDArray[np.integer]:
        """Each row's size in bytes."""
        import pyarrow.compute as pc

        sizes = pc.binary_length(self._dataset.data.column(self._name)).fill_null(0).to_numpy()
        return np.asarray(sizes if self._order is None else sizes[self._order])


class Partners:
    """Texts and labels to draw from, held in lists."""

    def __init__(self, texts: Sequence[str | None], labels: Sequence[Vector | None] | None = None) -> None:
        self._texts = texts
        self._labels = labels

    def __len__(self) -> int:
        return len(self._texts)

    def text(self, index: int) -> str:
        return self._texts[index] or ""

    def label(self, index: int) -> Vector | None:
        return None if self._labels is None else self._labels[index]

    def _top_classes(self) -> NDArray[np.integer]:
        """Each row's class, or -1 for a row that cannot be a partner."""
        labels = self._labels or [[1.0]] * len(self)
        pairs = zip(self._texts, labels, strict=True)
        return np.array([top_class(label) if label and text else UNLABELLED for text, label in pairs], dtype=int)

    @cached_property
    def members(self) -> dict[int | None, Sequence[int]]:
        """The usable rows of each class, and all of them under None."""
        top = self._top_classes()
        usable = np.flatnonzero(top != UNLABELLED)
        by_class = usable[np.argsort(top[usable], kind="stable")]
        classes, starts = np.unique(top[by_class], return_index=True)
        groups = {**dict(zip(classes.tolist(), np.split(by_class, starts[1:]), strict=False)), None: usable}
        # A memoryview gives Python integers, several times faster than the array would.
        return {key: rows.data for key, rows in groups.items()}

    def draw(self, draws: Draws, of_class: int | None, place: int, source: str) -> tuple[int, str] | None:
        """A partner's index and text: never the row itself, and never blank."""
        candidates = self.members.get(of_class, ())
        count = len(candidates)
        for attempt in range(count + _RANDOM_TRIES if count else 0):
            index = candidates[draws.below(count) if attempt < _RANDOM_TRIES else attempt - _RANDOM_TRIES]
            text = self.text(index)
            if text == source and self._may_be_the_row(index, place, source):
                continue
            if not text.isspace():
                return index, text
        return None

    def _may_be_the_row(self, index: int, place: int, source: str) -> bool:
        """A duplicate of the row is a fair partner only if the row itself is known to stand elsewhere."""
        stands_at_its_place = place < len(self) and self.text(place) == source
        return index == place or not stands_at_its_place


class Pool(Partners):
    """The rows of a dataset."""

    def __init__(self, texts: TextColumn, labels: LabelColumn | None) -> None:
        self._column = texts
        self._label_column = labels

    def __getstate__(self) -> dict[str, object]:
        """A memoryview cannot be pickled."""
        return {name: value for name, value in vars(self).items() if name != "members"}

    def __len__(self) -> int:
        return len(self._column)

    def text(self, index: int) -> str:
        return self._column[index]

    def label(self, index: int) -> Vector | None:
        return None if self._label_column is None else self._label_column.label(index)

    def _top_classes(self) -> NDArray[np.integer]:
        classes = 0 if self._label_column is None else self._label_column.row_classes
        return np.where(self._column.lengths() > 0, classes, UNLABELLED)
