"""One split of a user's data, checked and ready to be read in batches."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import pyarrow as pa

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.arrow_tables import (
    declared_classes,
    infer_types,
    kinds_of,
    simple_type,
    to_arrow,
    with_class_label,
)
from sibyl_hf.data.files.class_note import read_class_note
from sibyl_hf.data.files.header import MissingColumnError
from sibyl_hf.data.files.label_cells import LabelCells, Repeated
from sibyl_hf.data.files.options import ReadOptions, name_key
from sibyl_hf.data.files.table import Batch, Table, row_count, rows_of
from sibyl_hf.data.labels import Classes, ClassSpec, agreed_classes

if TYPE_CHECKING:
    from datasets import Dataset


class Source:
    """One split, which can be read any number of times in flat memory. Opening it checks every row.

    Attributes:
        name: The file, folder or Hub name, for messages.
        rows: The number of rows, without a title, empty rows or a repeated header.
        columns: Every column's name, in order.
        text_columns: The text columns, as the file spells them.
        label_column: The label column as the file spells it, or None.
    """

    def __init__(self, name: str, table: Table, options: ReadOptions, spellings: dict[str, str] | None = None) -> None:
        self.name = name
        self.table = table
        self.rows = 0
        self._options = options
        self._labels = LabelCells({} if spellings is None else spellings)
        self._kinds = self._scan()
        self.columns = list(self._kinds)
        self.text_columns = options.find_text_columns(self.columns)
        self.label_column = options.find_label_column(self.columns)
        self._check_columns()

    def _scan(self) -> dict[str, set[type]]:
        """Count and check the rows. Returns the columns, each with the types of its values."""
        kinds: dict[str, set[type]] = {name: set() for name in (self.table.schema.names if self.table.schema else ())}
        for batch in self.table.batches():
            for name, values in batch.items():
                kinds.setdefault(name, set()).update(kinds_of(values))
            for column in self._options.find_text_columns(batch):
                self._check_values(batch, column, (str,), "a string")
            label_column = self._options.find_label_column(batch)
            if label_column:
                self._check_values(batch, label_column, (str, bool, int, float, list), "a class or a list")
                self._labels.see(batch[label_column], self.rows)
            self.rows += row_count(batch)
            if self._options.max_rows is not None and self.rows > self._options.max_rows:
                raise InputError(f"{self.name} is over the limit of {self._options.max_rows:,} rows.")
        if not self.rows:
            raise InputError(f"{self.name} has no rows.")
        self._labels.settle()
        return kinds

    def _check_values(self, batch: Batch, column: str, kinds: tuple[type, ...], expected: str) -> None:
        allowed = {*kinds, type(None)}
        if set(map(type, batch[column])) <= allowed:
            return
        for row, value in enumerate(batch[column], self.rows + 1):
            if type(value) not in allowed:
                raise InputError(f"{self.name}, row {row}: {column} is {value!r:.60}, which is not {expected}.")

    def _check_columns(self) -> None:
        if not self.text_columns:
            raise MissingColumnError(self.name, self._options, self.columns)
        if self.label_column is None and self._options.label_column not in ("label", ""):
            self.require_labels()
        for column in self._text_and_label_columns:
            alike = [name for name in self.columns if name_key(name) == name_key(column)]
            if len(alike) > 1:
                raise InputError(f"{self.name} has several columns like {column!r}: {alike}. Rename one.")

    def require_labels(self) -> str:
        """The label column, or an error that says how to name it."""
        if self.label_column is None:
            wanted = self._options.label_column or "label"
            raise InputError(
                f"{self.name} has no column {wanted!r}. Its columns are {self.columns}. Pass ",
                Option("label_column"),
                ".",
            )
        return self.label_column

    @property
    def _text_and_label_columns(self) -> list[str]:
        return [*self.text_columns, self.label_column] if self.label_column else list(self.text_columns)

    @property
    def plain_columns(self) -> list[str]:
        """The columns that hold only text, whole numbers or booleans."""
        return [name for name, kinds in self._kinds.items() if kinds and kinds <= {str, int, bool}]

    @cached_property
    def _note(self) -> Classes | None:
        file = self.table.file
        if file is None or file.is_piped or self.label_column is None:
            return None
        return read_class_note(Path(file.name), self.label_column)

    @property
    def _has_noted_indices(self) -> bool:
        """Whether we wrote this file from a `ClassLabel` column, which `dataset` then restores."""
        return self._note is not None and self._note.indexed

    @property
    def noted_classes(self) -> Classes | None:
        """The classes of labels that we wrote as vectors. Pass them on as `classes`, unless the user gives others."""
        return None if self._has_noted_indices else self._note

    def checked_classes(self, given: ClassSpec) -> Classes | None:
        """The classes to read these labels by. The user may rename the noted ones, but not reorder them."""
        stated = Classes.given(given) if given else None
        return agreed_classes(stated, self.noted_classes)

    def classes_to_note(self, keeps_types: bool) -> Classes | None:
        """The classes that a copy of these rows would lose. A format that keeps types keeps a `ClassLabel`."""
        if self._note or keeps_types or not (self.table.schema and self.label_column):
            return self._note
        return declared_classes(self.table.schema, self.label_column)

    def batches(self, columns: Sequence[str] | None = None, tidy_labels: bool = False) -> Iterator[Batch]:
        """Every row, in order.

        Args:
            columns: The columns to give. The default is all of them.
            tidy_labels: Give each label in one spelling, and an empty one as None, in place of what the file says.
        """
        for found in self.table.batches():
            batch = {name: found.get(name) or [None] * row_count(found) for name in columns or self.columns}
            if tidy_labels and self.label_column and self.label_column in batch:
                batch[self.label_column] = self._tidy(batch[self.label_column])
            yield batch

    def distinct_labels(self) -> Iterator[Repeated]:
        """The tidied labels with their counts. A label may come more than once, and a list does on each of its rows."""
        counted = self._labels.counted()
        if sum(entry.rows for entry in counted) == self.rows:
            labels = self._tidy([entry.label for entry in counted])
            yield from (entry._replace(label=label) for entry, label in zip(counted, labels, strict=True))
        else:
            rows = rows_of(self.batches([self.require_labels()], tidy_labels=True))
            yield from (Repeated(label, row, 1) for row, (label,) in enumerate(rows))

    def _tidy(self, labels: list[object]) -> list[object]:
        labels = self._labels.tidy(labels)
        if self._has_noted_indices:
            return [json.loads(label) if isinstance(label, str) else label for label in labels]
        return labels

    @cached_property
    def arrow_schema(self) -> pa.Schema:
        """The columns' types. Where the source is a dataset, its metadata holds the class names."""
        return self.table.schema or self._inferred_schema(self.columns)

    def dataset(
        self, columns: Sequence[str] | None = None, keep: Callable[[range], Sequence[int]] | None = None
    ) -> Dataset:
        """The rows in memory, under the file's own column names, with tidied labels.

        Args:
            columns: The columns to give. The default is the text columns and the label column.
            keep: Given each batch's row numbers in turn, returns the places in it to keep. The default is all rows.
        """
        from datasets import Dataset

        names = list(columns or self._text_and_label_columns)
        declared = self.table.schema
        if declared:
            schema = pa.schema([declared.field(name) for name in names], declared.metadata)
        else:
            schema = self._inferred_schema(names)
        if self._note and self._has_noted_indices and self.label_column in names:
            schema = with_class_label(schema, self.label_column, self._note)
        tables = []
        rows = range(0)
        for batch in self.batches(names, tidy_labels=True):
            table = to_arrow(batch, schema)
            rows = range(rows.stop, rows.stop + len(table))
            tables.append(table if keep is None else table.take(pa.array(keep(rows), pa.int64())))
        return Dataset(pa.concat_tables(tables))

    def _inferred_schema(self, names: list[str]) -> pa.Schema:
        """A column of several kinds of value, such as numbers and "n/a", is text."""
        types = {name: simple_type(self._kinds[name]) for name in names}
        others = [name for name, kind in types.items() if kind is None]
        if others:  # Lists, objects and dates cost a pass over the file.
            types |= infer_types(self.batches(others))
        return pa.schema(types)
