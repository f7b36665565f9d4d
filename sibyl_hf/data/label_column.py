"""Read a whole label column at once."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.data.columns import arrow_column, class_names_of, is_list
from sibyl_hf.data.label_values import UNLABELLED
from sibyl_hf.data.labels import UNKNOWN, Classes, Vector, top_class

if TYPE_CHECKING:
    from datasets import Dataset

APPLIES_FROM = 0.5
"""A multi-label class counts as one of a row's from this value."""


def spelled_as(classes: Classes, feature: object) -> Classes:
    """The same classes, for a column of this type. Splits and pools need not store their labels alike."""
    is_class_label = class_names_of(feature) is not None
    return replace(classes, indexed=is_class_label, listed=classes.listed or (is_class_label and is_list(feature)))


def column_values(dataset: Dataset, column: str) -> list[object]:
    """A column's distinct values or, if it holds lists, all of them."""
    labels = arrow_column(dataset, column).drop_null()
    return list((labels if labels.type.num_fields else labels.unique()).to_pylist())


def _plain_indices(labels: list[tuple[int, object]], classes: Classes) -> NDArray[np.int32] | None:
    """Each label's class, if all are one class or none. A vector for each would take the square of the classes."""
    if classes.multi_label:
        return None
    indices = []
    for row, label in labels:
        index = classes.find(label)
        if index is None and classes.vector(label, row) is not None:
            return None
        indices.append(UNLABELLED if index is None else index)
    return np.array(indices, dtype=np.int32)


@dataclass(frozen=True)
class LabelColumn:
    """Every row's label.

    Attributes:
        classes: The classes, as this column spells them.
        row_classes: Each row's top class, or -1 where it has no label.
        vectors: Rows by classes, with -1 for unknown. None where each row has just one class.
    """

    classes: Classes
    row_classes: NDArray[np.integer]
    vectors: NDArray[np.float64] | None

    @classmethod
    def read(cls, dataset: Dataset, column: str, classes: Classes) -> LabelColumn:
        """Check and read each label. A value that repeats is read once."""
        classes = spelled_as(classes, dataset.features[column])
        values = arrow_column(dataset, column)
        if values.type.num_fields:
            positions = np.arange(len(values))
            distinct = list(enumerate(values.to_pylist()))
        else:
            coded = values.combine_chunks().dictionary_encode(null_encoding="encode")
            positions = coded.indices.to_numpy()
            first_rows = np.unique(positions, return_index=True)[1].tolist()
            distinct = list(zip(first_rows, coded.dictionary.to_pylist(), strict=True))
            indices = _plain_indices(distinct, classes)
            if indices is not None:
                return cls(classes, indices[positions], None)
        labels = [classes.vector(value, row) for row, value in distinct]
        tops = np.array([top_class(label) if label else UNLABELLED for label in labels], dtype=np.int32)
        one_class_each = not classes.multi_label and all(max(label) == 1 for label in labels if label)
        if one_class_each and not values.type.num_fields:
            return cls(classes, tops[positions], None)
        vectors = np.array([label or [UNKNOWN] * classes.count for label in labels]).reshape(-1, classes.count)
        return cls(classes, tops[positions], vectors[positions])

    def label(self, row: int) -> Vector | None:
        top = self.row_classes.item(row)
        if top == UNLABELLED:
            return None
        return self.classes.one_hot(top) if self.vectors is None else list(self.vectors[row].tolist())

    def matrix(self) -> NDArray[np.float64]:
        """Rows by classes, with -1 for whatever is unknown."""
        if self.vectors is not None:
            return self.vectors
        matrix = np.zeros((len(self.row_classes), self.classes.count))
        matrix[self.labelled, self.row_classes[self.labelled]] = 1.0
        matrix[self.unlabelled] = UNKNOWN
        return matrix

    @property
    def labelled(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.row_classes != UNLABELLED)

    @property
    def unlabelled(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.row_classes == UNLABELLED)

    @property
    def counts(self) -> list[float]:
        """The rows of each class. A soft label counts by its shares."""
        if self.vectors is None:
            return list(np.bincount(self.row_classes[self.labelled], minlength=self.classes.count).tolist())
        weights = self.vectors >= APPLIES_FROM if self.classes.multi_label else self.vectors.clip(min=0)
        return list(weights.sum(axis=0).tolist())
