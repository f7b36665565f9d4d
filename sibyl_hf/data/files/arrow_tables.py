"""Read and write the formats that declare their types: Parquet, and the datasets of the `datasets` library."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING

import pyarrow as pa
import pyarrow.parquet as pq

from sibyl_hf.data.columns import class_names_of, is_list
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.input_file import InputFile
from sibyl_hf.data.files.table import BATCH_ROWS, Batch, Table, as_text
from sibyl_hf.data.labels import Classes

if TYPE_CHECKING:
    from datasets import Dataset

_MAX_INTEGER = 2**63 - 1
_SIMPLE_TYPES = (({str}, pa.string()), ({bool}, pa.bool_()), ({int}, pa.int64()), ({int, float}, pa.float64()))


class ParquetFile(Table):
    file: InputFile

    def __init__(self, file: InputFile) -> None:
        self.file = file
        with self._opened() as parquet:
            self.schema = _without_views(parquet.schema_arrow)
            groups = map(parquet.metadata.row_group, range(parquet.num_row_groups))
            file.check_size(sum(group.total_byte_size for group in groups))

    @contextmanager
    def _opened(self) -> Iterator[pq.ParquetFile]:
        try:
            # Without these two settings, Arrow reads a whole row group at once, which may be the whole file.
            with self.file.open_bytes() as raw, pq.ParquetFile(raw, buffer_size=1 << 20, pre_buffer=False) as parquet:
                yield parquet
        except pa.ArrowInvalid as error:
            raise InputError(f"Cannot read {self.file.name} as Parquet: {error}") from None

    def batches(self) -> Iterator[Batch]:
        with self._opened() as parquet:
            for batch in parquet.iter_batches(BATCH_ROWS, use_threads=False):
                yield batch.to_pydict()


def _without_views(schema: pa.Schema) -> pa.Schema:
    """Polars and DuckDB may store text as `string_view`, from which Arrow cannot pick rows."""
    fields = [field.with_type(pa.string()) if field.type == pa.string_view() else field for field in schema]
    return pa.schema(fields, schema.metadata)


class DatasetTable(Table):
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.schema = dataset.features.arrow_schema

    def batches(self) -> Iterator[Batch]:
        for table in self.dataset.with_format("arrow").iter(BATCH_ROWS):
            yield table.to_pydict()


def declared_classes(schema: pa.Schema, column: str) -> Classes | None:
    """The classes of a column that is a `ClassLabel`, or a list of them."""
    if b"huggingface" not in (schema.metadata or {}):
        return None
    from datasets import Features

    feature = Features.from_arrow_schema(pa.schema([schema.field(column)], schema.metadata))[column]
    names = class_names_of(feature)
    several = is_list(feature)
    return Classes(len(names), tuple(names), multi_label=several, indexed=True, listed=several) if names else None


def with_class_label(schema: pa.Schema, column: str, classes: Classes) -> pa.Schema:
    """The reverse of `declared_classes`."""
    from datasets import ClassLabel, Features, List

    label = ClassLabel(names=list(classes.names or ()))
    features = Features.from_arrow_schema(schema)
    features[column] = List(label) if classes.multi_label else label
    return features.arrow_schema


def kinds_of(values: list[object]) -> set[type]:
    """The types of the values that are not null."""
    kinds = set(map(type, values)) - {type(None)}
    if int in kinds and any(abs(value) > _MAX_INTEGER for value in values if type(value) is int):
        kinds.add(str)  # Such a number, often a hash, can be kept only as text.
    return kinds


def simple_type(kinds: set[type]) -> pa.DataType | None:
    """The Arrow type for values of these Python types, or None where the values themselves must be looked at."""
    if not kinds or is_mixed(kinds):
        return pa.string()
    return next((kind for allowed, kind in _SIMPLE_TYPES if kinds <= allowed), None)


def infer_types(batches: Iterable[Batch]) -> dict[str, pa.DataType]:
    types: dict[str, pa.DataType] = {}
    for batch in batches:
        for name, values in batch.items():
            with _storing(name):
                both = (types.get(name, pa.null()), pa.array(values).type)
                schemas = [pa.schema({name: one}) for one in both]
                types[name] = pa.unify_schemas(schemas, promote_options="permissive").field(name).type
    return types


def is_mixed(kinds: set[type]) -> bool:
    """Whether values of these Python types cannot share one Arrow type."""
    present = kinds - {type(None)}
    return len(present) > 1 and present != {int, float}


def to_arrow(batch: Batch, schema: pa.Schema) -> pa.Table:
    return pa.table([_to_array(batch[field.name], field) for field in schema], schema=schema)


def _to_array(values: list[object], field: pa.Field) -> pa.Array:
    if field.type == pa.string() and not set(map(type, values)) <= {str, type(None)}:
        values = [None if value is None else as_text(value) for value in values]
    with _storing(field.name):
        return pa.array(values, field.type)


@contextmanager
def _storing(column: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OverflowError) as error:
        raise InputError(f"The column {column!r} cannot be stored as one type: {error}") from None


def write_parquet(file: IO[bytes], batches: Iterable[Batch], schema: pa.Schema) -> None:
    try:
        with pq.ParquetWriter(file, schema) as parquet:
            for batch in batches:
                parquet.write_table(to_arrow(batch, schema))
    except pa.ArrowException as error:
        raise InputError(f"Parquet cannot hold these columns: {error} Use .jsonl.") from None
