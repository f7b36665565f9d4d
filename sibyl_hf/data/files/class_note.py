"""Remember the classes of a file whose labels are vectors or indices.

Neither `[0, 0, 1]` nor `2` says that its class is "3 stars", and CSV and JSON have no place for that but a new column,
which programs that read the file would not expect. So a small hidden file beside it holds the names.
"""

from __future__ import annotations

import json
import shutil
from dataclasses import replace
from pathlib import Path

from sibyl_hf.data.atomic import write_json
from sibyl_hf.data.guard import checksum
from sibyl_hf.data.labels import Classes

FORMAT = "sibyl-hf/classes"
VERSION = 1
_FLAGS = ("multi_label", "indexed", "listed")


def _note_path(data: Path) -> Path:
    return data.with_name(f".{data.name}.classes.json")


def write_class_note(data: Path, label_column: str, classes: Classes) -> None:
    note = {
        "format": FORMAT,
        "version": VERSION,
        "sha256": checksum(data),
        "label_column": label_column,
        "classes": classes.spec,
        **{flag: getattr(classes, flag) for flag in _FLAGS},
    }
    write_json(_note_path(data), note)
    shutil.copymode(data, _note_path(data))  # The names may be as private as the rows.


def read_class_note(data: Path, label_column: str) -> Classes | None:
    """The noted classes, unless the file has changed since, when they may no longer be true."""
    try:
        note = json.loads(_note_path(data).read_bytes())
    except (OSError, ValueError):
        return None
    is_readable = isinstance(note, dict) and note.get("format") == FORMAT and note["version"] <= VERSION
    if not is_readable or note["label_column"] != label_column or note["sha256"] != checksum(data):
        return None
    return replace(Classes.given(note["classes"]), **{flag: note[flag] for flag in _FLAGS})
