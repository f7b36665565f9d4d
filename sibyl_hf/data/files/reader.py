"""The one reader behind every command: a file, standard input, a dataset folder or a Hub name."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.arrow_tables import DatasetTable, ParquetFile
from sibyl_hf.data.files.delimited import DelimitedFile
from sibyl_hf.data.files.formats import (
    STANDARD_STREAM,
    SUFFIXES,
    Format,
    compression_of,
    format_of,
    is_surely_a_path,
    without_compression,
)
from sibyl_hf.data.files.input_file import InputFile
from sibyl_hf.data.files.json_rows import JsonFile
from sibyl_hf.data.files.options import ReadOptions, name_key
from sibyl_hf.data.files.plain_text import open_text_file
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import Shards, Table

SPLITS = ("train", "validation", "test")
_NOT_DATA = ("readme", "license", "dataset_info", "dataset_infos")
"""Files of these names stand beside the data in a dataset's folder."""
_OTHER_SHEETS = (".xls", ".xlsm", ".ods", ".numbers")
_PIPED_STARTS = {b"PAR1": Format.PARQUET, b"PK\x03\x04": Format.XLSX}

Tables = dict[str, Callable[[], Table]]
"""For each split, a function that opens it."""


def open_source(
    name: str | Path, options: ReadOptions | None = None, split: str | None = None, prefer: Sequence[str] = SPLITS
) -> Source:
    """Open the split that is named, or else the first of `prefer` that there is.

    Examples:
        >>> source = open_source("tickets.xlsx", ReadOptions(text_column=["subject", "body"]))  # doctest: +SKIP
        >>> source.rows, source.text_columns  # doctest: +SKIP
        (120, ['Subject', 'Body'])
    """
    splits = open_splits(name, options)
    chosen = split or next(one for one in (*prefer, *splits) if one in splits)
    if chosen not in splits:
        raise InputError(f"{name} has no split {chosen!r}. Its splits are {list(splits)}.")
    return splits[chosen]()


def open_splits(name: str | Path, options: ReadOptions | None = None) -> dict[str, Callable[[], Source]]:
    """For each split, a function that opens it. A file is one split, `train`."""
    options = options or ReadOptions()
    shown = "standard input" if str(name) == STANDARD_STREAM else str(name)
    spellings: dict[str, str] = {}

    def open_split(open_table: Callable[[], Table]) -> Source:
        return Source(shown, open_table(), options, spellings)

    return {split: partial(open_split, open_table) for split, open_table in _find_tables(str(name), options).items()}


def _find_tables(name: str, options: ReadOptions) -> Tables:
    path = Path(name)
    if name == STANDARD_STREAM or (path.exists() and not path.is_dir()):
        return _in_file(InputFile(name, options))
    if path.is_dir():
        is_saved_dataset = (path / "state.json").exists() or (path / "dataset_dict.json").exists()
        if is_saved_dataset:
            return _through_datasets(name, saved=True)
        return _in_folder(path, options) or _through_datasets(name)
    has_extension = format_of(name) or compression_of(name) or path.suffix.lower() in _OTHER_SHEETS
    if has_extension or is_surely_a_path(name):
        raise FileNotFoundError(f"There is no file or folder {name}.")
    return _through_datasets(name)


def _in_file(file: InputFile) -> Tables:
    kind = file.format or (_piped_format(file) if file.is_piped else None)
    if kind is None:
        raise InputError(f"Cannot read {file.name}. Its extension must be one of {', '.join(SUFFIXES)}.")
    if kind is Format.XLSX:
        return _in_workbook(file)
    return {"train": partial(_TABLES[kind], file)}


def _piped_format(file: InputFile) -> Format:
    """A pipe has no extension, so its start has to tell."""
    binary = _PIPED_STARTS.get(file.first_bytes(4))
    if binary:
        return binary
    with file.open_text() as text:
        start = "".join(text.read(1000).split())
    return Format.JSONL if start.startswith(('{"', "[{", '["')) else Format.TXT


def _in_workbook(file: InputFile) -> Tables:
    from sibyl_hf.data.files.workbook import Sheet, sheets_with_text  # openpyxl is slow to import.

    titles = sheets_with_text(file)
    if len(titles) == 1:
        return {"train": partial(Sheet, file, titles[0])}
    if all(name_key(title) in SPLITS for title in titles):
        return {name_key(title): partial(Sheet, file, title) for title in titles}
    raise InputError(
        f"Several sheets of {file.name} have the text column: {titles}. Name one with ", Option("sheet"), "."
    )


def _in_folder(folder: Path, options: ReadOptions) -> Tables:
    """The splits of a folder, by the files' names. Empty where that is better left to the `datasets` library."""
    files = [path for path in sorted(folder.iterdir()) if _is_data_file(path)]
    by_split = defaultdict(list)
    for path in files:
        split = next((split for split in SPLITS if path.name.lower().startswith(split)), None)
        by_split[split].append(path)
    if any(len(paths) > 1 and Format.PARQUET in map(format_of, paths) for paths in by_split.values()):
        return {}
    if None in by_split and len(by_split) > 1:
        raise InputError(f"Cannot tell which split {by_split[None][0]} is. Start its name with {', '.join(SPLITS)}.")
    return {split or "train": partial(_open_files, paths, options) for split, paths in by_split.items()}


def _is_data_file(path: Path) -> bool:
    is_hidden = path.name.startswith((".", "~$"))  # Excel keeps "~$name.xlsx" beside an open workbook.
    return format_of(path) is not None and not is_hidden and without_compression(path).stem.lower() not in _NOT_DATA


def _open_files(paths: list[Path], options: ReadOptions) -> Table:
    tables = [open_table() for path in paths for open_table in _in_file(InputFile(str(path), options)).values()]
    return tables[0] if len(tables) == 1 else Shards(tables)


def _through_datasets(name: str, saved: bool = False) -> Tables:
    import datasets

    try:
        loaded = datasets.load_from_disk(name) if saved else datasets.load_dataset(name)
    except (datasets.exceptions.DatasetsError, OSError) as error:
        place = "" if Path(name).exists() else " It is no file or folder here, and the Hub gave no such dataset."
        raise InputError(f"Cannot read {name}.{place} {error.__cause__ or error}") from None
    splits = loaded if isinstance(loaded, dict) else {"train": loaded}
    return {str(split): partial(DatasetTable, rows) for split, rows in splits.items()}


_TABLES: dict[Format, Callable[[InputFile], Table]] = {
    Format.CSV: DelimitedFile,
    Format.TSV: DelimitedFile,
    Format.JSONL: JsonFile,
    Format.JSON: JsonFile,
    Format.PARQUET: ParquetFile,
    Format.TXT: open_text_file,
}
