"""The file formats, and how a file's name tells them."""

from __future__ import annotations

from enum import StrEnum
from pathlib import PurePath

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zip")
STANDARD_STREAM = "-"
"""As a file's name, this stands for standard input or standard output."""


class Format(StrEnum):
    """Each value is the format's extension."""

    CSV = "csv"
    TSV = "tsv"
    XLSX = "xlsx"
    JSONL = "jsonl"
    JSON = "json"
    PARQUET = "parquet"
    TXT = "txt"


_BY_SUFFIX = {f".{one}": one for one in Format} | {".ndjson": Format.JSONL}
SUFFIXES = tuple(_BY_SUFFIX)


def compression_of(name: str | PurePath) -> str:
    """`".gz"` for `reviews.csv.gz`, and `""` for `reviews.csv`."""
    suffix = PurePath(name).suffix.lower()
    return suffix if suffix in COMPRESSIONS else ""


def without_compression(name: str | PurePath) -> PurePath:
    """`reviews.csv` for both `reviews.csv.gz` and `reviews.csv`."""
    path = PurePath(name)
    return path.with_suffix("") if compression_of(path) else path


def format_of(name: str | PurePath) -> Format | None:
    """`Format.CSV` for `reviews.csv` and `reviews.CSV.gz`, and None for an extension that we do not know."""
    return _BY_SUFFIX.get(without_compression(name).suffix.lower())


def is_surely_a_path(name: str) -> bool:
    """Whether a name cannot be one on the Hub, which is `name` or `owner/name`."""
    return name.startswith((".", "/", "~")) or name.endswith("/") or name.count("/") > 1 or "\\" in name
