"""The one guard on what we write: nothing of the user's is replaced or deleted without `--overwrite`, and then only
the files that we write."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from filelock import FileLock, Timeout

from sibyl_hf.data.atomic import put_in_place, write_json
from sibyl_hf.data.errors import InputError, Option

_LOCK = ".sibyl.lock"
_RECORD = ".sibyl-files.json"
"""For each kind of output in a folder, the files that we wrote and their checksums."""


def check_free(path: Path, overwrite: bool) -> None:
    """Refuse a path where a file may not be written."""
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is in the way, and is not a file. Choose another output.")
    if os.path.lexists(path) and not overwrite:
        raise InputError(f"{path} already exists. Choose another output, or pass ", Option("overwrite", True), ".")


class OutputFolder(PathLike[str]):
    """A folder that this run alone writes to. `claim_folder` makes one."""

    def __init__(self, path: Path, overwrite: bool) -> None:
        self.path = path
        self.overwrite = overwrite

    def __fspath__(self) -> str:
        return str(self.path)

    def __str__(self) -> str:
        return str(self.path)

    def is_ours(self, name: str) -> bool:
        """Whether we wrote this file, and nobody has changed it since."""
        path = self.path / name
        recorded = {files[name] for files in self._record().values() if name in files}
        return bool(recorded) and path.is_file() and checksum(path) in recorded

    @contextmanager
    def staged(self, kind: str) -> Iterator[Path]:
        """An empty folder to write in. Its files are moved into this one if the block ends without an error.

        Args:
            kind: What is written, such as "model" or "report". Unchanged files that are left over from our earlier
                output of that kind are removed, so that two models never mix.
        """
        with TemporaryDirectory(prefix=".sibyl-", dir=self.path) as scratch:
            draft = Path(scratch) / self.path.resolve().name  # A model's card takes its title from this name.
            draft.mkdir()
            yield draft
            names = [path.relative_to(draft).as_posix() for path in sorted(draft.rglob("*")) if path.is_file()]
            self._check_or_set_aside(draft, names)
            self._move_in(draft, names, kind)

    def _check_or_set_aside(self, draft: Path, names: list[str]) -> None:
        """A file in the way that nobody foresaw must cost neither that file nor the finished work."""
        try:
            for name in names:
                check_free(self.path / name, self.overwrite or self.is_ours(name))
        except InputError as error:
            aside = Path(mkdtemp(prefix="unsaved-", dir=self.path)) / draft.name
            draft.rename(aside)
            raise InputError(*error.args, f" The new files are in {aside}.") from None

    def _move_in(self, draft: Path, names: list[str], kind: str) -> None:
        record = self._record()
        left_over = [name for name in record.get(kind, {}) if name not in names and self.is_ours(name)]
        record[kind] = {name: checksum(draft / name) for name in names}
        for name in names:
            put_in_place(draft / name, self.path / name)
        for name in left_over:
            # A folder that came from somebody else may hold any record.
            if self.path.resolve() in (self.path / name).resolve().parents:
                (self.path / name).unlink()
        write_json(self.path / _RECORD, record)

    def _record(self) -> dict[str, dict[str, str]]:
        try:
            return dict(json.loads((self.path / _RECORD).read_bytes()))
        except (FileNotFoundError, ValueError):
            return {}  # Without a record, every file is the user's.


@contextmanager
def claim_folder(
    out: str | PathLike[str], names: Iterable[str], overwrite: bool = False, replace_ours: bool = False
) -> Iterator[OutputFolder]:
    """Lock a folder for one run, and refuse before any work if a file that the run will write is already there.

    Args:
        out: The folder, which is made if need be. One that this run has already claimed is passed through.
        names: The files that will be written.
        overwrite: Whether those may be replaced. No other file is ever touched.
        replace_ours: Whether those may be replaced that we wrote ourselves and that are unchanged. This suits
            results that are quick to make again, and never a model.

    Examples:
        >>> with claim_folder("report", ["report.json"]) as folder:  # doctest: +SKIP
        ...     with folder.staged("report") as draft:
        ...         (draft / "report.json").write_text("{}")
    """
    if isinstance(out, OutputFolder):
        yield out
        return
    folder = OutputFolder(Path(out), overwrite)
    if folder.path.exists() and not folder.path.is_dir():
        raise InputError(f"{out} is a file. Choose a folder for the output.")
    with _locked(folder.path):
        for name in names:
            check_free(folder.path / name, overwrite or (replace_ours and folder.is_ours(name)))
        yield folder


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The system frees the lock when a process dies, so a killed run blocks no later one."""
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another run is writing to {folder}. Wait for it, or choose another output.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete an open file, but there `release` deletes it.
            (folder / _LOCK).unlink()
        lock.release()
        if is_new:
            with suppress(OSError):  # It is removed only if the run left it empty.
                folder.rmdir()


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
