"""What stands in for the split in a stream: its first rows to learn from, and its latest rows as partners."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from copy import copy
from itertools import islice, tee

from sibyl_hf.data.label_values import UNLABELLED, plain
from sibyl_hf.data.labels import Vector, top_class
from sibyl_hf.data.pool import Partners
from sibyl_hf.data.schema import Schema
from sibyl_hf.transforms.mapping.echoes import Evidence
from sibyl_hf.transforms.rows import Rows

STREAM_BUFFER = 2000


def _one_class_alone() -> ValueError:
    return ValueError(
        f"{STREAM_BUFFER} rows in a row of this stream hold one class alone, so they cannot be mixed across classes. "
        "Pass pool= with a sample of the whole split, or shuffle the stream."
    )


class Opening:
    """A stream's first rows. They are read once, and only as far as some question about them needs."""

    def __init__(self, rows: Iterable[Mapping[str, object]]) -> None:
        (self._start,) = tee(islice(rows, STREAM_BUFFER), 1)

    def cells(self, column: str) -> Iterator[object]:
        return (plain(row.get(column)) for row in copy(self._start))

    def row_classes(self, schema: Schema) -> Iterator[int]:
        """Each row's top class, or -1 where it has no label."""
        assert schema.classes is not None and schema.label_column is not None
        for row, cell in enumerate(self.cells(schema.label_column)):
            label = schema.classes.vector(cell, row)
            yield top_class(label) if label else UNLABELLED

    def evidence(self, schema: Schema) -> Evidence:
        return lambda column: zip(self.row_classes(schema), self.cells(column), strict=True)

    def check_several_classes(self, schema: Schema) -> None:
        """Refuse a stream that is sorted by class before it gives any row."""
        rows_of_class: Counter[int] = Counter()
        for of_class in self.row_classes(schema):
            if of_class != UNLABELLED:
                rows_of_class[of_class] += 1
            if len(rows_of_class) > 1:
                return
        if rows_of_class.total() == STREAM_BUFFER:
            raise _one_class_alone()


class StreamBuffer(Partners):
    """The latest rows of a stream."""

    def __init__(self, multi_label: bool) -> None:
        self._multi_label = multi_label
        self._rows: list[tuple[str, Vector | None, int]] = []
        self._admitted = 0
        self._slots_of_class: dict[int, list[int]] = {}
        self.members = {None: range(0)}

    def __len__(self) -> int:
        return len(self._rows)

    def text(self, index: int) -> str:
        return self._rows[index][0]

    def label(self, index: int) -> Vector | None:
        return self._rows[index][1]

    def remember(self, rows: Rows) -> None:
        for index, text in enumerate(rows.texts):
            label = None if rows.labels is None else rows.labels[index]
            if text and (label or rows.labels is None):
                self._add(text, label, top_class(label) if label else 0)
        self.members = {None: range(len(self))}
        self.members.update(self._slots_of_class.items())
        full = len(self) == STREAM_BUFFER
        classes = sum(map(bool, self._slots_of_class.values()))
        if full and rows.labels is not None and classes == 1 and not self._multi_label:
            raise _one_class_alone()

    def _add(self, text: str, label: Vector | None, top: int) -> None:
        slot = self._admitted % STREAM_BUFFER
        if slot < len(self):
            _, _, oldest_class = self._rows[slot]
            self._slots_of_class[oldest_class].pop(0)
        self._rows[slot : slot + 1] = [(text, label, top)]
        self._slots_of_class.setdefault(top, []).append(slot)
        self._admitted += 1
