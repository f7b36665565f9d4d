"""Write CSV and TSV files that we read back exactly, and in which a spreadsheet runs no formula."""

from __future__ import annotations

import csv
from collections.abc import Iterable, Iterator, Sequence
from io import StringIO
from typing import IO

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files import formulas
from sibyl_hf.data.files.delimited import DelimitedFile, Dialect, Role
from sibyl_hf.data.files.header import Header
from sibyl_hf.data.files.output import encoded
from sibyl_hf.data.files.table import Batch, as_text


def write_delimited(text: IO[str], names: list[str], batches: Iterable[Batch], separator: str) -> None:
    plain = csv.writer(text, delimiter=separator)
    fully_quoted = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    header = Header(0, formulas.escape_all(names))
    plain.writerow(header.names)
    for cells in _rows_as_cells(batches):
        joined = "".join(cells)
        looks_empty = not joined.strip()
        looks_like_several_rows = "\t" in joined and ("\n" in joined or "\r" in joined)
        if looks_empty or looks_like_several_rows or header.is_repeated_by(cells):
            fully_quoted.writerow(cells)  # The reader then takes it for one row, whatever it holds.
        else:
            plain.writerow(cells)


def write_delimited_with_columns(sheet: DelimitedFile, file: IO[bytes], names: list[str], new: Iterable[Batch]) -> None:
    """Copy a file record by record, with new cells at the end of each row."""
    with encoded(file, sheet.dialect.encoding) as text:
        for record in _extended_records(sheet, names, new):
            text.write(record)


def _extended_records(sheet: DelimitedFile, names: list[str], new: Iterable[Batch]) -> Iterator[str]:
    line = _Line(sheet.dialect)
    new_rows = _rows_as_cells(new)
    width = len(sheet.header.names)
    for role, raw, cells in sheet.records():
        if role is Role.ROW:
            added: Sequence[str] = next(new_rows)
        elif role is Role.HEADER:
            added = formulas.escape_all(names)
        elif role is Role.EMPTY and len(cells) == width:
            added = [""] * len(names)
        else:
            yield raw
            continue
        kept = raw.rstrip("\r\n")
        ending = raw[len(kept) :]
        if formulas.would_run(cells) or len(cells) != width:
            padded = formulas.escape_all(formulas.unescape_all(cells)) + [""] * width
            kept = line.spell(padded[:width])
        # The empty first cell gives the separator between the old cells and the new.
        yield kept + line.spell(["", *added]) + ending


def _rows_as_cells(batches: Iterable[Batch]) -> Iterator[tuple[str, ...]]:
    for batch in batches:
        yield from zip(*map(_as_cells, batch.values()), strict=True)


def _as_cells(values: list[object]) -> list[str]:
    cells = list(map(as_text, values))
    has_text = str in set(map(type, values))  # Only a text can look like a formula.
    return formulas.escape_all(cells) if has_text else cells


class _Line:
    """Spells cells in a file's dialect, without a line ending."""

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._buffer = StringIO()
        self._writer = csv.writer(self._buffer, delimiter=dialect.separator)

    def spell(self, cells: Sequence[str]) -> str:
        if self._dialect.quotes_are_text:
            if any(character in cell for cell in cells for character in "\t\r\n"):
                raise InputError("A new cell holds a tab or a line break, which this TSV file cannot. Write a .csv.")
            return "\t".join(cells)
        self._buffer.seek(0)
        self._buffer.truncate()
        self._writer.writerow(cells)
        return self._buffer.getvalue().removesuffix("\r\n")
