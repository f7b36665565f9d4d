"""The one reader behind every command: a file, a dataset folder or a Hub name."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from sibyl_hf.data.files import label_cells
from sibyl_hf.data.files.formats import READERS, same_name

Batch = dict[str, list[Any]]
BATCH_ROWS = 2000
SUFFIXES = (*READERS, ".parquet")
_SPLITS = ("train", "validation", "test")


class Source:
    """One split, which can be read in batches any number of times. Opening it checks every row."""

    def __init__(
        self, name: str, read: Callable[[], Iterator[Batch]], schema: Any, text_column: str, label_column: str
    ) -> None:
        self.name, self._read, self._schema = name, read, schema
        self.rows, columns = 0, dict.fromkeys(schema.names if schema else ())
        cells: Counter[str] = Counter()
        for batch in self._batches():
            self._check_types(batch, text_column, str | None, "a string")
            self._check_types(batch, label_column, str | int | float | list | None, "a class or a list of shares")
            self.rows += len(next(iter(batch.values()), ()))
            columns |= dict.fromkeys(batch)
            if schema is None and (column := self._resolve(batch, label_column) or self._resolve(batch, "labels")):
                cells.update(
                    cell for cell in batch[column] if isinstance(cell, str) and not label_cells.is_vector(cell)
                )
        if not self.rows:
            raise ValueError(f"{name} has no rows.")
        self.columns = list(columns)
        self.text_column = self._required(text_column, "text_column")
        found = self._resolve(columns, label_column) or self._resolve(columns, "labels")
        self.label_column = found if label_column == "label" else None
        if label_column not in ("label", ""):
            self.label_column = self._required(label_column, "label_column")
        self._meanings = label_cells.meanings(cells)

    @property
    def typed(self) -> bool:
        """Whether the source declares its columns' types, as a text file does not."""
        return self._schema is not None

    def _check_types(self, batch: Batch, column: str, kinds: Any, expected: str) -> None:
        for row, value in enumerate(batch.get(self._resolve(batch, column) or "", ()), self.rows + 1):
            if not isinstance(value, kinds):
                raise ValueError(f"{self.name}, row {row}: {column} is {value!r:.60}, which is not {expected}.")

    def _resolve(self, columns: Collection[str], wanted: str) -> str | None:
        matches = [name for name in columns if same_name(name, wanted)]
        if len(matches) > 1:
            raise ValueError(f"{self.name} has several columns like {wanted!r}: {matches}.")
        return matches[0] if matches else None

    def _required(self, wanted: str, argument: str) -> str:
        if found := self._resolve(self.columns, wanted):
            return found
        raise ValueError(f"{self.name} has no column {wanted!r}. Its columns are {self.columns}. Pass {argument}=.")

    def _batches(self) -> Iterator[Batch]:
        try:
            yield from self._read()
        except UnicodeDecodeError:
            raise ValueError(
                f'{self.name} is not UTF-8. Save it as UTF-8, or as "CSV UTF-8" in a spreadsheet.'
            ) from None

    def batches(self, parse_labels: bool = False) -> Iterator[Batch]:
        """Every column of every row, in order. Labels stay as they are written unless `parse_labels`."""
        for batch in self._batches():
            size = len(next(iter(batch.values()), ()))
            batch = {name: batch.get(name) or [None] * size for name in self.columns}
            if parse_labels and self._schema is None and self.label_column:
                batch[self.label_column] = [self._label(cell) for cell in batch[self.label_column]]
            yield batch

    def _label(self, cell: Any) -> Any:
        if not isinstance(cell, str):
            return cell
        return self._meanings[cell] if cell in self._meanings else label_cells.vector(cell)

    @cached_property
    def features(self) -> Any:
        """The `datasets` features, which hold class names where the source has them."""
        from datasets import Features

        if self._schema is not None:
            return Features.from_arrow_schema(self._schema)
        schemas = [self._table(batch).schema for batch in self.batches()]
        try:
            return Features.from_arrow_schema(pa.unify_schemas(schemas, promote_options="permissive"))
        except pa.ArrowException as error:
            raise ValueError(f"A column of {self.name} mixes types: {error}") from None

    def _table(self, batch: Batch) -> Any:
        columns = {}
        for name, values in batch.items():
            try:
                columns[name] = pa.array(values, self._schema.field(name).type if self._schema else None)
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise ValueError(f"The column {name!r} of {self.name} cannot be stored as one type: {error}") from None
        return pa.table(columns)

    def dataset(self, keep: Callable[[int, Batch], Sequence[int]] | None = None) -> Any:
        """The text and labels, as columns `text` and `label`. `keep` picks from each batch, given its first row."""
        from datasets import Dataset, DatasetInfo, Features

        names = {self.text_column: "text"} | ({self.label_column: "label"} if self.label_column else {})
        tables, start = [], 0
        for batch in self.batches(parse_labels=True):
            table = self._table({name: batch[name] for name in names})
            tables.append(table if keep is None else table.take(pa.array(keep(start, batch), pa.int64())))
            start += len(table)
        try:
            whole = pa.concat_tables(tables, promote_options="permissive").rename_columns(list(names.values()))
        except pa.ArrowException as error:
            raise ValueError(f"A column of {self.name} mixes types: {error}") from None
        features = Features.from_arrow_schema(whole.schema)
        if self.typed and self.label_column:
            features["label"] = self.features[self.label_column]
        return Dataset(whole, info=DatasetInfo(features=features))


