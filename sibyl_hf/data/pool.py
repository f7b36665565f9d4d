"""Where a mixture finds its partners."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from sibyl_hf.data.columns import require_column
from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import UNLABELLED, Classes, Vector, top_class

if TYPE_CHECKING:
    from datasets import Dataset


def classes_of(features: Any, column: str) -> Classes | None:
    """The classes that a `ClassLabel` column names."""
    names = getattr((features or {}).get(column), "names", None)
    return Classes.given(names) if names else None


def arrow_column(dataset: Dataset, name: str) -> Any:
    return dataset.select_columns([name]).with_format("arrow")[:].column(0)


def dataset_classes(datasets: Dataset | list[Dataset], column: str) -> Classes:
    """The classes of a `ClassLabel`, or those that the column's values imply in one or more splits."""
    values = []
    for dataset in datasets if isinstance(datasets, list) else [datasets]:
        if named := classes_of(dataset.features, column):
            return named
        labels = arrow_column(dataset, column).drop_null()
        if hasattr(dataset.features[column], "feature") and len(labels):
            return Classes(len(labels[0]))
        if not labels.type.num_fields:
            values += labels.unique().to_pylist()
    return Classes.seen_in(values)


class Partners:
    """Texts and labels to draw from, held in lists."""

    def __init__(self, texts: Sequence[Any], labels: Sequence[Vector | None] | None = None) -> None:
        self._texts, self._labels = texts, labels

    def __len__(self) -> int:
        return len(self._texts)

    def text(self, index: int) -> Any:
        return self._texts[index]

    def label(self, index: int) -> Vector | None:
        return None if self._labels is None else self._labels[index]

    def _top_classes(self) -> Any:
        """Each row's class, or -1 for a row that cannot be a partner."""
        labels = self._labels or [[1.0]] * len(self)
        pairs = zip(self._texts, labels, strict=True)
        return np.array([top_class(label) if label and text else UNLABELLED for text, label in pairs], dtype=int)

    @cached_property
    def members(self) -> dict[int | None, Sequence[int]]:
        """The usable rows of each class, and all of them under None."""
        top = self._top_classes()
        groups: dict[int | None, Any] = {int(c): np.flatnonzero(top == c) for c in np.unique(top[top >= 0])}
        groups[None] = np.flatnonzero(top >= 0)
        return {key: memoryview(rows) for key, rows in groups.items()}

    def draw(self, draws: Draws, of_class: int | None, place: int, source: str) -> tuple[int, str] | None:
        """A partner's index and text: never the row itself, and never blank."""
        candidates = self.members.get(of_class, ())
        count = len(candidates)
        for attempt in range(count + 8 if count else 0):
            # A scan after a few draws finds the only other row of a tiny pool.
            index = candidates[draws.below(count) if attempt < 8 else attempt - 8]
            text = self.text(index)
            if text == source and (index == place or place >= len(self) or self.text(place) != source):
                continue
            if not text.isspace():
                return index, text
        return None


class Pool(Partners):
    """A dataset's rows, read where they lie: a memory-mapped dataset is never copied."""

    def __init__(self, dataset: Dataset, text_column: str, label_column: str | None, classes: Classes | None) -> None:
        require_column(dataset.column_names, text_column, "text_column")
        self._dataset, self._text_column = dataset, text_column
        self._label_column, self._classes = label_column, classes
        self._chunks = dataset.data.column(text_column).chunks
        self._starts = [0, *accumulate(map(len, self._chunks))]
        # `select` and `shuffle` leave the table as it is, and keep the order in `_indices`.
        self._order = None if dataset._indices is None else dataset._indices.column(0).to_numpy()
        self._length = len(dataset)
        self._hard, self._soft = self._read_labels()

    def __reduce__(self) -> tuple[Any, ...]:
        return Pool, (self._dataset, self._text_column, self._label_column, self._classes)

    def __len__(self) -> int:
        return self._length

    def _read_labels(self) -> tuple[Any, Any]:
        """Every row's top class and, for a soft column, its vector. All are checked here."""
        if self._label_column is None or self._classes is None:
            return np.zeros(self._length, dtype=np.int32), None
        column, classes = arrow_column(self._dataset, self._label_column), self._classes
        if hasattr(self._dataset.features[self._label_column], "feature"):
            soft = np.full((self._length, classes.count), float(UNLABELLED))
            for row, label in enumerate(column):
                soft[row] = classes.vector(label.as_py(), row) or UNLABELLED
            return np.where(soft[:, 0] < 0, UNLABELLED, soft.argmax(axis=1)), soft
        coded = column.combine_chunks().dictionary_encode(null_encoding="encode")
        codes = coded.indices.to_numpy()
        first_rows = np.unique(codes, return_index=True)[1].tolist()
        vectors = map(classes.vector, coded.dictionary.to_pylist(), first_rows)
        return np.array([top_class(v) if v else UNLABELLED for v in vectors], dtype=np.int32)[codes], None

    @property
    def is_soft(self) -> bool:
        return self._soft is not None

    @property
    def row_classes(self) -> Any:
        """Each row's top class, or -1 where it has no label."""
        return self._hard

    def text(self, index: int) -> Any:
        if self._order is not None:
            index = self._order.item(index)
        chunk = bisect_right(self._starts, index) - 1
        return self._chunks[chunk][index - self._starts[chunk]].as_py()

    def label(self, index: int) -> Vector | None:
        top = self._hard.item(index)
        if top < 0 or self._label_column is None or self._classes is None:
            return None
        return self._classes.one_hot(top) if self._soft is None else list(self._soft[index].tolist())

    def _top_classes(self) -> Any:
        import pyarrow.compute as pc

        filled = pc.binary_length(self._dataset.data.column(self._text_column)).fill_null(0).to_numpy() > 0
        return np.where(filled if self._order is None else filled[self._order], self._hard, UNLABELLED)
