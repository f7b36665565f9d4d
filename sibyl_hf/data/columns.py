"""Find and check the columns of a dataset."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from sibyl_hf.data.errors import InputError, Option

if TYPE_CHECKING:
    import pyarrow as pa
    from datasets import Dataset

Text = str | tuple[str, ...]
"""A row's text: a string, or one string for each of several text columns."""
TextColumns = str | Sequence[str] | None
ColumnTypes = Mapping[str, object]
"""Each column's `datasets` feature, or None where its type is not known."""

_USUAL_TEXT_COLUMNS = (("text", "text_pair"), ("text",), ("premise", "hypothesis"), ("sentence1", "sentence2"))
_ROWS_AT_ONCE = 1000
USUAL_LABEL_COLUMNS = ("label", "labels")
LABEL_LIKE_NAMES = frozenset(
    {"label", "labels", "sentiment", "polarity", "class", "category", "topic", "target", "rating", "stars", "y"}
)


def arrow_column(dataset: Dataset, name: str) -> pa.ChunkedArray:
    return dataset.select_columns([name]).with_format("arrow")[:].column(0)


def lazy_cells(dataset: Dataset, name: str) -> Iterator[object]:
    """A column's cells, for a reader who may stop after the first few."""
    for table in dataset.select_columns([name]).with_format("arrow").iter(_ROWS_AT_ONCE):
        yield from table.column(0).to_pylist()


def class_names_of(feature: object) -> list[str] | None:
    """The names of a `ClassLabel`, or of a list of them."""
    return getattr(getattr(feature, "feature", feature), "names", None) or None


def is_list(feature: object) -> bool:
    return hasattr(feature, "feature")


def require_column(columns: Collection[str], name: str, argument: str) -> None:
    if name not in columns:
        raise InputError(f"There is no column {name!r}. The columns are {list(columns)}. Pass ", Option(argument), ".")


def default_text_columns(columns: Collection[str]) -> tuple[str, ...]:
    """The text columns to read when none is named."""
    return next((usual for usual in _USUAL_TEXT_COLUMNS if all(name in columns for name in usual)), ("text",))


def find_text_columns(columns: Collection[str], wanted: TextColumns) -> tuple[str, ...]:
    names = (wanted,) if isinstance(wanted, str) else tuple(wanted or default_text_columns(columns))
    if len(set(names)) < len(names):
        raise InputError(Option("text_column"), f" names a column twice: {list(names)}.")
    for name in names:
        require_column(columns, name, "text_column")
    return names


def find_label_column(columns: Collection[str], name: str | None) -> str | None:
    """The label column, or None for text without one. `labels` stands in for the default name."""
    if not name:
        return None
    if name != "label":
        require_column(columns, name, "label_column")
    return same_label_column(columns, name)


def same_label_column(columns: Collection[str], name: str | None) -> str | None:
    """Another split's name for a label column: the same, or else `labels` for `label` and the other way round."""
    spellings = (name, *USUAL_LABEL_COLUMNS) if name in USUAL_LABEL_COLUMNS else (name,)
    return next((spelling for spelling in spellings if spelling in columns), None)


def check_no_other_labels(
    columns: Collection[str], label_column: str | None, features: ColumnTypes | None = None
) -> None:
    """Refuse to move a label while a column that looks like it would keep the old class."""
    for column in columns:
        name = column.strip().lower()
        if label_column is None:
            if name in LABEL_LIKE_NAMES or class_names_of((features or {}).get(column)):
                raise InputError(
                    f"The column {column!r} looks like a label, and would go stale. Pass ",
                    Option("label_column"),
                    " with its name, or an empty one if it is no label.",
                )
        elif column != label_column and label_column in USUAL_LABEL_COLUMNS and name in USUAL_LABEL_COLUMNS:
            raise InputError(f"The column {column!r} looks like a label, and would go stale. Remove one.")
