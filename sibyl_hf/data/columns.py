"""Find and check the columns of a dataset."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

_LABEL_NAMES = (
    "label",
    "labels",
    "sentiment",
    "polarity",
    "class",
    "category",
    "topic",
    "target",
    "rating",
    "stars",
    "y",
)


def require_column(columns: Collection[str], name: str, argument: str) -> None:
    if name not in columns:
        raise ValueError(f"There is no column {name!r}. The columns are {list(columns)}. Pass {argument}=.")


def find_label_column(columns: Collection[str], name: str | None) -> str | None:
    """The label column, or None for text without one. `labels` stands in for the default name."""
    if not name:
        return None
    if name != "label":
        require_column(columns, name, "label_column")
    return name if name in columns else "labels" if "labels" in columns else None


def check_no_other_labels(columns: Collection[str], label_column: str | None, features: Any = None) -> None:
    """Refuse to move a label while a column that looks like it would keep the old class."""
    names = _LABEL_NAMES if label_column is None else ("label", "labels") if label_column in ("label", "labels") else ()
    for column in columns:
        typed = label_column is None and hasattr((features or {}).get(column), "names")
        if column != label_column and (typed or column.strip().lower() in names):
            advice = (
                "Remove one."
                if label_column
                else "Pass label_column= with its name, or an empty one if it is no label."
            )
            raise ValueError(f"The column {column!r} looks like a label, and would go stale. {advice}")


def check_raw_text(columns: Collection[str], text_column: str) -> None:
    if "input_ids" in columns:
        raise ValueError("These rows hold input_ids, which a transform would make stale. Tokenise afterwards.")
    require_column(columns, text_column, "text_column")
