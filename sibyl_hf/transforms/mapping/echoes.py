"""Columns that repeat the label in other words, as `label_text` does. When the label moves, they follow it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from sibyl_hf.data.columns import LABEL_LIKE_NAMES, ColumnTypes, lazy_cells
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.label_values import UNLABELLED, is_missing, plain, whole_number
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import Schema

Evidence = Callable[[str], Iterable[tuple[int, object]]]
"""Given a column's name, the class and the cell of each row that can be seen in advance."""

_ECHO_NAME = re.compile(r"(label|class)s?[ _-]?(text|name|str|string|id)s?", re.IGNORECASE)
_KEPT_ON_PURPOSE = frozenset({"orig", "original", "old", "previous", "before", "source"})
"""A column such as `original_label` is there to remember the class that the row had."""


class Move(NamedTuple):
    """A row's change from one class to another."""

    row: int
    old: int
    new: int


@dataclass
class Echo:
    """A column that follows the label.

    Attributes:
        spellings: The column's value for each class. None where too few rows could be seen to tell whether the
            column repeats the label. A cell then follows if it names its own row's class.
    """

    column: str
    classes: Classes
    spellings: dict[int, object] | None

    def following(self, cells: Sequence[object], moves: Iterable[Move]) -> list[object] | None:
        """The column after some rows changed class, or None if it stays."""
        changed = None
        for row, old, new in moves:
            if self.spellings is None and not self._names(plain(cells[row]), old):
                continue
            changed = changed or list(map(plain, cells))
            changed[row] = self.classes.name(new) if self.spellings is None else self.spellings.get(new)
        return changed

    def _names(self, cell: object, of_class: int) -> bool:
        # A number that equals the class's index could as well be a count or an identifier.
        if _class_named(cell, self.classes) == of_class and whole_number(cell) is None:
            return True
        if _is_named_like_a_label(self.column) and isinstance(cell, str | int | float) and not is_missing(cell):
            raise InputError(
                f"The column {self.column!r} may repeat the label, and would go stale. Too few rows can be seen to "
                f"tell. Remove it or, to keep it as it is, rename it to 'original_{self.column}'."
            )
        return False


def evidence_in(schema: Schema) -> Evidence:
    """What the rows of a split show."""

    def classes_and_cells(column: str) -> Iterator[tuple[int, object]]:
        split = schema.split
        if split is not None and schema.label_column and column in split.column_names:
            yield from zip(map(int, schema.labels.row_classes), lazy_cells(split, column), strict=True)

    return classes_and_cells


def find_echoes(schema: Schema, types: ColumnTypes, evidence: Evidence) -> list[Echo]:
    """The columns that echo the label, or may. One that is named so, but cannot be made to follow, is an error."""
    assert schema.classes is not None
    echoes = []
    for column, feature in types.items():
        if column == schema.label_column or column in schema.text_columns or _KEPT_ON_PURPOSE & _words_of(column):
            continue
        can_follow = not schema.multi_label and _may_hold_one_value(feature)
        echo = _echo_in(column, schema.classes, evidence(column)) if can_follow else None
        if echo:
            echoes.append(echo)
        elif _ECHO_NAME.fullmatch(column.strip()):
            raise InputError(f"The column {column!r} seems to repeat the label, and would go stale. Remove it.")
    return echoes


def _words_of(column: str) -> set[str]:
    return set(re.findall(r"[a-z]+", column.lower()))


def _is_named_like_a_label(column: str) -> bool:
    name = column.strip().lower()
    return name in LABEL_LIKE_NAMES or _ECHO_NAME.fullmatch(name) is not None


def _may_hold_one_value(feature: object) -> bool:
    """False for lists, structs and images, which need not even be read."""
    if feature is None:
        return True
    from datasets import ClassLabel, Value  # Whoever has a feature has loaded this already.

    return isinstance(feature, Value | ClassLabel)


def _class_named(cell: object, classes: Classes) -> int | None:
    return classes.find(cell) if isinstance(cell, str) and classes.named else None


def _echo_in(column: str, classes: Classes, rows: Iterable[tuple[int, object]]) -> Echo | None:
    filled = ((of_class, cell) for of_class, cell in rows if of_class != UNLABELLED and not is_missing(cell))
    first_row = next(filled, None)
    if first_row is None:
        return Echo(column, classes, None)
    _, first = first_row
    describes_a_class = isinstance(first, str) and bool(LABEL_LIKE_NAMES & _words_of(column))
    if not (describes_a_class or _is_named_like_a_label(column) or _class_named(first, classes) is not None):
        return None
    seen = _one_value_a_class(chain([first_row], filled))
    if seen is None:
        return None
    if len(seen) == 1:  # Rows of one class cannot tell an echo from a constant.
        return Echo(column, classes, None)
    # A class without rows has no spelling of its own here.
    names: dict[int, object] = dict(enumerate(classes.names or ())) if isinstance(first, str) else {}
    return Echo(column, classes, names | seen)


def _one_value_a_class(rows: Iterable[tuple[int, object]]) -> dict[int, object] | None:
    spellings: dict[int, object] = {}
    for of_class, cell in rows:
        if spellings.setdefault(of_class, cell) != cell:
            return None
    tells_classes_apart = len(set(map(repr, spellings.values()))) == len(spellings)
    return spellings if tells_classes_apart else None
