"""Bind a transform to a schema: turn a batch of columns into rows, and the changed rows back into columns."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from sibyl_hf.data.columns import ColumnTypes, check_no_other_labels, class_names_of, find_label_column, is_list
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import APPLIES_FROM, column_values
from sibyl_hf.data.label_values import UNLABELLED, plain
from sibyl_hf.data.labels import UNKNOWN, Classes, Vector, top_class
from sibyl_hf.data.pool import Partners, Pool, TextColumn
from sibyl_hf.data.schema import TOKEN_COLUMN, Schema, resolve_schema, unknown_classes
from sibyl_hf.transforms.mapping.echoes import Echo, Evidence, Move, evidence_in, find_echoes
from sibyl_hf.transforms.rows import Applicable, Rows, Setting

if TYPE_CHECKING:
    from datasets import Dataset

Batch = Mapping[str, Any]
"""Columns by name. Each is a list, or an array in the dataset's format."""
Columns = dict[str, list[Any]]


@dataclass(frozen=True)
class Binding:
    """A transform's view of one pass over one split.

    Attributes:
        label_column: Set only where the transform can move the label. Otherwise the column is not touched.
        echoes: The columns that repeat the label in other words, or may, and so must follow it.
        keeps_booleans: Whether the labels are lists of booleans, to which `map` would cast any number back.
    """

    transform: Applicable
    schema: Schema
    setting: Setting
    label_column: str | None
    echoes: Sequence[Echo] = ()
    keeps_booleans: bool = False

    @property
    def row_columns(self) -> list[str]:
        """The texts, and the label if it can move."""
        return [*self.schema.text_columns, *([self.label_column] if self.label_column else [])]

    @property
    def columns(self) -> list[str]:
        """The columns that are read, and may be written."""
        return [*self.row_columns, *(echo.column for echo in self.echoes)]

    @property
    def writes_vectors(self) -> bool:
        """A list of `ClassLabel` stays one, since `datasets` would take a vector's 1.0 for the class at index 1."""
        classes = self.schema.classes
        return self.label_column is not None and not (classes and classes.indexed and classes.listed)

    def read(self, batch: Batch, places: Sequence[int]) -> Rows:
        first_row = places.start if isinstance(places, range) else 0
        columns = [as_texts(batch[name], first_row) for name in self.schema.text_columns]
        texts: list[Any] = columns[0] if len(columns) == 1 else list(zip(*columns, strict=True))
        classes = self.schema.classes
        if self.label_column is None or classes is None:
            return Rows(texts, None, places)
        cells = _as_list(batch[self.label_column])
        if self.schema.minus_one_is_unclear and UNLABELLED in map(plain, cells):
            raise InputError(
                f"The label -1 may be one of {classes}, or may mark an unlabelled row, and {self.transform.name} "
                "cannot see the other rows. Write each label as its class's name, or as null if it has none."
            )
        return Rows(texts, [classes.vector(cell, row) for row, cell in enumerate(cells, first_row)], places)

    def written(self, rows: Rows) -> Columns:
        """The text and label columns of these rows."""
        names = self.schema.text_columns
        if len(names) == 1:
            columns = {names[0]: rows.texts}
        else:
            columns = {name: [texts[part] for texts in rows.texts] for part, name in enumerate(names)}
        if self.label_column is None or self.schema.classes is None or rows.labels is None:
            return columns
        if self.keeps_booleans:
            columns[self.label_column] = [label and _booleans(label) for label in rows.labels]
        elif self.writes_vectors:
            columns[self.label_column] = rows.label_column(self.schema.classes)
        else:
            columns[self.label_column] = [label and _members(label) for label in rows.labels]
        return columns

    def __call__(self, batch: Batch, places: Sequence[int], key: int = 0) -> Columns:
        """The changed columns of a batch whose places are known."""
        rows = self.read(batch, places)
        labels_before = list(rows.labels or ())
        self.transform.apply(rows, self.setting, key)
        columns = self.written(rows)
        moves = _class_moves(labels_before, rows.labels or ()) if self.echoes else []
        for echo in self.echoes:
            cells = echo.following(batch[echo.column], moves)
            if cells is not None:
                columns[echo.column] = cells
        return columns


def schema_for(
    transform: Applicable, splits: Sequence[Dataset], column_types: ColumnTypes | None = None, with_labels: bool = False
) -> Schema:
    """The schema under a transform's own arguments. Labels that it cannot move are not read, so they cannot fail it.

    Args:
        transform: The transform.
        splits: The split that it works on, then any that share its classes.
        column_types: The columns, if they are not those of the first split.
        with_labels: Read the labels all the same.
    """
    types = splits[0].features if column_types is None else column_types
    if TOKEN_COLUMN in types:
        raise InputError("These rows hold input_ids, which a transform would make stale. Tokenise afterwards.")
    label_column = find_label_column(types, transform.label_column)
    may_move = bool(transform.label_column) and transform.may_move_label()
    if may_move:
        check_no_other_labels(types, label_column, types)
    reads_labels = label_column is not None and (may_move or with_labels)
    pools = _dataset_pools(transform)
    schema = resolve_schema(
        [*splits, *pools],
        text_column=None if transform.text_column == "text" else transform.text_column,
        label_column=label_column if reads_labels else None,
        classes=transform.classes if reads_labels else None,
        task=transform.task,
        multi_label=transform.multi_label,
        column_types=column_types,
    )
    if pools and schema.classes and schema.classes.named and not transform.classes:
        _refuse_a_foreign_pool(_classes_in(splits, schema), _classes_in(pools, schema), schema.classes)
    return schema


