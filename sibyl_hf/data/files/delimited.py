"""Read CSV and TSV files as people and spreadsheets save them. Every cell stays text."""

from __future__ import annotations

import csv
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice, tee

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files import formulas
from sibyl_hf.data.files.formats import Format
from sibyl_hf.data.files.header import (
    HEADER_WITHIN,
    Header,
    MissingColumnError,
    check_header,
    find_header,
    first_mention,
    likeliest_header,
)
from sibyl_hf.data.files.input_file import InputFile
from sibyl_hf.data.files.table import Batch, Table, in_batches

MAX_CELL = 10_000_000
"""Characters. The csv module's own limit of 131,072 is below the length of real documents."""
SEPARATORS = ",;\t|"


@dataclass(frozen=True)
class Dialect:
    """How a delimited file is spelled."""

    separator: str = ","
    encoding: str = "utf-8"
    space_after_separator: bool = False
    quotes_are_text: bool = False
    """Many TSV files quote nothing, and so may hold a row such as `"Jaws" is great`."""


class Role(Enum):
    """What a record of a sheet is."""

    TITLE = auto()
    HEADER = auto()
    EMPTY = auto()
    ROW = auto()


Record = tuple[Role, str, list[str]]
"""One record's role, its text as it stands in the file, and its cells. A quoted line break does not end a record."""


class DelimitedFile(Table):
    file: InputFile

    def __init__(self, file: InputFile) -> None:
        self.file = file
        # A header that starts on the last line allowed may run on over further lines.
        lines = file.first_lines(2 * HEADER_WITHIN)
        separator, self.header = _separator_and_header(lines, file)
        names = next(csv.reader(lines[self.header.row :], delimiter=separator))
        spaced = any(name.startswith(" ") for name in names[1:])
        self.dialect = Dialect(separator, file.encoding, space_after_separator=spaced)
        self._header_is_quoted = _is_fully_quoted(lines[self.header.row], names, separator)
        if separator == "\t" and not self._has_valid_quoting():
            self.dialect = replace(self.dialect, quotes_are_text=True)

    def _parse(self, lines: Iterable[str]) -> csv.Reader:  # type: ignore[name-defined]
        return csv.reader(
            lines,
            delimiter=self.dialect.separator,
            quoting=csv.QUOTE_NONE if self.dialect.quotes_are_text else csv.QUOTE_MINIMAL,
            skipinitialspace=self.dialect.space_after_separator,
            strict=True,
        )

    def _has_valid_quoting(self) -> bool:
        with self.file.open_text() as text:
            try:
                for _ in self._parse(islice(text, self.header.row, None)):
                    pass
            except csv.Error:
                return False
        return True

    def records(self) -> Iterator[Record]:
        """The whole file, record by record."""
        with self.file.open_text() as text:
            for line in islice(text, self.header.row):
                yield Role.TITLE, line, []
            to_parse, to_keep = tee(text)
            reader = self._parse(to_parse)
            lines_done = 0
            try:
                for cells in reader:
                    line_count = reader.line_num - lines_done
                    raw = next(to_keep) if line_count == 1 else "".join(islice(to_keep, line_count))
                    yield self._role(raw, cells, line_count) if lines_done else Role.HEADER, raw, cells
                    lines_done += line_count
            except csv.Error as error:
                raise InputError(
                    f"{self.file.name}, line {self.header.row + lines_done + 1}: {error}. A cell that holds "
                    f"{self.dialect.separator!r}, a quote or a line break must be in double quotes."
                ) from None

    def _role(self, raw: str, cells: list[str], line_count: int) -> Role:
        if not "".join(cells).strip():
            return Role.ROW if self._is_marked_as_row(raw, cells) else Role.EMPTY
        if self.header.is_repeated_by(cells):
            return Role.ROW if self._is_marked_as_row(raw, cells) else Role.HEADER
        if len(cells) != len(self.header.names):
            self._check_width(cells)
        if line_count > 1 and self._may_be_several_rows(raw) and not self._is_marked_as_row(raw, cells):
            raise csv.Error("a quote seems to run on over several rows")
        return Role.ROW

    def _is_marked_as_row(self, raw: str, cells: list[str]) -> bool:
        """Our writer quotes every cell of a row that might be taken for something else, and never of the header."""
        return not self._header_is_quoted and _is_fully_quoted(raw, cells, self.dialect.separator)

    def _check_width(self, cells: list[str]) -> None:
        """Only empty cells at the end may be missing or extra. Otherwise a value would land in the wrong column."""
        if len(cells) < self.header.named_width or any(cells[len(self.header.names) :]):
            raise csv.Error(f"it has {len(cells)} cells, but the header has {self.header.named_width}")

    def _may_be_several_rows(self, raw: str) -> bool:
        """In a TSV file that quotes nothing, `"Great` on one row and `5"` on a later one look like one quoted cell."""
        tabs_a_row = len(self.header.names) - 1
        if self.dialect.separator != "\t" or tabs_a_row == 0:
            return False
        return all(line.count("\t") == tabs_a_row for line in raw.splitlines() if line)

    def batches(self) -> Iterator[Batch]:
        rows = (cells for role, _, cells in self.records() if role is Role.ROW)
        for chunk in in_batches(rows):
            batch = self.header.batch(chunk, empty="")
            yield {name: formulas.unescape_all(cells) for name, cells in batch.items()}


def _is_fully_quoted(raw: str, cells: list[str], separator: str) -> bool:
    quoted = ('"' + cell.replace('"', '""') + '"' for cell in cells)
    return bool(cells) and raw.rstrip("\r\n") == separator.join(quoted)


def first_rows(lines: Sequence[str], separator: str) -> list[list[str]]:
    """For each of the first lines, the cells of a record that starts there. A title's stray quote spoils no other."""
    csv.field_size_limit(MAX_CELL)
    return [_first_record(lines[start:], separator) for start in range(min(len(lines), HEADER_WITHIN))]


def _first_record(lines: Sequence[str], separator: str) -> list[str]:
    try:
        return formulas.unescape_all(next(csv.reader(lines, delimiter=separator, skipinitialspace=True)))
    except csv.Error:
        return []  # A cell over the limit is no header. Reading the rows will name its line.


def _evenness(rows: list[list[str]]) -> int:
    """How many rows agree on a width. Under the true separator, most do."""
    widths = Counter(len(cells) for cells in rows if len(cells) > 1)
    return max(widths.values(), default=0)


def _separator_and_header(lines: Sequence[str], file: InputFile) -> tuple[str, Header]:
    """The separator under which the text column is named soonest, and then in the widest header."""
    if not any(line.strip() for line in lines):
        raise InputError(f"{file.name} is empty.")
    # Under a header of one column, every separator fits, and the first is taken.
    likeliest = "\t" if file.format in (Format.TSV, Format.TXT) else ","
    rows_by_separator = {separator: first_rows(lines, separator) for separator in likeliest + SEPARATORS}
    headers = {
        separator: header
        for separator, rows in rows_by_separator.items()
        if (header := find_header(rows, file.options))
    }
    if not headers:
        evenest = max(rows_by_separator.values(), key=_evenness)
        raise MissingColumnError(file.name, file.options, likeliest_header(evenest))

    def soonest_then_widest(separator: str) -> tuple[int | None, int]:
        return first_mention(rows_by_separator[separator], file.options), -len(headers[separator].names)

    best = min(headers, key=soonest_then_widest)
    check_header(headers[best], rows_by_separator[best], file.options, file.name)
    return best, headers[best]
