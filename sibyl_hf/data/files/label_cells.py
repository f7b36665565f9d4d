"""Merge the ways in which people type one label. What a label means is for the schema to say."""

from __future__ import annotations

from collections import Counter
from typing import Any
from unicodedata import normalize

from sibyl_hf.data.files.arrow_tables import is_mixed
from sibyl_hf.data.files.table import as_text


class LabelCells:
    """Sees a whole label column, and then gives each cell in one spelling.

    Names that differ only in letter case, spaces or a final full stop take the most frequent spelling. An empty cell
    becomes null. A column that mixes kinds of value, such as numbers and "n/a", becomes text.

    Args:
        spellings: The spellings that were chosen so far. The splits of one source share them.

    Example:
        >>> cells = LabelCells({})
        >>> cells.see(["Pos", "pos ", "pos ", ""])
        >>> cells.settle()
        >>> cells.tidy(["Pos", ""])
        ['pos', None]
    """

    def __init__(self, spellings: dict[str, str]) -> None:
        self._spellings = spellings
        self._kinds: set[type] = set()
        self._counts: Counter[str] = Counter()
        self._tidied: dict[str, str | None] = {}

    def see(self, values: list[Any]) -> None:
        kinds = set(map(type, values))
        self._kinds |= kinds
        if str in kinds:
            # A list such as "[0.3, 0.7]" may differ on every row, so counting those would fill the memory.
            self._counts.update(value for value in values if isinstance(value, str) and not value.startswith("["))

    def settle(self) -> None:
        for cell, _ in self._counts.most_common():
            words = normalize("NFKC", cell).casefold().split()
            key = " ".join(words).removesuffix(".")
            self._tidied[cell] = self._spellings.setdefault(key, cell.strip()) if words else None

    @property
    def are_text(self) -> bool:
        return str in self._kinds or is_mixed(self._kinds)

    def tidy(self, values: list[Any]) -> list[Any]:
        if not self.are_text:
            return values
        if is_mixed(self._kinds):
            values = [as_text(value) or None for value in values]
        return list(map(self._tidied.get, values, values))
