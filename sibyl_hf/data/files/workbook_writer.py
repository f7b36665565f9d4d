"""Write a new Excel workbook, in which every text is a text and never a formula."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from itertools import chain
from typing import IO

import openpyxl
from openpyxl.cell import WriteOnlyCell

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.table import Batch, as_text, rows_of

# Excel's limits.
_MAX_ROWS = 1_048_576
_MAX_CHARACTERS = 32_767
_MAX_EXACT_INTEGER = 10**15

_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""What XML cannot hold, and an underscore that could be read as the start of an escape."""


def write_workbook(file: IO[bytes], names: list[str], batches: Iterable[Batch]) -> None:
    workbook = openpyxl.Workbook(write_only=True)
    sheet = workbook.create_sheet()

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, value)
        text.data_type = "s"  # openpyxl would take "=1+1" for a formula, and "#N/A" for an error.
        return text

    try:
        for number, values in enumerate(chain([tuple(names)], rows_of(batches)), 1):
            if number > _MAX_ROWS:
                raise InputError(f"A sheet holds at most {_MAX_ROWS:,} rows. Use .csv or .parquet.")
            sheet.append([cell(cell_value(value)) for value in values])
    finally:
        workbook.save(file)  # This also removes openpyxl's temporary file.


def cell_value(value: object) -> object:
    """A value as Excel can hold it. What it has no type for becomes text."""
    if value is None or _has_excel_type(value):
        return value
    text = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found.group()):04X}_", as_text(value))
    if len(text) > _MAX_CHARACTERS:
        raise InputError(f"A cell of a sheet holds at most {_MAX_CHARACTERS:,} characters. Use .csv or .parquet.")
    return text or None


def _has_excel_type(value: object) -> bool:
    if isinstance(value, int):
        return abs(value) < _MAX_EXACT_INTEGER
    if isinstance(value, float):
        return math.isfinite(value)
    if isinstance(value, datetime | time):
        return value.tzinfo is None
    return isinstance(value, date | timedelta)
