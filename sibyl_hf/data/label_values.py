"""What one value of a label column spells: a number, a list, or nothing."""

from __future__ import annotations

import ast
import json
import re
from collections.abc import Iterable
from numbers import Real

UNLABELLED = -1
SEPARATORS = (";", "|", "\n", ",")
"""What may stand between the names in one cell, the surest first. A comma may also be part of a name."""
JOINERS = (*SEPARATORS, "/", "+", "&")
"""The last three are mostly part of a name, as in `Sci/Tech`. They separate only names that are classes anyway."""

_MISSING = frozenset({"", "n/a", "#n/a", "n.a.", "<na>", "nan", "null", str(UNLABELLED)})
_MISSING_AMONG_NUMBERS = _MISSING | {"na", "none", "-", "?"}
"""Among names these may be classes: North America, no abuse, or the opposite of `+`."""
_WHOLE_NUMBER = re.compile(r"([+\-−]?)(\d{1,18})(?:[.,]0{1,2})?")
_LIST_ITEM = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^\s,]+""")
_MULTI_HOT_CELL = re.compile(r"(?:0|-?1)(?:(?: *[;|,] *| +)(?:0|-?1))+")


def plain(value: object) -> object:
    """A NumPy or PyTorch value as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def whole_number(value: object) -> int | None:
    """The integer that a value is or spells, as `3`, `3.0` and `"+3"` do."""
    if isinstance(value, str):
        match = _WHOLE_NUMBER.fullmatch(value.strip())
        if match is None:
            return None
        sign, digits = match.groups()
        return int(digits) if sign in ("", "+") else -int(digits)
    if isinstance(value, int):
        return int(value)
    if isinstance(value, Real) and float(value).is_integer():
        return int(float(value))
    return None


def is_missing(value: object, among_numbers: bool = False) -> bool:
    """Whether a value is a null, or text that people write for one."""
    if isinstance(value, str):
        return value.strip().casefold() in (_MISSING_AMONG_NUMBERS if among_numbers else _MISSING)
    is_nan = value != value
    return value is None or bool(is_nan)


def spelled_list(value: object) -> object:
    """The list that a cell such as `[0.3, 0.7]` or `['a', 'b']` spells. Any other value comes back as it is."""
    if not (isinstance(value, str) and value.lstrip().startswith("[")):
        return value
    for parse in (json.loads, _printed_items):
        try:
            return list(parse(value.strip()))
        except (ValueError, SyntaxError, TypeError, RecursionError):
            continue
    return value


def _printed_items(cell: str) -> list[object]:
    """The items of a list as Python prints it, or as NumPy does in `Dataset.to_csv`, with no commas: `['a' 'b']`."""
    if not cell.endswith("]"):
        raise ValueError("The list is not closed.")
    return [float(item) if item == "nan" else ast.literal_eval(item) for item in _LIST_ITEM.findall(cell[1:-1])]


def spelled_multi_hot(cell: str) -> list[int] | None:
    """The vector that a cell such as `1,0,1` may spell."""
    if not _MULTI_HOT_CELL.fullmatch(cell.strip()):
        return None
    return [int(number) for number in re.findall(r"-?\d", cell)]


def separator_in(cells: Iterable[str]) -> str:
    """The separator that these cells of several names use."""
    characters = set("".join(cells))
    return next((separator for separator in SEPARATORS if separator in characters), SEPARATORS[0])


def split_names(cell: str, separator: str) -> list[str]:
    """The names in `a; b`, and in `[a; b]` or `{'a'; 'b'}`."""
    cell = cell.strip()
    is_bracketed = cell[:1] + cell[-1:] in ("[]", "{}")
    if is_bracketed:
        names = [name.strip().strip("'\"") for name in cell[1:-1].split(separator)]
    else:
        names = [name.strip() for name in cell.split(separator)]
    return [name for name in names if name]
