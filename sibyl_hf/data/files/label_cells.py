"""Read labels that a text file spells out."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any
from unicodedata import normalize

_MISSING = ("", "na", "n/a", "nan", "null", "none")
"""Among class indices, these mean that a row has no label."""
_INDEX = re.compile(r"(-1|0|[1-9]\d{0,8})(?:[.,]0+)?")


def meanings(cells: Counter[str]) -> dict[str, Any]:
    """What each distinct cell stands for: an index, a name or no label.

    Names that differ only in letter case, spaces or a full stop are one class, under its most frequent spelling.
    """
    keys = {cell: normalize("NFKC", cell).casefold().strip().removesuffix(".") for cell, _ in cells.most_common()}
    indices = {cell: _INDEX.fullmatch(key) for cell, key in keys.items()}
    if any(indices.values()) and all(indices[cell] or key in _MISSING for cell, key in keys.items()):
        return {cell: int(match[1]) if match else None for cell, match in indices.items()}
    spellings: dict[str, str] = {}
    return {cell: spellings.setdefault(key, cell.strip()) if key else None for cell, key in keys.items()}


def is_vector(cell: str) -> bool:
    return re.match(r"\s*\[\s*-?\d", cell) is not None


def vector(cell: str) -> Any:
    try:
        return json.loads(cell)
    except ValueError:
        raise ValueError(f"The label {cell!r:.60} is not a list of numbers.") from None
