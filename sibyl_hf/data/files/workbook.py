"""Read one sheet of an Excel workbook (`.xlsx`). Cells keep their types, but for the text columns."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from xml.etree.ElementTree import ParseError
from zipfile import ZipFile

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.header import HEADER_WITHIN, MissingColumnError, check_header, find_header, likeliest_header
from sibyl_hf.data.files.input_file import InputFile
from sibyl_hf.data.files.table import Batch, Spool, Table, as_text, in_batches

Values = list[object]


class Sheet(Table):
    file: InputFile

    def __init__(self, file: InputFile, title: str) -> None:
        self.file = file
        self.title = title
        top = _first_rows(self._grid())
        header = find_header(top, file.options)
        if header is None:
            raise MissingColumnError(file.name, file.options, likeliest_header(top))
        check_header(header, top, file.options, file.name)
        self.header = header

    def _grid(self) -> Iterator[Values]:
        return _grid(self.file, self.title)

    @cached_property
    def _chunks(self) -> Spool[list[Values]]:
        """Parsing a sheet is slow, so it is done once."""
        return Spool(in_batches(self._grid()))

    def rows(self) -> Iterator[Values]:
        """Every row from the sheet's first, with the title, the header and the empty rows."""
        for chunk in self._chunks:
            yield from chunk

    def is_header(self, values: Values) -> bool:
        return self.header.is_repeated_by([value if isinstance(value, str) else "" for value in values])

    def is_data(self, values: Values) -> bool:
        """Whether a row under the header is one of the table's rows."""
        return any(as_text(value).strip() for value in values) and not self.is_header(values)

    def batches(self) -> Iterator[Batch]:
        text_columns = self.file.options.find_text_columns(self.header.names)
        under_header = islice(self.rows(), self.header.row + 1, None)
        for chunk in in_batches(filter(self.is_data, under_header)):
            batch = self.header.batch(chunk, empty=None)
            # A spreadsheet makes a number of a comment such as "2048".
            yield batch | {name: list(map(as_text, batch[name])) for name in text_columns}

    def part_name(self) -> str:
        """The name of this sheet's XML inside the workbook, which is a zip archive."""
        with _opened(self.file, saved_results=False) as workbook:
            return str(workbook[self.title]._worksheet_path)


def sheets_with_text(file: InputFile) -> list[str]:
    """The titles of the sheets that could be meant: the one that was named, or those that have the text column."""
    with file.open_bytes() as raw, ZipFile(raw) as archive:
        file.check_size(sum(part.file_size for part in archive.infolist()))
    with _opened(file, saved_results=True) as workbook:
        titles = [sheet.title for sheet in workbook.worksheets]
        if file.options.sheet is not None:
            if file.options.sheet not in titles:
                raise InputError(f"{file.name} has no sheet {file.options.sheet!r}. Its sheets are {titles}.")
            return [file.options.sheet]
        visible = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        tops = {sheet.title: _first_rows(sheet.iter_rows(values_only=True)) for sheet in visible}
    found = [title for title, top in tops.items() if find_header(top, file.options)]
    if not found:
        raise MissingColumnError(file.name, file.options, likeliest_header(map(likeliest_header, tops.values())))
    return found


def _first_rows(rows: Iterator[Values]) -> list[list[str]]:
    return [list(map(as_text, values)) for values in islice(rows, HEADER_WITHIN)]


@contextmanager
def _opened(file: InputFile, saved_results: bool) -> Iterator[openpyxl.Workbook]:
    """With `saved_results`, a formula's cell holds its last result in place of the formula."""
    with file.open_bytes() as raw:
        try:
            with warnings.catch_warnings():
                # openpyxl warns of features that it would lose on saving, but we never save through it.
                warnings.simplefilter("ignore")
                workbook = openpyxl.load_workbook(raw, read_only=True, data_only=saved_results, keep_links=False)
        except (KeyError, ValueError, ParseError) as error:
            raise InputError(f"{file.name} is not an Excel workbook: {error}") from None
        for sheet in workbook.worksheets:
            sheet.reset_dimensions()  # Some programs state a wrong size, which would cut rows off.
        try:
            yield workbook
        except ParseError as error:
            raise InputError(f"{file.name} is damaged: {error}") from None
        finally:
            workbook.close()


def _cells(file: InputFile, title: str, saved_results: bool) -> Iterator[tuple[ReadOnlyCell, ...]]:
    with _opened(file, saved_results) as workbook:
        yield from workbook[title].iter_rows()


def _grid(file: InputFile, title: str) -> Iterator[Values]:
    """Each row's values, up to its last filled cell."""
    # This second reading starts only if the sheet has a formula.
    results = enumerate(_cells(file, title, saved_results=True))
    for number, cells in enumerate(_cells(file, title, saved_results=False)):
        if any(cell.data_type == "f" for cell in cells):
            saved = next(row for at, row in results if at == number)
            values = [_result(cell, result) for cell, result in zip(cells, saved, strict=True)]
        else:
            values = [cell.value for cell in cells]
        while values and values[-1] is None:
            values.pop()
        # Excel spells control characters like "_x000D_".
        yield [unescape(value) if isinstance(value, str) else value for value in values]


def _result(cell: ReadOnlyCell, saved: ReadOnlyCell) -> object:
    """A formula's saved result. One that was never run is a text such as "=)", which pandas writes as a formula."""
    if cell.data_type != "f" or saved.value is not None:
        return saved.value
    gave_empty_text = saved.data_type == "str"
    return "" if gave_empty_text else getattr(cell.value, "text", cell.value)
