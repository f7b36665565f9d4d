"""Partners for a stream, which has no split to draw from."""

from __future__ import annotations

from typing import Any

from sibyl_hf.data.labels import Vector, top_class
from sibyl_hf.data.pool import Partners
from sibyl_hf.transforms.rows import Rows

STREAM_BUFFER = 2000


class StreamBuffer(Partners):
    """The latest rows of a stream."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, Vector | None, int]] = []
        self._admitted = 0
        self.members = {None: range(0)}

    def __len__(self) -> int:
        return len(self._rows)

    def text(self, index: int) -> Any:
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
        if full and rows.labels is not None and sum(map(bool, self.members.values())) == 2:
            raise ValueError(
                f"The last {STREAM_BUFFER} rows of this stream hold one class alone, so they cannot be mixed "
                "across classes. Pass pool= with a sample of the whole split, or shuffle the stream."
            )

    def _add(self, text: str, label: Vector | None, top: int) -> None:
        slot = self._admitted % STREAM_BUFFER
        members: dict[Any, Any] = self.members
        if slot < len(self):
            members[self._rows[slot][2]].pop(0)
        self._rows[slot : slot + 1] = [(text, label, top)]
        members.setdefault(top, []).append(slot)
        self._admitted += 1
