"""Open a file as bytes or as text, whether it is plain, compressed or piped in."""

from __future__ import annotations

import bz2
import codecs
import gzip
import json
import lzma
import shutil
import sys
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.formats import STANDARD_STREAM, compression_of, format_of
from sibyl_hf.data.files.options import ReadOptions

_UNPACKING_ERRORS = (EOFError, OSError, zlib.error, lzma.LZMAError, BadZipFile)


class InputFile:
    """A file that can be opened any number of times. A pipe is copied to a temporary file for that."""

    def __init__(self, name: str, options: ReadOptions) -> None:
        self.name = "standard input" if name == STANDARD_STREAM else name
        self.options = options
        self.is_piped = name == STANDARD_STREAM or not Path(name).is_file()
        self._path = self._copy_of_pipe(name) if self.is_piped else Path(name)
        self._open = _OPENERS[compression_of(name)]
        self.format = options.format or format_of(name)
        if self.format is None and compression_of(name) == ".zip":
            with self._reading(), ZipFile(self._path) as archive:
                self.format = format_of(_only_member(archive))
        if options.max_bytes is not None:
            with self.open_bytes() as file:
                file.seek(options.max_bytes)
                self.check_size(options.max_bytes + len(file.read(1)))

    def _copy_of_pipe(self, name: str) -> Path:
        folder = mkdtemp(prefix="sibyl-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        path = Path(folder) / "input"
        with path.open("wb") as copy:
            if name == STANDARD_STREAM:
                shutil.copyfileobj(sys.stdin.buffer, copy)
            else:
                with open(name, "rb") as pipe:
                    shutil.copyfileobj(pipe, copy)
        return path

    def check_size(self, unpacked_bytes: int) -> None:
        limit = self.options.max_bytes
        if limit is not None and unpacked_bytes > limit:
            raise InputError(f"{self.name} is over the limit of {limit:,} bytes once unpacked.")

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except _UNPACKING_ERRORS as error:
            if isinstance(error, OSError) and error.errno is not None:
                raise  # The system's own errors have a number, unlike those of gzip and bz2.
            raise InputError(f"{self.name} is damaged, or is not what its extension says: {error}.") from None

    @contextmanager
    def open_bytes(self) -> Iterator[IO[bytes]]:
        with self._reading(), self._open(self._path, "rb") as file:
            yield file

    def first_bytes(self, count: int) -> bytes:
        with self.open_bytes() as file:
            return file.read(count)

    @cached_property
    def encoding(self) -> str:
        """The encoding that the file's BOM declares, or else the one that was given, or else UTF-8."""
        declared = json.detect_encoding(self.first_bytes(4))  # This reads the BOM of any text, not only of JSON.
        if declared != "utf-8" or not self.options.encoding:
            return declared
        try:
            "".encode(self.options.encoding)
            return codecs.lookup(self.options.encoding).name
        except LookupError:
            raise InputError(f"There is no encoding named {self.options.encoding!r}.") from None

    @contextmanager
    def open_text(self) -> Iterator[IO[str]]:
        """The file's text, with its line endings as they are."""
        try:
            with self.open_bytes() as file:
                yield TextIOWrapper(file, self.encoding, newline="")
        except UnicodeDecodeError as error:
            excerpt = error.object[max(error.start - 20, 0) : error.end + 20]
            raise InputError(
                f"{self.name} is not {self.encoding.upper()}, near {excerpt!r}. Give its encoding, such as ",
                Option("encoding", "cp1252"),
                " for Excel's plain CSV.",
            ) from None

    def first_lines(self, count: int) -> list[str]:
        with self.open_text() as text:
            return list(islice(text, count))


def _only_member(archive: ZipFile) -> str:
    # macOS adds a folder of its own to the archives that it makes.
    names = [item.filename for item in archive.infolist() if not item.is_dir() and "__MACOSX" not in item.filename]
    if len(names) != 1:
        raise InputError(f"{archive.filename} holds {len(names)} files. Unpack it, and name the file or the folder.")
    return names[0]


def _open_zipped(path: Path, _mode: str) -> IO[bytes]:
    with ZipFile(path) as archive:
        return archive.open(_only_member(archive))  # The member keeps the archive's file open.


_OPENERS: dict[str, Callable[[Path, str], Any]] = {
    "": open,
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zipped,
}
