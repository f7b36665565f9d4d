"""Read and write JSON: one object a line (JSONL), or one array of objects."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import IO

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.input_file import InputFile
from sibyl_hf.data.files.table import Batch, Table, as_text, in_batches

_READ_AT_ONCE = 1 << 16
_MAX_ITEM = 100_000_000
"""Characters. Without a limit, one broken item would pull the whole rest of an array into memory."""
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_SPACE = re.compile(r"\S")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=as_text).encode


class JsonFile(Table):
    """Either kind, whatever the extension: `Dataset.to_json` writes lines to a `.json` file."""

    file: InputFile

    def __init__(self, file: InputFile) -> None:
        self.file = file
        with file.open_text() as text:
            self.is_array = _Cursor(text).peek() == "["

    def batches(self) -> Iterator[Batch]:
        with self.file.open_text() as text:
            for records in in_batches(self._items(text) if self.is_array else self._lines(text)):
                names = dict.fromkeys(name for record in records for name in record)
                yield {name: [record.get(name) for record in records] for name in names}

    def _lines(self, text: IO[str]) -> Iterator[dict[str, object]]:
        for number, line in enumerate(text, 1):
            if line.isspace():
                continue
            try:
                yield _as_row(json.loads(line), line)
            except (ValueError, RecursionError) as error:
                raise self._error(f"line {number}", error) from None

    def _items(self, text: IO[str]) -> Iterator[dict[str, object]]:
        cursor = _Cursor(text)
        cursor.skip("[")
        number = 1
        try:
            while cursor.peek() != "]":
                if number > 1:
                    cursor.skip(",")
                item, spelled = cursor.value()
                if isinstance(item, str):
                    item = {self.file.options.wanted_text_columns[0]: item}
                yield _as_row(item, spelled)
                number += 1
            cursor.skip("]")
            if cursor.peek():
                raise ValueError("more follows the end of the array")
        except (ValueError, RecursionError) as error:
            raise self._error(f"item {number}", error) from None

    def _error(self, place: str, error: Exception) -> Exception:
        if isinstance(error, UnicodeDecodeError):
            return error  # `InputFile` explains this one.
        cause = f"not valid JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
        return InputError(f"{self.file.name}, {place}: {cause}. We read one object a line, or one array of objects.")


def _as_row(value: object, spelled: str) -> dict[str, object]:
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    if _SURROGATE_ESCAPE.search(spelled):
        try:
            as_text(value).encode()
        except UnicodeEncodeError as error:
            half = error.object[error.start]
            raise ValueError(f"{half!a} is a lone surrogate, the half of a character that was cut in two") from None
    return value


class _Cursor:
    """A place in JSON text. It hands the json module one value at a time, so an array of any size fits in memory."""

    def __init__(self, text: IO[str]) -> None:
        self._text = text
        self._buffer = ""
        self._at = 0
        self._decode = json.JSONDecoder().raw_decode

    def _read_more(self) -> bool:
        unread = self._buffer[self._at :]
        more = self._text.read(max(_READ_AT_ONCE, len(unread)))
        self._buffer = unread + more
        self._at = 0
        return bool(more)

    def peek(self) -> str:
        """Move to the next character that is no space, and return it. At the end, return `""`."""
        while True:
            found = _NOT_SPACE.search(self._buffer, self._at)
            if found:
                self._at = found.start()
                return found.group()
            self._at = len(self._buffer)
            if not self._read_more():
                return ""

    def skip(self, expected: str) -> None:
        if self.peek() != expected:
            raise ValueError(f"not valid JSON (expecting {expected!r})")
        self._at += 1

    def value(self) -> tuple[object, str]:
        """The next value, and the text that spells it."""
        self.peek()
        while True:
            try:
                value, end = self._decode(self._buffer, self._at)
            except json.JSONDecodeError:
                # The buffer may just end in the middle of the value.
                if len(self._buffer) > _MAX_ITEM or not self._read_more():
                    raise
            else:
                spelled = self._buffer[self._at : end]
                self._at = end
                return value, spelled


def write_json_lines(text: IO[str], batches: Iterable[Batch]) -> None:
    for batch in batches:
        text.write("".join(f"{row}\n" for row in _encoded_rows(batch)))


def write_json_array(text: IO[str], batches: Iterable[Batch]) -> None:
    text.write("[")
    for number, batch in enumerate(batches):
        text.write(",\n" if number else "\n")
        text.write(",\n".join(_encoded_rows(batch)))
    text.write("\n]\n")


def _encoded_rows(batch: Batch) -> Iterator[str]:
    """Going by column is quicker than encoding each row's dict."""
    members = []
    for name, values in batch.items():
        key = _encode(name)
        members.append([f"{key}: {value}" for value in _encoded_column(values)])
    for row in zip(*members, strict=True):
        yield "{" + ", ".join(row) + "}"


def _encoded_column(values: list[object]) -> Iterable[str]:
    if set(map(type, values)) <= {int, float, bool, type(None)}:
        # None of these is spelled with a comma, so one call can encode them all.
        return _encode_validly(values)[1:-1].split(", ")
    return map(_encode_validly, values)


def _encode_validly(value: object) -> str:
    try:
        return _encode(value)
    except ValueError:
        return _encode(_finite(value))


def _finite(value: object) -> object:
    """JSON has no NaN and no infinity, so they become null."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
