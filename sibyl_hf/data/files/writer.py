"""Write batches to a file by its extension, whole or not at all."""

from __future__ import annotations

import codecs
import csv
import json
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from sibyl_hf.data.atomic import staged
from sibyl_hf.data.files.reader import SUFFIXES, Batch

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"[+-]?\d+(?:[.,]\d+)?(?:[eE][+-]?\d+)?")


def check_target(target: Path, source: str, columns: Sequence[str]) -> None:
    """Refuse, before any work, an output that would destroy or drop something."""
    suffix, origin = target.suffix.lower(), Path(source)
    if (
        target.exists()
        and origin.exists()
        and (target.samefile(origin) or origin.resolve() in target.resolve().parents)
    ):
        raise ValueError(f"{target} is the input. Choose another output.")
    if suffix and suffix not in SUFFIXES:
        raise ValueError(
            f"Cannot write {target}. Its extension must be one of {', '.join(SUFFIXES)}, or none for a folder."
        )
    if target.exists() and (target.is_dir() == bool(suffix) or (target.is_dir() and any(target.iterdir()))):
        raise ValueError(f"{target} is in the way. Choose a file's name, or a new or empty folder.")
    if suffix == ".txt" and len(columns) > 1:
        raise ValueError(
            f"A .txt file holds text alone, and would lose the columns of {list(columns)}. Use .csv or .jsonl."
        )


def write(target: Path, batches: Iterable[Batch], features: Callable[[], Any]) -> None:
    """`features` is called only for Parquet, which needs the types first."""
    suffix = target.suffix.lower()
    target.parent.mkdir(parents=True, exist_ok=True)
    # A file without a name leaves nothing behind, even when the process is killed outright.
    with TemporaryFile(dir=target.parent) as spool:
        if suffix in (".parquet", ""):
            schema = features().arrow_schema
            try:
                with pq.ParquetWriter(spool, schema) as parquet:
                    for batch in batches:
                        parquet.write_table(pa.table(batch, schema=schema))
            except pa.ArrowException as error:
                raise ValueError(f"Parquet cannot hold these columns: {error} Use .jsonl.") from None
        else:
            _write_text(spool, suffix, batches)
        spool.seek(0)
        with staged(target) as draft:
            if not suffix:
                draft.mkdir()
            with (draft if suffix else draft / "train.parquet").open("wb") as file:
                shutil.copyfileobj(spool, file)


def _write_text(spool: IO[bytes], suffix: str, batches: Iterable[Batch]) -> None:
    # Inside a JSON string, this error handler writes a lone surrogate as its valid escape.
    file = codecs.getwriter("utf-8")(spool, "backslashreplace")
    table = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",")
    encode = json.JSONEncoder(ensure_ascii=False, default=_spelled).encode
    for number, batch in enumerate(batches):
        # JSON has no NaN, and a spreadsheet shows a missing number as an empty cell.
        rows = zip(*([None if value != value else value for value in column] for column in batch.values()), strict=True)
        if suffix in (".csv", ".tsv"):
            table.writerows(map(_cell, row) for row in ([batch, *rows] if number == 0 else rows))
        elif suffix == ".txt":
            file.write("".join(_line(text) for (text,) in rows))
        else:
            file.write("".join(f"{encode(dict(zip(batch, row, strict=True)))}\n" for row in rows))


def _spelled(value: Any) -> str:
    if isinstance(value, bytes):
        raise ValueError("A column holds binary data, which only .parquet can keep.")
    return str(value)


def _cell(value: Any) -> Any:
    """A cell that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(value, str):
        return f"'{value}" if _FORMULA.match(value) and not _NUMBER.fullmatch(value) else value
    return json.dumps(value, ensure_ascii=False, default=_spelled) if isinstance(value, list | dict | bytes) else value


def _line(text: str | None) -> str:
    if text and ("\n" in text or "\r" in text):
        raise ValueError("A text holds a line break, which a .txt file cannot keep. Use .csv or .jsonl.")
    return f"{text or ''}\n"
