"""Find a transform by its name, or load a saved one."""

from __future__ import annotations

import json
import re
from os import PathLike
from pathlib import Path
from typing import Any

from sibyl_hf.transforms.base import TRANSFORMS, Transform
from sibyl_hf.transforms.compose import Compose, Sample
from sibyl_hf.transforms.saving import FORMAT, VERSION


def _decode(node: dict[str, Any]) -> object:
    if node.keys() == {"pattern", "flags"}:
        return re.compile(node["pattern"], node["flags"])
    if node.keys() == {"items"}:
        return {tuple(key): item for key, item in node["items"]}
    if node.keys() == {"transform", "arguments"}:
        return transform_class(node["transform"])(**node["arguments"])
    return node


def transform_class(name: str) -> type[Transform]:
    """The class of this name, in any letter case."""
    from difflib import get_close_matches

    known = {key.lower(): kind for key, kind in (TRANSFORMS | {"Compose": Compose, "Sample": Sample}).items()}
    if name.lower() not in known:
        close = [known[match].__name__ for match in get_close_matches(name.lower(), known)]
        raise ValueError(f"There is no transform named {name!r}. Try one of {close or sorted(TRANSFORMS)}.")
    return known[name.lower()]


def load_transform(path: str | PathLike[str]) -> Transform:
    """Read a transform that `Transform.save` wrote.

    Examples:
        >>> import tempfile
        >>> from sibyl_hf import WordDeletion
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     WordDeletion(rate=0.2).save(f"{folder}/deletion.json")
        ...     load_transform(f"{folder}/deletion.json")
        WordDeletion(rate=0.2)
    """
    content = Path(path).read_bytes()
    try:
        header = json.loads(content)
        if not isinstance(header, dict) or header.get("format") != FORMAT:
            raise ValueError("it is not a saved transform")
        if header["version"] > VERSION:
            raise ValueError(f"its format version {header['version']} needs a newer sibyl-hf")
        transform = json.loads(content, object_hook=_decode)["root"]
        if not isinstance(transform, Transform):
            raise ValueError("it holds no transform")
    except (ValueError, TypeError, KeyError, re.error) as error:
        raise ValueError(f"Cannot load {path}: {error}") from None
    return transform
