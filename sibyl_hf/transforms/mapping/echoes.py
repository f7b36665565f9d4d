"""Columns that repeat the label in other words, as `label_text` does. When the label moves, they follow it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sibyl_hf.data.columns import LABEL_LIKE_NAMES, ColumnTypes, arrow_column, is_list
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.label_values import UNLABELLED
from sibyl_hf.data.labels import Classes, Vector, top_class
from sibyl_hf.data.schema import LabelKind, Schema

_ECHO_NAME = re.compile(r"(label|class)s?[ _-]?(text|name|str|string|id)s?", re.IGNORECASE)
_KEPT_ON_PURPOSE = frozenset({"orig", "original", "old", "previous", "before", "source"})
"""A column such as `original_label` is there to remember the class that the row had."""


@dataclass
class Echo:
    column: str
    spellings: dict[int, object]
    """The column's value for each class."""

    def following(self, labels: Sequence[Vector | None], cells: Sequence[object]) -> list[object]:
        """The column for these labels. A mixed label is named by its largest class."""
        pairs = zip(labels, cells, strict=True)
        return [cell if label is None else self.spellings.get(top_class(label)) for label, cell in pairs]


def find_echoes(schema: Schema, types: ColumnTypes) -> list[Echo]:
    """The columns that echo the label. One that is named so, but cannot be made to follow, is an error."""
    assert schema.classes is not None
    echoes = []
    for column in types:
        if column == schema.label_column or column in schema.text_columns:
            continue
        if _KEPT_ON_PURPOSE & _words_of(column):
            continue
        named_so = _ECHO_NAME.fullmatch(column.strip()) is not None
        spellings = _spellings(schema, schema.classes, column, named_so)
        if spellings:
            echoes.append(Echo(column, spellings))
        elif named_so:
            raise InputError(f"The column {column!r} seems to repeat the label, and would go stale. Remove it.")
    return echoes


def _words_of(column: str) -> set[str]:
    return set(re.findall(r"[a-z]+", column.lower()))


def _spellings(schema: Schema, classes: Classes, column: str, named_so: bool) -> dict[int, object] | None:
    names: dict[int, object] = dict(enumerate(classes.names or ()))
    if schema.kind is LabelKind.MULTI:
        return None
    if schema.split is None or column not in schema.split.column_names:
        holds_names = named_so and classes.named and not column.lower().rstrip("s").endswith("id")
        return names if holds_names else None
    if is_list(schema.split.features[column]) or not len(schema.split):
        return None
    first = arrow_column(schema.split.select([0]), column)[0].as_py()
    holds_a_name = isinstance(first, str) and classes.named and classes.find(first) is not None
    describes_a_class = isinstance(first, str) and bool(LABEL_LIKE_NAMES & _words_of(column))
    if not (named_so or holds_a_name or describes_a_class or column.strip().lower() in LABEL_LIKE_NAMES):
        return None
    cells = arrow_column(schema.split, column).to_pylist()
    seen = _one_value_a_class(schema.labels.row_classes.tolist(), cells)
    # A class without rows has no spelling of its own here.
    return seen and (names | seen if isinstance(first, str) else seen)


def _one_value_a_class(row_classes: Sequence[int], cells: Sequence[object]) -> dict[int, object] | None:
    spellings: dict[int, object] = {}
    for of_class, cell in zip(row_classes, cells, strict=True):
        if of_class != UNLABELLED and spellings.setdefault(of_class, cell) != cell:
            return None
    tells_classes_apart = len(set(map(repr, spellings.values()))) == len(spellings)
    return spellings if tells_classes_apart else None