def _dataset_pools(transform: Applicable) -> list[Dataset]:
    return [pool for pool in transform.pools() if hasattr(pool, "features")]


def _classes_in(splits: Sequence[Dataset], schema: Schema) -> set[int]:
    """The classes that these splits name in their rows. A `ClassLabel` or a list is checked elsewhere."""
    assert schema.classes is not None
    found: set[int | None] = set()
    for split in splits:
        column = schema.on(split).label_column
        feature = split.features.get(column)
        if column and not (is_list(feature) or class_names_of(feature)):
            found.update(map(schema.classes.find, column_values(split, column)))
    return {index for index in found if index is not None}


def _refuse_a_foreign_pool(own: set[int], pooled: set[int], classes: Classes) -> None:
    """Either may be a sample of the other. If each has a class that the other lacks, the pool is likely a mistake."""
    if own - pooled and pooled - own:
        raise InputError(
            f"The classes disagree: only the rows have {classes.name(min(own - pooled))!r}, and only pool= has "
            f"{classes.name(min(pooled - own))!r}. If that is meant, list them all in ",
            Option("classes"),
            ".",
        )


def moves_label(transform: Applicable, schema: Schema) -> bool:
    return schema.label_column is not None and transform.moves_label(schema.task)


def bind(
    transform: Applicable,
    schema: Schema,
    column_types: ColumnTypes | None = None,
    *,
    partners: Callable[[], Partners] | None = None,
    evidence: Evidence | None = None,
    casts_back: bool = False,
) -> Binding:
    """Settle what the transform does to the label, and where partners come from, before any row is read.

    Args:
        transform: The transform.
        schema: What the rows mean.
        column_types: The columns that will be kept, if they are not those of the schema's split.
        partners: Gives the partners, for rows that have no split to draw from.
        evidence: Shows which columns echo the label. By default the split does, or else a pool.
        casts_back: Whether the caller casts a result back to its column's type, as `Dataset.map` does.
    """
    moves = moves_label(transform, schema)
    if moves and schema.classes is None:
        if schema.split is not None:
            raise unknown_classes()
        pool = "pool= with the whole split, or " if transform.mixes else ""
        unseen = f"{transform.name} cannot see the dataset, so its classes are unknown. Pass {pool}"
        raise InputError(unseen, Option("classes"), ".")

    @cache
    def partners_in_the_split() -> Pool:
        return Pool(TextColumn(schema.split, schema.text_columns[0]), schema.labels if moves else None)

    setting = Setting(
        classes=schema.classes,
        task=schema.task,
        partners=partners if schema.split is None else partners_in_the_split,
        columns=(schema.text_columns[0], transform.label_column),
    )
    if not moves:
        return Binding(transform, schema, setting, None)
    types = column_types or getattr(schema.split, "features", {})
    if evidence is None:
        pools = _dataset_pools(transform)
        evidence = evidence_in(schema.on(pools[0]) if pools and schema.split is None else schema)
    keeps_booleans = casts_back and _must_keep_booleans(schema, types)
    return Binding(
        transform, schema, setting, schema.label_column, find_echoes(schema, types, evidence), keeps_booleans
    )


def _must_keep_booleans(schema: Schema, types: ColumnTypes) -> bool:
    """Cast back to a list of booleans, 0.1 and -1 would both become True."""
    item = getattr(types.get(schema.label_column or ""), "feature", None)
    are_booleans = getattr(item, "dtype", None) == "bool"
    if are_booleans and not schema.multi_label:
        raise InputError(
            "The labels are lists of booleans, which cannot hold shares. If a row may have several classes, pass ",
            Option("multi_label", True),
            ". Otherwise cast the column to floats.",
        )
    return are_booleans


def _class_moves(before: Sequence[Vector | None], after: Sequence[Vector | None]) -> list[Move]:
    """The rows that changed class. A mixed label counts as its largest class."""
    pairs = enumerate(zip(before, after, strict=True))
    moves = (Move(row, top_class(old), top_class(new)) for row, (old, new) in pairs if old and new)
    return [move for move in moves if move.old != move.new]


def _members(label: list[float]) -> list[int]:
    return [index for index, value in enumerate(label) if value >= APPLIES_FROM]


def _booleans(label: list[float]) -> list[bool | None]:
    return [None if value == UNKNOWN else value >= APPLIES_FROM for value in label]


def _as_list(column: Iterable[object]) -> list[Any]:
    return list(plain(column))  # type: ignore[call-overload]


def as_texts(column: Iterable[object], first_row: int = 0) -> list[str | None]:
    texts = _as_list(column)
    if {*map(type, texts)} <= {str}:
        return texts
    for row, text in enumerate(texts):
        is_nan = text != text  # pandas writes a null as NaN.
        if is_nan:
            texts[row] = None
        elif not (text is None or isinstance(text, str)):
            raise InputError(f"Row {first_row + row}: the text is {text!r:.60}, which is not a string.")
    return texts
