"""Partners for a stream, which has no split to draw from."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from typing import Any

from sibyl_hf.data.label_values import is_missing, plain, whole_number
from sibyl_hf.data.labels import Vector, top_class
from sibyl_hf.data.pool import Partners
from sibyl_hf.transforms.rows import Rows

STREAM_BUFFER = 2000


def _one_class_alone() -> ValueError:
    return ValueError(
        f"{STREAM_BUFFER} rows in a row of this stream hold one class alone, so they cannot be mixed across classes. "
        "Pass pool= with a sample of the whole split, or shuffle the stream."
    )


def check_opening(labels: Iterable[Vector | None]) -> None:
    """Refuse a stream that is sorted by class before it gives any row. This reads only up to a second class."""
    seen = set()
    rows = 0
    for label in islice(labels, STREAM_BUFFER):
        if label:
            rows += 1
            seen.add(top_class(label))
        if len(seen) > 1:
            return
    if rows == STREAM_BUFFER:
        raise _one_class_alone()


def are_indices(numbers: set[int], class_count: int) -> bool:
    """No other numbering has both the first index and the last."""
    return {0, class_count - 1} <= numbers


def opening_numbers(labels: Iterable[object], class_count: int) -> set[int]:
    """The whole numbers among a stream's first labels, up to where they are plainly indices or names."""
    numbers: set[int] = set()
    for label in map(plain, islice(labels, STREAM_BUFFER)):
        number = whole_number(label)
        if number is not None:
            numbers.add(number)
        elif not is_missing(label):
            break
        if are_indices(numbers, class_count):
            break
    return numbers


class StreamBuffer(Partners):
    """The latest rows of a stream."""

    def __init__(self, multi_label: bool) -> None:
        self._multi_label = multi_label
        self._rows: list[tuple[str, Vector | None, int]] = []
        self._admitted = 0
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
        self.members[None] = range(len(self))
        full = len(self) == STREAM_BUFFER
        classes = sum(bool(members) for of_class, members in self.members.items() if of_class is not None)
        if full and rows.labels is not None and classes == 1 and not self._multi_label:
            raise _one_class_alone()

    def _add(self, text: str, label: Vector | None, top: int) -> None:
        slot = self._admitted % STREAM_BUFFER
        members: dict[Any, Any] = self.members
        if slot < len(self):
            members[self._rows[slot][2]].pop(0)
        self._rows[slot : slot + 1] = [(text, label, top)]
        members.setdefault(top, []).append(slot)
        self._admitted += 1
