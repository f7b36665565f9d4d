"""Find the header of a sheet, and name the cells under it. Delimited files and workbooks share this."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile, zip_longest

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.options import ReadOptions, name_key
from sibyl_hf.data.files.table import Batch

HEADER_WITHIN = 30
"""The header is looked for in this many rows. Titles and notes above it take far fewer."""
Cells = Sequence[str]


@dataclass(frozen=True)
class Header:
    """The row that names a sheet's columns. The rows above it are a title."""

    row: int
    """Counted from 0."""
    names: list[str]
    """Empty for a column that has no name."""

    @cached_property
    def _keys(self) -> list[str]:
        return _without_empty_end([name_key(name) for name in self.names])

    @property
    def named_width(self) -> int:
        """The number of columns up to the last one that has a name."""
        return len(self._keys)

    def is_repeated_by(self, cells: Cells) -> bool:
        """Whether a row is the header again, as where two files were joined."""
        keys = self._keys
        # Under a single column, the word "text" may as well be a text.
        if len(keys) < 2 or len(cells) < len(keys) or name_key(cells[len(keys) - 1]) != keys[-1]:
            return False
        # A file that was joined on brings its BOM along.
        return _without_empty_end([name_key(cell.lstrip("\ufeff").strip('"')) for cell in cells]) == keys

    def batch(self, rows: Sequence[Sequence[object]], empty: str | None) -> Batch:
        """Rows as named columns. A column without a name of its own is named by its place, as in `column 3`."""
        batch: Batch = {}
        columns = zip_longest(self.names, zip_longest(*rows, fillvalue=empty))
        for place, (name, cells) in enumerate(columns, 1):
            values = list(cells or [empty] * len(rows))
            if name:
                batch[f"{name} (column {place})" if name in batch else name] = values
            elif any(value != empty for value in values):
                batch[f"column {place}"] = values
        return batch


def first_mention(rows: Sequence[Cells], options: ReadOptions) -> int | None:
    """The first row that names the text columns."""
    return next((at for at, cells in enumerate(rows) if options.find_text_columns(cells)), None)


def find_header(rows: Sequence[Cells], options: ReadOptions) -> Header | None:
    """The header among a sheet's first rows: the one that names the text columns."""
    at = first_mention(rows, options)
    if at is None:
        return None
    below = next((later for later in range(at + 1, len(rows)) if filled(rows[later])), None)
    if below is not None and _is_title_of(rows[at], rows[below], options):
        at = below
    return Header(at, [name.strip() for name in rows[at]])


def _is_title_of(upper: Cells, lower: Cells, options: ReadOptions) -> bool:
    """A title may itself be the column's name, such as "Text", alone above a fuller header."""
    return filled(upper) == 1 and filled(lower) > 1 and bool(options.find_text_columns(lower))


def check_header(header: Header, rows: Sequence[Cells], options: ReadOptions, file_name: str) -> None:
    """Refuse a header that leaves a doubt about which column is meant."""
    text_columns = options.find_text_columns(header.names)
    label_column = options.find_label_column(header.names)
    for name in filter(None, [*text_columns, label_column]):
        if header.names.count(name) > 1:
            raise InputError(f"{file_name} has two columns named {name!r}. Rename one.")
    # In the rows "id,kind,body" and "2,text,hi", the word "text" is a value.
    right_above = takewhile(filled, reversed(rows[: header.row]))
    as_wide = max(filled(header.names), 2)
    if label_column is None and any(filled(cells) >= as_wide for cells in right_above):
        raise InputError(
            f"{file_name}: line {header.row + 1} says {text_columns[0]!r}, but a line above it looks like the header. "
            "Put an empty line under the title, or pass ",
            Option("text_column"),
            ".",
        )


class MissingColumnError(InputError):
    """A source lacks the text column. `columns` lists the ones that it seems to have, for a user to choose from."""

    def __init__(self, file_name: str, options: ReadOptions, columns: Iterable[str]) -> None:
        self.columns = [name.strip() for name in columns if name.strip()]
        keys = {name_key(name) for name in self.columns}
        wanted = options.wanted_text_columns
        missing = next((name for name in wanted if name_key(name) not in keys), wanted[0])
        super().__init__(
            f"{file_name} has no column {missing!r}. Its columns are {self.columns!r:.300}. Pass ",
            Option("text_column"),
            ".",
        )


def likeliest_header(rows: Iterable[Cells]) -> Cells:
    """Where no row names the text column, the first of the fullest rows is probably the header."""
    return max(rows, key=filled, default=[])


def filled(cells: Cells) -> int:
    """The number of cells that hold something."""
    return sum(bool(cell.strip()) for cell in cells)


def _without_empty_end(cells: list[str]) -> list[str]:
    while cells and not cells[-1]:
        cells.pop()
    return cells