def _records(paths: list[Path], text_column: str) -> Iterator[Batch]:
    records = (record for path in paths for record in READERS[path.suffix.lower()](path, text_column))
    while chunk := list(islice(records, BATCH_ROWS)):
        names = dict.fromkeys(name for record in chunk for name in record)
        yield {name: [record.get(name) for record in chunk] for name in names}


def _parquet(path: Path) -> Iterator[Batch]:
    with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
        yield from (batch.to_pydict() for batch in file.iter_batches(BATCH_ROWS, use_threads=False))


def _arrow(dataset: Any) -> Iterator[Batch]:
    return (table.to_pydict() for table in dataset.with_format("arrow").iter(BATCH_ROWS))


def open_splits(name: str, text_column: str = "text", label_column: str = "label") -> dict[str, Callable[[], Source]]:
    """For each split, a function that opens it. A file is one split, `train`."""

    def open_file(path: Path) -> Source:
        if path.suffix.lower() != ".parquet":
            return Source(str(path), partial(_records, [path], text_column), None, text_column, label_column)
        return Source(str(path), partial(_parquet, path), pq.read_schema(path), text_column, label_column)

    path = Path(name)
    if path.is_file():
        if path.suffix.lower() not in SUFFIXES:
            raise ValueError(f"Cannot read {name}. Its extension must be one of {', '.join(SUFFIXES)}.")
        return {"train": partial(open_file, path)}
    if not path.exists() and (path.suffix.lower() in SUFFIXES or name.startswith((".", "/")) or name.count("/") > 1):
        raise FileNotFoundError(f"There is no file or folder {name}.")
    files = [
        file
        for file in sorted(path.glob("*"))
        if file.suffix.lower() in SUFFIXES and file.stem.upper() not in ("README", "LICENSE")
    ]
    stems = [file.stem.lower() for file in files]
    if files and (len(files) == 1 or all(stem in _SPLITS and stems.count(stem) == 1 for stem in stems)):
        return {
            stem if stem in _SPLITS else "train": partial(open_file, f) for stem, f in zip(stems, files, strict=True)
        }
    if files and all(file.suffix.lower() in READERS for file in files):
        shards: dict[str, list[Path]] = {}
        for file, stem in zip(files, stems, strict=True):
            shards.setdefault(next((split for split in _SPLITS if stem.startswith(split)), ""), []).append(file)
        if "" in shards and len(shards) > 1:
            raise ValueError(
                f"Cannot tell which split {shards[''][0]} is. Start its name with train, validation or test."
            )
        return {
            split or "train": partial(
                Source, name, partial(_records, paths, text_column), None, text_column, label_column
            )
            for split, paths in shards.items()
        }

    import datasets

    saved = (path / "state.json").exists() or (path / "dataset_dict.json").exists()
    try:
        loaded = datasets.load_from_disk(name) if saved else datasets.load_dataset(name)
    except datasets.exceptions.DatasetsError as error:
        raise ValueError(f"Cannot read {name}: {error.__cause__ or error}") from None
    return {
        split: partial(Source, name, partial(_arrow, rows), rows.features.arrow_schema, text_column, label_column)
        for split, rows in (loaded if isinstance(loaded, dict) else {"train": loaded}).items()
    }


def open_source(name: str, split: str | None = None, prefer: Sequence[str] = _SPLITS, **columns: str) -> Source:
    """The split that is named, or else the first of `prefer` that there is."""
    splits = open_splits(name, **columns)
    chosen = split or next(one for one in (*prefer, *splits) if one in splits)
    if chosen not in splits:
        raise ValueError(f"{name} has no split {chosen!r}. Its splits are {list(splits)}.")
    return splits[chosen]()
