"""The file in which moderators' decisions gather, as rows that `sibyl train` reads."""

from __future__ import annotations

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import BinaryIO

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.formats import Format, compression_of, format_of

MAX_FILE_BYTES = 2**30
"""Millions of decisions. Without a limit, a client could fill the disk."""
_OWNER_ONLY = 0o600


class FeedbackFile:
    """A JSON Lines file that is only ever added to. It is opened for each row, so it can be moved away at any time.

    Examples:
        `FeedbackFile("decisions.jsonl").add("You fool.", is_toxic=True)` adds the line
        `{"text": "You fool.", "label": "toxic", "time": "2027-01-02T09:30:00+00:00"}`.
    """

    def __init__(self, path: str | Path) -> None:
        if format_of(path) is not Format.JSONL or compression_of(path):
            raise InputError(Option("feedback"), f" needs a file whose name ends in .jsonl, not {str(path)!r}.")
        self.path = Path(path)
        self._turn = Lock()
        # A path that cannot be written should stop the server from starting, not lose the first decision.
        self._open().close()

    def add(self, text: str, is_toxic: bool) -> None:
        """Add a row, or raise `OSError` and leave the file as it was."""
        time = datetime.now(UTC).isoformat(timespec="seconds")
        row = {"text": text, "label": "toxic" if is_toxic else "non-toxic", "time": time}
        line = json.dumps(row, ensure_ascii=False).encode() + b"\n"
        with self._turn, self._open() as file:
            size = file.seek(0, os.SEEK_END)
            if size and _last_byte(file) != b"\n":
                line = b"\n" + line
            if size + len(line) > MAX_FILE_BYTES:
                raise OSError(f"The file has reached its limit of {MAX_FILE_BYTES:,} bytes.")
            if file.write(line) < len(line):
                file.truncate(size)  # Half a line would make the whole file unreadable.
                raise OSError("The disk is full.")

    def _open(self) -> BinaryIO:
        return open(self.path, "a+b", buffering=0, opener=lambda path, flags: os.open(path, flags, _OWNER_ONLY))


def _last_byte(file: BinaryIO) -> bytes:
    file.seek(-1, os.SEEK_END)
    return file.read(1)
