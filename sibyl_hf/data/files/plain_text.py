"""Read and write plain text, a row a line, and tell it from a table that was saved as `.txt`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import IO

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.delimited import SEPARATORS, DelimitedFile, first_rows
from sibyl_hf.data.files.header import HEADER_WITHIN, filled, find_header
from sibyl_hf.data.files.input_file import InputFile
from sibyl_hf.data.files.table import Batch, Table, in_batches, rows_of


class PlainLines(Table):
    file: InputFile

    def __init__(self, file: InputFile) -> None:
        self.file = file

    def batches(self) -> Iterator[Batch]:
        column = self.file.options.wanted_text_columns[0]
        with self.file.open_text() as text:
            for lines in in_batches(line.rstrip("\r\n") for line in text if line.strip()):
                yield {column: lines}


def open_text_file(file: InputFile) -> Table:
    """A table, as Excel's "Text (tab delimited)" is, or else lines of text."""
    lines = [line for line in file.first_lines(HEADER_WITHIN) if line.strip()]
    if any(_is_table(lines, separator, file) for separator in SEPARATORS):
        return DelimitedFile(file)
    return PlainLines(file)


def _is_table(lines: list[str], separator: str, file: InputFile) -> bool:
    rows = first_rows(lines, separator)
    header = find_header(rows, file.options)
    # Prose has commas, so only tabs show a table by themselves. A pipe has no extension to say that it is prose.
    separator_is_telling = separator == "\t" or file.format is None
    if header is None:
        widths = {len(cells) for cells in rows}
        is_even = len(rows) > 1 and len(widths) == 1 and filled(rows[0]) > 1
        return is_even and separator_is_telling  # `DelimitedFile` then asks which column holds the text.
    if filled(header.names) == 1:
        return header.row == 0
    return separator_is_telling or file.options.find_label_column(header.names) is not None


def write_lines(text: IO[str], batches: Iterable[Batch]) -> None:
    for (line,) in rows_of(batches):
        if isinstance(line, str) and ("\n" in line or "\r" in line):
            raise InputError("A text holds a line break, which a .txt file cannot keep. Use .csv or .jsonl.")
        text.write(f"{line or ''}\n")
