"""Connect a transform to what it was called on: a row, a batch or bare texts."""

from __future__ import annotations

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from types import FrameType
from typing import TYPE_CHECKING, Any

from sibyl_hf.data.columns import check_no_other_labels, check_raw_text, find_label_column
from sibyl_hf.data.draws import fold
from sibyl_hf.data.labels import Classes, agreed_classes, implied_task
from sibyl_hf.data.pool import Pool, classes_of, dataset_classes
from sibyl_hf.transforms.mapping import callsite
from sibyl_hf.transforms.mapping.stream import StreamBuffer
from sibyl_hf.transforms.rows import Rows, Setting

if TYPE_CHECKING:
    from sibyl_hf.transforms.base import Transform


@dataclass
class Binding:
    """A transform's view of one pass over one split."""

    transform: Transform
    setting: Setting
    label_column: str | None
    """Set only where the transform can move the label. Otherwise the column is not touched."""

    def read(self, batch: Mapping[str, Any], places: Sequence[int], first_row: int = 0) -> Rows:
        texts = as_texts(batch[self.transform.text_column], first_row)
        classes = self.setting.classes
        if self.label_column is None or classes is None:
            return Rows(texts, None, places)
        column = enumerate(_as_list(batch[self.label_column]), first_row)
        return Rows(texts, [classes.vector(label, row) for row, label in column], places)

    def written(self, rows: Rows) -> dict[str, list[Any]]:
        columns = {self.transform.text_column: rows.texts}
        if self.label_column is not None and self.setting.classes is not None:
            columns[self.label_column] = rows.label_column(self.setting.classes)
        return columns

    def __call__(self, batch: Mapping[str, Any], places: Sequence[int], key: int = 0) -> dict[str, list[Any]]:
        """The changed columns of a batch whose places are known."""
        rows = self.read(batch, places, places[0] if isinstance(places, range) and places else 0)
        self.transform.apply(rows, self.setting, key)
        return self.written(rows)


def bind(
    transform: Transform,
    columns: Collection[str],
    split: Any = None,
    features: Any = None,
    siblings: Sequence[Any] = (),
) -> Binding:
    """Settle the task, the classes and the pool once, before any row is read."""
    check_raw_text(columns, transform.text_column)
    label_column = find_label_column(columns, transform.label_column)
    classes, features = None, split.features if split else features
    if transform.label_column and transform.may_move_label():
        check_no_other_labels(columns, label_column, features)
        classes = _find_classes(transform, label_column, [split, *siblings], features) if label_column else None
    task = implied_task(transform.task, classes)
    if not (label_column and transform.moves_label(task)):
        label_column = None
    elif classes is None:
        missing = "pool= with the whole split, or classes=" if transform.mixes else "classes="
        raise ValueError(f"{transform.name} cannot see the dataset, so its classes are unknown. Pass {missing}.")
    partners = cache(partial(Pool, split, transform.text_column, label_column, classes)) if split else None
    return Binding(
        transform, Setting(classes, task, partners, (transform.text_column, transform.label_column)), label_column
    )


def bind_caller(transform: Transform, columns: Collection[str], frame: FrameType | None) -> Binding:
    if frame is None:
        return bind(transform, columns)
    binding = bind(transform, columns, *callsite.split_and_features(frame), callsite.sibling_splits(frame))
    if callsite.is_stream(frame):
        binding.setting.partners = cache(StreamBuffer)
    return binding


def _find_classes(transform: Transform, column: str, splits: list[Any], features: Any) -> Classes | None:
    """The classes that are given or declared, or else those that all the splits and pools hold between them."""
    datasets = [d for d in (*splits, *transform.pools()) if hasattr(d, "data") and column in d.column_names]
    given = None if transform.classes is None else Classes.given(transform.classes)
    known = agreed_classes(given, classes_of(features, column), *(classes_of(d.features, column) for d in datasets))
    if known and (known.names or not any("string" in str(d.features[column]) for d in datasets)):
        return known
    return agreed_classes(known, dataset_classes(datasets, column) if datasets else None)


def _as_list(column: Any) -> list[Any]:
    return list(column.tolist() if hasattr(column, "tolist") else column)


def as_texts(column: Any, first_row: int = 0) -> list[Any]:
    texts = _as_list(column)
    if not {*map(type, texts)} <= {str}:
        for row, text in enumerate(texts):
            if text != text:  # pandas writes a null as NaN
                texts[row] = None
            elif not (text is None or isinstance(text, str)):
                raise ValueError(f"Row {first_row + row}: the text is {text!r:.60}, which is not a string.")
    return texts


def fresh_places(texts: Sequence[Any], calls: Any) -> list[int]:
    """Stand-in places for rows that have none: new at each call, in a repeatable order.

    Forked workers inherit one counter, so the text and the loader worker's seed are folded in.
    """
    loading = sys.modules.get("torch.utils.data")
    worker = loading.get_worker_info() if loading else None
    salt = worker.seed << 24 if worker else 0
    return [fold((next(calls) + salt) % 2**64, text) for text in texts]
