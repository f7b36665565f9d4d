"""Save a transform as versioned JSON. `storage.py` loads it back."""

from __future__ import annotations

import json
import re
from os import PathLike
from pathlib import Path
from typing import Protocol, runtime_checkable

from sibyl_hf.data.guard import check_free
from sibyl_hf.data.label_values import plain

FORMAT = "sibyl-hf/transform"
VERSION = 1
_START = 100
"""A saved transform names its format within this many bytes."""


@runtime_checkable
class Savable(Protocol):
    @property
    def name(self) -> str: ...

    def arguments(self) -> dict[str, object]: ...


def _encode(name: str, value: object) -> object:
    value = plain(value)
    if isinstance(value, Savable):
        arguments = {key: _encode(key, item) for key, item in value.arguments().items()}
        return {"transform": value.name, "arguments": arguments}
    if isinstance(value, re.Pattern):
        return {"pattern": value.pattern, "flags": value.flags}
    if isinstance(value, dict):
        return {"items": [[_encode(name, key), item] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        return [_encode(name, item) for item in value]
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(f"{name}= holds a {type(value).__name__}, which JSON cannot. Set it after loading.")


def _may_be_replaced(path: Path) -> bool:
    """Whether a file is an earlier saved transform, or is empty, as a temporary file is."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(_START)
    return not start or FORMAT.encode() in start


def save_transform(transform: Savable, path: str | PathLike[str], overwrite: bool = False) -> None:
    check_free(Path(path), overwrite or _may_be_replaced(Path(path)))
    document = {"format": FORMAT, "version": VERSION, "root": _encode("transform", transform)}
    Path(path).write_text(json.dumps(document, indent=2) + "\n", encoding="utf-8")
