"""What every format gives: rows in batches, any number of times."""

from __future__ import annotations

import json
import pickle
import weakref
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from tempfile import TemporaryFile
from typing import Any, Generic, TypeVar

import pyarrow as pa

from sibyl_hf.data.chunks import in_chunks
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.input_file import InputFile

BATCH_ROWS = 2000
Batch = dict[str, list[Any]]
"""Some rows, as each column's name and its values."""
Item = TypeVar("Item")


class Table(ABC):
    """The rows of a file or a dataset."""

    schema: pa.Schema | None = None
    """The columns' types, where the format declares them."""

    file: InputFile | None = None
    """The file, where the rows are in one."""

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Every row, in order. A batch may leave out a column in which it has no value."""


class Shards(Table):
    """Several files that are one table between them."""

    def __init__(self, tables: Sequence[Table]) -> None:
        self.tables = tables

    def batches(self) -> Iterator[Batch]:
        for table in self.tables:
            yield from table.batches()


class Spool(Generic[Item]):
    """Keeps items on disk, so that they can be read many times in flat memory.

    Examples:
        >>> squares = Spool(number**2 for number in range(3))
        >>> list(squares), list(squares)
        ([0, 1, 4], [0, 1, 4])
    """

    def __init__(self, items: Iterable[Item]) -> None:
        self._file = TemporaryFile()  # noqa: SIM115 (it lives as long as the spool)
        weakref.finalize(self, self._file.close)
        self._starts = []
        for item in items:
            self._starts.append(self._file.tell())
            pickle.dump(item, self._file)

    def __iter__(self) -> Iterator[Item]:
        for start in self._starts:
            self._file.seek(start)  # Another reader may have moved the position.
            yield pickle.load(self._file)


def in_batches(rows: Iterable[Item]) -> Iterator[list[Item]]:
    return in_chunks(rows, BATCH_ROWS)


def row_count(batch: Batch) -> int:
    return len(next(iter(batch.values()), ()))


def rows_of(batches: Iterable[Batch]) -> Iterator[tuple[object, ...]]:
    for batch in batches:
        yield from zip(*batch.values(), strict=True)


def as_text(value: object) -> str:
    """A value as a cell of text spells it. Lists and objects become JSON, and a missing value is empty."""
    if isinstance(value, str):
        return value
    if value is None or value != value:  # Only NaN differs from itself.
        return ""
    if isinstance(value, bytes):
        raise InputError("A column holds binary data, which only a .parquet file can keep.")
    if isinstance(value, list | tuple | dict):
        return _encode_json(value)
    return str(value)


_encode_json = json.JSONEncoder(ensure_ascii=False, default=as_text).encode
