"""Write a file or a folder whole, or not at all."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def staged(path: str | PathLike[str]) -> Iterator[Path]:
    """A place to write, which takes `path`'s place only once the block has ended without an error."""
    target = Path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".sibyl-", dir=target.parent) as folder:
        draft = Path(folder) / "draft"
        yield draft
        put_in_place(draft, target)


def put_in_place(draft: Path, target: Path) -> None:
    """Move a finished file to its name. A file that it replaces passes on its mode, so a private one stays private."""
    target.parent.mkdir(parents=True, exist_ok=True)
    if target.is_file():
        shutil.copymode(target, draft)
    draft.replace(target)


def write_json(path: str | PathLike[str], document: object) -> None:
    with staged(path) as draft:
        draft.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
