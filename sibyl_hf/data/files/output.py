"""Where rows go: a file, a dataset folder or standard output. They appear whole or not at all."""

from __future__ import annotations

import bz2
import codecs
import gzip
import lzma
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

from sibyl_hf.data.atomic import staged
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.formats import (
    STANDARD_STREAM,
    SUFFIXES,
    Format,
    compression_of,
    format_of,
    without_compression,
)
from sibyl_hf.data.guard import check_free

_FOLDER_FILE = "train.parquet"
"""The one file of a dataset folder."""


@dataclass(frozen=True)
class Output:
    """A place for rows.

    Attributes:
        path: A file, whose extension picks the format. A name without one gives a dataset folder, and `-` is
            standard output.
        overwrite: Whether a file that is already there may be replaced.
        format: The format, where the name does not tell it.

    Examples:
        >>> Output("scored.csv.gz").stated_format
        <Format.CSV: 'csv'>
    """

    path: str | Path
    overwrite: bool = False
    format: Format | None = None

    def __str__(self) -> str:
        return "standard output" if self.is_stream else str(self.path)

    @property
    def is_stream(self) -> bool:
        return str(self.path) == STANDARD_STREAM

    @property
    def _is_folder(self) -> bool:
        return not self.is_stream and not self.format and not Path(self.path).suffix

    @property
    def file(self) -> Path:
        return Path(self.path) / _FOLDER_FILE if self._is_folder else Path(self.path)

    @property
    def stated_format(self) -> Format | None:
        """None for standard output, unless a format was given."""
        return self.format or format_of(self.file)

    def check(self, input_name: str | Path) -> None:
        """Refuse, before any work, an output that would destroy something."""
        if self.is_stream:
            return
        if self.stated_format is None:
            raise InputError(f"Cannot write {self}. Its extension must be one of {', '.join(SUFFIXES)}, or none.")
        if self._is_within(Path(input_name)):
            raise InputError(f"{self} is the input. Choose another output.")
        if self._is_folder and self._holds_other_things():
            raise InputError(f"{self} is in the way. Choose a file's name, or a new or empty folder.")
        check_free(self.file, self.overwrite)

    def _is_within(self, origin: Path) -> bool:
        if not (self.file.exists() and origin.exists()):
            return False
        return self.file.samefile(origin) or origin.resolve() in self.file.resolve().parents

    def _holds_other_things(self) -> bool:
        """Whatever else is in a dataset's folder would be read as part of it."""
        folder = Path(self.path)
        if not folder.is_dir():
            return folder.exists()
        return any(path != self.file for path in folder.glob("[!.]*"))

    @contextmanager
    def opened(self) -> Iterator[IO[bytes]]:
        """A file to write to, which is put in place only if the block ends without an error."""
        if self.is_stream:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        same_disk = next(folder for folder in self.file.resolve().parents if folder.exists())
        # A file without a name leaves nothing behind, even when the process is killed outright.
        with TemporaryFile(dir=same_disk) as unnamed:
            yield unnamed
            unnamed.seek(0)
            with staged(self.file) as draft:
                with self._packed(draft) as packed:
                    shutil.copyfileobj(unnamed, packed)
                check_free(self.file, self.overwrite)  # Another run may have written it meanwhile.

    @contextmanager
    def _packed(self, path: Path) -> Iterator[Any]:
        compression = compression_of(self.file)
        inner_name = without_compression(self.file).name
        with ExitStack() as stack:
            file: Any = stack.enter_context(path.open("wb"))
            if compression == ".gz":
                # Level 6 is the gzip program's own. Without a time, equal rows give an equal file.
                file = gzip.GzipFile(inner_name, "wb", compresslevel=6, fileobj=file, mtime=0)
            elif compression == ".bz2":
                file = bz2.BZ2File(file, "wb")
            elif compression == ".xz":
                file = lzma.LZMAFile(file, "wb")  # noqa: SIM115 (the stack closes it)
            elif compression == ".zip":
                archive = stack.enter_context(ZipFile(file, "w", ZIP_DEFLATED))
                file = archive.open(inner_name, "w", force_zip64=True)
            yield stack.enter_context(file)


@contextmanager
def encoded(file: IO[bytes], encoding: str) -> Iterator[IO[str]]:
    """A file as text. Unlike `TextIOWrapper`, this never closes it, and writes a BOM to a pipe too."""
    try:
        yield cast(IO[str], codecs.getwriter(encoding)(file))
    except UnicodeEncodeError as error:
        character = error.object[error.start]
        raise InputError(f"{character!a} cannot be written in {encoding}. Save the input as UTF-8.") from None
