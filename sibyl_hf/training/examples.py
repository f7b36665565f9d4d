"""The rows that the trainer reads, checked before any training starts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from datasets import Dataset

from sibyl_hf.data.columns import find_label_column, require_column
from sibyl_hf.data.labels import Classes, agreed_classes
from sibyl_hf.data.pool import Partners, Pool, classes_of, dataset_classes


def as_dataset(rows: Any, text_column: str, role: str) -> Dataset:
    """A `Dataset` as it is, or one made from a list of rows or texts."""
    if isinstance(rows, Dataset):
        if rows.format["type"] == "custom":
            raise ValueError(f"{role} has a with_transform. Pass the raw rows, and the transform as transform=.")
        return rows.with_format(None)
    if isinstance(rows, Mapping | str) or not hasattr(rows, "__len__"):
        raise ValueError(
            f"{role} must be one split, as a Dataset or a list, not {type(rows).__name__}. "
            "For a stream, pass Dataset.from_list(list(stream.take(n)))."
        )
    items = rows if isinstance(rows, Iterable) else (rows[index] for index in range(len(rows)))
    return Dataset.from_list([item if isinstance(item, Mapping) else {text_column: item} for item in items])


class Examples(Pool):
    """A split of raw or tokenised rows, with hard labels, soft labels or none."""

    def __init__(
        self, dataset: Dataset, text_column: str, label_column: str, classes: Classes, needs_labels: bool = False
    ) -> None:
        self.dataset, self.text_column, self.label_column, self.classes = dataset, text_column, label_column, classes
        self.tokenised = "input_ids" in dataset.column_names
        if not len(dataset):
            raise ValueError("The dataset has no rows.")
        if not self.tokenised:
            _check_text(dataset, text_column)
        column = _label_column(dataset, label_column)
        if needs_labels and column is None:
            require_column(dataset.column_names, label_column, "label_column")
        self.has_labels, self.found_column = column is not None, column
        agreed_classes(classes, classes_of(dataset.features, column or ""))
        super().__init__(dataset, "input_ids" if self.tokenised else text_column, column, classes)

    def __reduce__(self) -> tuple[Any, ...]:
        return Examples, (self.dataset, self.text_column, self.label_column, self.classes)

    @property
    def labelled(self) -> Any:
        return np.flatnonzero(self.row_classes >= 0)


def _check_text(dataset: Dataset, column: str) -> None:
    require_column(dataset.column_names, column, "text_column")
    if "string" not in getattr(dataset.features[column], "dtype", ""):
        raise ValueError(f"The column {column!r} holds {dataset.features[column]}, not text. Pass text_column=.")


class _Unlabelled(Partners):
    """Some rows of several pools, read where they lie."""

    def __init__(self, parts: list[tuple[Pool, Any]]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self._parts)

    def text(self, index: int) -> Any:
        for pool, rows in self._parts:
            if index < len(rows):
                return pool.text(int(rows[index])) or ""
            index -= len(rows)
        raise IndexError(index)


def unlabelled_texts(train: Examples, extra: Any, own_rows: bool) -> Partners | None:
    """The texts to self-train on, if any. Labels that `extra` may have are never read."""
    parts: list[tuple[Pool, Any]] = []
    if extra is not None:
        if train.tokenised:
            raise ValueError("unlabeled_dataset= needs raw text in train_dataset, but its rows hold input_ids.")
        if len(dataset := as_dataset(extra, train.text_column, "unlabeled_dataset")):
            _check_text(dataset, train.text_column)
            pool = Pool(dataset, train.text_column, None, None)
            parts.append((pool, np.asarray(pool.members[None])))
    if not train.tokenised and (own_rows or extra is not None):
        parts.append((train, np.flatnonzero(train.row_classes < 0)))
    return _Unlabelled(parts) or None


def settle_classes(
    given: Sequence[Classes | None], splits: Sequence[Dataset], label_column: str, config: Any
) -> Classes:
    """The classes that the arguments, the data and the model agree on."""
    columns = [(split, column) for split in splits if (column := _label_column(split, label_column))]
    known = agreed_classes(*given, *(classes_of(split.features, column) for split, column in columns))
    own = Classes(config.num_labels, tuple(str(config.id2label[index]) for index in range(config.num_labels)))
    datasets = [
        split.select_columns(column).rename_columns({column: "label"} if column != "label" else {})
        for split, column in columns
    ]
    by_name = any("string" in str(dataset.features["label"]) for dataset in datasets)
    if by_name and not (known and known.names):
        seen = dataset_classes(datasets, "label")
        known = agreed_classes(known, own if {*(seen.names or ())} <= {*(own.names or ())} else seen)
    if known is None and datasets and not own.named:
        known = dataset_classes(datasets, "label")
    known = known or own
    if known.count != own.count or own.count < 2:
        raise ValueError(
            f"The model has {own.count} classes, but the labels have {known.count}, and at least 2 are needed. "
            f"Load the model with num_labels={max(known.count, 2)}, or pass classes= if some have no rows."
        )
    return agreed_classes(known, own if own.named else None) or known


def _label_column(split: Dataset, name: str) -> str | None:
    return find_label_column(split.column_names, name) if name == "label" or name in split.column_names else None
