"""Merge the ways in which people type one label. What a label means is for the schema to say."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from typing import NamedTuple
from unicodedata import normalize

from sibyl_hf.data.files.arrow_tables import is_mixed
from sibyl_hf.data.files.table import as_text


class Repeated(NamedTuple):
    """A label, the first row that has it, and how many rows have it."""

    label: object
    first_row: int
    rows: int


class LabelCells:
    """Sees a whole label column, and then gives each cell in one spelling.

    Names that differ only in letter case, spaces or a final full stop take the most frequent spelling. An empty cell
    becomes null. A column that mixes kinds of value, such as numbers and "n/a", becomes text.

    Args:
        spellings: The spellings that were chosen so far. The splits of one source share them.

    Examples:
        >>> cells = LabelCells({})
        >>> cells.see(["Pos", "pos ", "pos ", ""])
        >>> cells.settle()
        >>> cells.tidy(["Pos", ""])
        ['pos', None]
    """

    def __init__(self, spellings: dict[str, str]) -> None:
        self._spellings = spellings
        self._kinds: set[type] = set()
        self._counts: Counter[Hashable] = Counter()
        self._first_rows: dict[Hashable, int] = {}
        self._tidied: dict[object, object] = {}

    def see(self, values: list[object], first_row: int = 0) -> None:
        self._kinds.update(map(type, values))
        # A list such as [0.3, 0.7] may differ on every row, so counting those would fill the memory.
        counts = Counter(value for value in values if not _is_list(value))
        if counts.keys() - self._counts.keys():
            for row, value in enumerate(values, first_row):
                if not _is_list(value):
                    self._first_rows.setdefault(value, row)
        self._counts.update(counts)

    def settle(self) -> None:
        for cell, _ in self._counts.most_common():
            if isinstance(cell, str):
                words = normalize("NFKC", cell).casefold().split()
                key = " ".join(words).removesuffix(".")
                self._tidied[cell] = self._spellings.setdefault(key, cell.strip()) if words else None

    def counted(self) -> list[Repeated]:
        """Each distinct cell that is no list, as it is written."""
        return [Repeated(cell, self._first_rows[cell], count) for cell, count in self._counts.items()]

    @property
    def are_text(self) -> bool:
        return str in self._kinds or is_mixed(self._kinds)

    def tidy(self, values: list[object]) -> list[object]:
        if not self.are_text:
            return values
        if is_mixed(self._kinds):
            values = [as_text(value) or None for value in values]
        return list(map(self._tidied.get, values, values))


def _is_list(value: object) -> bool:
    return isinstance(value, list) or (isinstance(value, str) and value.startswith("["))
