"""Keep a text from running as a formula when a spreadsheet opens a CSV file, in a way that can be undone.

A leading apostrophe does it. A text that already looks escaped gets one more, so `unescape(escape(text)) == text`.
"""

from __future__ import annotations

import re

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_SIGNED_NUMBER = re.compile(r"'*[+-]\d[\d.,]*(?:[eE][+-]?\d+|%)?")


def _looks_like_formula(text: str) -> bool:
    return _FORMULA.match(text) is not None and _SIGNED_NUMBER.fullmatch(text) is None


def escape(text: str) -> str:
    """`'=1+1` for `=1+1`. Other texts, and numbers such as `-1`, stay as they are."""
    return f"'{text}" if _looks_like_formula(text) else text


def unescape(cell: str) -> str:
    """`=1+1` for `'=1+1`. The apostrophe of `'Tis` stays."""
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell) else cell


def would_run(cells: list[str]) -> bool:
    """Whether any of these cells is a formula that is not yet escaped."""
    if not any(map(_FORMULA.match, cells)):
        return False
    return any(_looks_like_formula(cell) and not cell.startswith("'") for cell in cells)


def escape_all(texts: list[str]) -> list[str]:
    """`escape` for a column. Most columns have nothing to escape, which is quick to see."""
    return list(map(escape, texts)) if any(map(_FORMULA.match, texts)) else texts


def unescape_all(cells: list[str]) -> list[str]:
    return [unescape(cell) if cell[:1] == "'" else cell for cell in cells]
