"""Read labels that a text file spells out."""

from __future__ import annotations

import json
import re
from collections import Counter
from typing import Any

_INDEX = re.compile(r"(-1|0|[1-9]\d{0,8})(?:[.,]0+)?")


def meanings(cells: Counter[str]) -> dict[str, Any]:
    """What each distinct cell stands for: an index, a name or no label.

    Names that differ only in letter case or spaces are one class, under its most frequent spelling.
    """
    found: dict[str, Any] = {cell: None for cell in cells if not cell.strip()}
    filled = [cell for cell, _ in cells.most_common() if cell.strip()]
    indices = [_INDEX.fullmatch(cell.strip()) for cell in filled]
    if all(indices):
        return found | {cell: int(match[1]) for cell, match in zip(filled, indices, strict=True) if match}
    spellings: dict[str, str] = {}
    return found | {cell: spellings.setdefault(cell.strip().casefold(), cell.strip()) for cell in filled}


def is_vector(cell: str) -> bool:
    return re.match(r"\s*\[\s*-?\d", cell) is not None


def vector(cell: str) -> Any:
    try:
        return json.loads(cell)
    except ValueError:
        raise ValueError(f"The label {cell!r:.60} is not a list of numbers.") from None
