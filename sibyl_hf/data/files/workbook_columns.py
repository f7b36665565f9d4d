"""Add columns to one sheet of a workbook, and leave all else as it is.

Loading and saving through openpyxl would hold the whole workbook in memory, and would lose its charts, its pictures
and the saved results of its formulas. A workbook is a zip archive of XML parts, so this copies every other part, and
streams the one sheet through a filter that adds cells to its rows.
"""

from __future__ import annotations

import shutil
from collections.abc import Iterable, Iterator, Sequence
from io import TextIOWrapper
from typing import IO
from xml.sax import parse
from xml.sax.saxutils import XMLGenerator
from xml.sax.xmlreader import AttributesImpl
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from sibyl_hf.data.files.table import Batch, rows_of
from sibyl_hf.data.files.workbook import Sheet
from sibyl_hf.data.files.workbook_writer import cell_value

NewCells = Iterator[Sequence[object]]
"""For each row of the sheet from its first, the values to add."""


def write_workbook_with_columns(sheet: Sheet, file: IO[bytes], names: list[str], new: Iterable[Batch]) -> None:
    sheet_part = sheet.part_name()
    widths = list(map(len, sheet.rows()))
    columns = range(max(widths) + 1, max(widths) + 1 + len(names))
    with sheet.file.open_bytes() as raw, ZipFile(raw) as original, ZipFile(file, "w", ZIP_DEFLATED) as copy:
        for part in original.infolist():
            # The size is not known ahead, and some programs refuse the 64-bit form where it is not needed.
            may_be_large = part.file_size > ZIP64_LIMIT // 10
            with original.open(part) as old, copy.open(part.filename, "w", force_zip64=may_be_large) as written:
                if part.filename == sheet_part:
                    with TextIOWrapper(written, "utf-8", newline="") as text:
                        parse(old, _CellAdder(text, columns, _new_cells(sheet, names, new), len(widths)))
                else:
                    shutil.copyfileobj(old, written)


def _new_cells(sheet: Sheet, names: list[str], new: Iterable[Batch]) -> NewCells:
    new_rows = rows_of(new)
    for at, values in enumerate(sheet.rows()):
        if at < sheet.header.row:
            yield ()
        elif at == sheet.header.row or sheet.is_header(values):
            yield names
        else:
            yield next(new_rows) if sheet.is_data(values) else ()


class _CellAdder(XMLGenerator):
    """Copies a sheet's XML, in which `<row r="2">` holds cells such as `<c r="B2"><v>0.5</v></c>`, in column order."""

    def __init__(self, out: TextIOWrapper, columns: range, new_cells: NewCells, row_count: int) -> None:
        super().__init__(out, "utf-8", short_empty_elements=True)
        self._columns = columns
        self._row_count = row_count
        self._new_cells = enumerate(new_cells, 1)
        self._prefix = ""
        self._row = 0
        self._column = 0
        self._pending: Sequence[object] = ()
        self._row_gets_cells = False
        self._in_replaced_cell = False

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        if self._in_replaced_cell:
            return
        attributes = dict(attrs.items())
        tag = name.rpartition(":")[2]
        if tag == "worksheet":
            self._prefix = name.removesuffix(tag)
        elif name == f"{self._prefix}dimension":
            attributes["ref"] = f"A1:{get_column_letter(self._columns[-1])}{self._row_count}"
        elif name == f"{self._prefix}row":
            self._start_row(int(attributes.get("r", self._row + 1)))
            attributes.pop("spans", None)  # An optional hint of the row's width, which no longer holds.
        elif name == f"{self._prefix}c":
            self._column = coordinate_to_tuple(attributes["r"])[1] if "r" in attributes else self._column + 1
            if self._column >= self._columns.start:
                self._write_pending()
            # The new columns have no values, but they may have empty cells that carry a style.
            if self._row_gets_cells and self._column in self._columns:
                self._in_replaced_cell = True
                return
        super().startElement(name, AttributesImpl(attributes))

    def endElement(self, name: str) -> None:
        if self._in_replaced_cell:
            self._in_replaced_cell = name != f"{self._prefix}c"
            return
        if name == f"{self._prefix}row":
            self._write_pending()
        super().endElement(name)

    def characters(self, content: str) -> None:
        if self._in_replaced_cell:
            return
        first, *rest = content.split("\r")
        super().characters(first)
        for piece in rest:
            self.ignorableWhitespace("&#13;")  # Written as it is. A bare carriage return would be read as "\n".
            super().characters(piece)

    def _start_row(self, number: int) -> None:
        self._row = number
        self._column = 0
        # The XML leaves empty rows out.
        self._pending = next((values for at, values in self._new_cells if at == number), ())
        self._row_gets_cells = bool(self._pending)

    def _write_pending(self) -> None:
        for column, value in zip(self._columns, map(cell_value, self._pending), strict=False):
            if value is not None:
                self._write_cell(f"{get_column_letter(column)}{self._row}", value)
        self._pending = ()

    def _write_cell(self, place: str, value: object) -> None:
        elements: dict[str, dict[str, str]]
        if isinstance(value, bool):
            elements = {"c": {"r": place, "t": "b"}, "v": {}}
            value = int(value)
        elif isinstance(value, int | float):
            elements = {"c": {"r": place}, "v": {}}
        else:
            elements = {"c": {"r": place, "t": "inlineStr"}, "is": {}, "t": {"xml:space": "preserve"}}
        for tag, attributes in elements.items():
            super().startElement(self._prefix + tag, AttributesImpl(attributes))
        super().characters(str(value))
        for tag in reversed(elements):
            super().endElement(self._prefix + tag)
