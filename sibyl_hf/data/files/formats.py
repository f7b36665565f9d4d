"""Records from text files, as people and spreadsheets save them. Every CSV cell stays text."""

from __future__ import annotations

import csv
import json
from collections.abc import Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Any, TextIO

MAX_CELL = 10_000_000
_HEADER_WITHIN = 30
Record = dict[str, Any]


def same_name(first: str, second: str) -> bool:
    return first.strip().casefold() == second.strip().casefold()


def _open(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", newline="")


def _find_header(path: Path, text_column: str) -> tuple[int, str, list[str]]:
    """The line that names the text column, its separator and its names. Lines above it are a title."""
    with _open(path) as file:
        lines = list(islice(file, _HEADER_WITHIN))
    separators = "\t,;|" if path.suffix.lower() == ".tsv" else ",;\t|"
    found = []
    for number, line in enumerate(lines):
        named = [s for s in separators if any(same_name(cell, text_column) for cell in _cells(line, s))]
        if named:
            separator = max(named, key=lambda s: len(_cells(line, s)))
            found.append((number, separator, _cells(line, separator)))
    if not found:
        if (start := next(filter(_filled, lines), None)) is None:
            raise ValueError(f"{path} is empty.")
        raise ValueError(
            f"{path} has no header with a column {text_column!r}. It starts {start.strip()[:80]!r}. Pass text_column=."
        )
    # A title may itself be the column's name, alone on its line and right above a fuller header.
    titled = len(found) > 1 and _width(found[0][2]) == 1 < _width(found[1][2])
    number, separator, names = found[titled and not any(map(_filled, lines[found[0][0] + 1 : found[1][0]]))]
    above = list(takewhile(_filled, reversed(lines[:number])))
    labelled = any(same_name(name, "label") for name in names)
    if not labelled and any(_width(_cells(line, separator)) >= max(_width(names), 2) for line in above):
        raise ValueError(
            f"{path}: line {number + 1} says {text_column!r}, but a line above it looks like the header. "
            "Pass text_column=, or put an empty line under the title."
        )
    return number, separator, names


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _width(cells: list[str]) -> int:
    return sum(map(bool, cells))


def _filled(line: str) -> bool:
    return bool(line.strip(" ,;\t\r\n"))


def delimited(path: Path, text_column: str) -> Iterator[Record]:
    csv.field_size_limit(MAX_CELL)
    header_line, separator, names = _find_header(path, text_column)
    if repeated := [name for at, name in enumerate(names) if name and name in names[:at]]:
        raise ValueError(f"{path} has two columns named {repeated[0]!r}.")
    width = max(at + 1 for at, name in enumerate(names) if name)
    with _open(path) as file:
        header = next(islice(file, header_line, None))
        reader = csv.reader(file, delimiter=separator, strict=True, skipinitialspace=f"{separator} " in header)
        line = header_line + 2
        try:
            for cells in reader:
                if "".join(cells).strip():
                    if len(cells) < width or any(cells[len(names) :]):
                        raise csv.Error(f"it has {len(cells)} cells, but the header has {width}")
                    if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                        raise csv.Error("a quote seems to run on over several rows")
                    if all(names):
                        yield dict(zip(names, cells, strict=False))
                    else:
                        pairs = enumerate(zip(names, cells, strict=False), 1)
                        yield {name or f"column {at}": cell for at, (name, cell) in pairs if name or cell}
                line = header_line + 2 + reader.line_num
        except csv.Error as error:
            advice = f"A cell that holds {separator!r}, a quote or a line break must be in double quotes."
            raise ValueError(f"{path}, line {line}: {error}. {advice}") from None


def json_lines(path: Path, text_column: str) -> Iterator[Record]:
    with _open(path) as file:
        for number, line in enumerate(file, 1):
            if not line.strip():
                continue
            try:
                record = json.loads(line)
            except ValueError as error:
                raise ValueError(f"{path}, line {number}: not valid JSON ({getattr(error, 'msg', error)}).") from None
            if not isinstance(record, dict):
                raise ValueError(f"{path}, line {number}: each line must be one JSON object.")
            yield record


def plain_lines(path: Path, text_column: str) -> Iterator[Record]:
    with _open(path) as file:
        yield from ({text_column: line.rstrip("\r\n")} for line in file if line.strip())


READERS = {".csv": delimited, ".tsv": delimited, ".jsonl": json_lines, ".ndjson": json_lines, ".txt": plain_lines}
