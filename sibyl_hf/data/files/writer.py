"""Write a source's rows, changed or with more columns, in the format that the output's name asks for."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import IO

import pyarrow as pa
from tqdm.auto import tqdm

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.arrow_tables import write_parquet
from sibyl_hf.data.files.class_note import write_class_note
from sibyl_hf.data.files.delimited import DelimitedFile, Dialect
from sibyl_hf.data.files.delimited_writer import write_delimited
from sibyl_hf.data.files.formats import Format
from sibyl_hf.data.files.json_rows import JsonFile, write_json_array, write_json_lines
from sibyl_hf.data.files.output import Output, encoded
from sibyl_hf.data.files.plain_text import PlainLines, write_lines
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import Batch, row_count
from sibyl_hf.data.labels import Classes

Types = Mapping[str, pa.DataType]
"""Columns' names, and their types for Parquet."""


def write_rows(
    source: Source, output: Output, batches: Iterable[Batch], types: Types | None = None, classes: Classes | None = None
) -> None:
    """Write rows that were made from a source.

    Args:
        source: It gives the columns, their types, and a CSV file's separator.
        output: Where to write.
        batches: The rows, with the source's columns and then the new ones.
        types: The columns that are new, or that no longer have the source's type.
        classes: The classes, if the labels have become vectors over them.
    """
    types = types or {}
    names = list(dict.fromkeys([*source.columns, *types]))
    output.check(source.name)
    kind = output_format(source, output, len(names))
    if kind is Format.TXT and len(names) > 1:
        raise InputError(f"A .txt file holds text alone, and would lose the columns of {names}. Use .csv or .jsonl.")
    ordered = ({name: batch[name] for name in names} for batch in batches)
    with output.opened() as file:
        _write_format(file, kind, source, ordered, names, types)
    note_classes(source, output, classes and replace(classes, indexed=False, listed=False))


def note_classes(source: Source, output: Output, classes: Classes | None = None) -> None:
    """Keep what a written file's vectors or indices stand for."""
    classes = classes or source.classes_to_note(keeps_types=output.stated_format is Format.PARQUET)
    if classes and (classes.names or classes.multi_label) and source.label_column and not output.is_stream:
        write_class_note(output.file, source.label_column, classes)


def _write_format(
    file: IO[bytes], kind: Format, source: Source, batches: Iterable[Batch], names: list[str], types: Types
) -> None:
    if kind is Format.PARQUET:
        write_parquet(file, batches, _with_types(source.arrow_schema, types))
    elif kind is Format.XLSX:
        from sibyl_hf.data.files.workbook_writer import write_workbook  # openpyxl is slow to import.

        write_workbook(file, names, batches)
    elif kind in (Format.CSV, Format.TSV):
        dialect = own_dialect(source, kind) or Dialect("\t" if kind is Format.TSV else ",")
        # Changed texts may not fit the source's encoding. With a BOM, Excel too reads UTF-8.
        encoding = dialect.encoding if dialect.encoding.startswith("utf") else "utf-8-sig"
        with encoded(file, encoding) as text:
            write_delimited(text, names, batches, dialect.separator)
    else:
        write_text = {Format.JSONL: write_json_lines, Format.JSON: write_json_array, Format.TXT: write_lines}[kind]
        with encoded(file, "utf-8") as text:
            write_text(text, batches)


def output_format(source: Source, output: Output, column_count: int) -> Format:
    """The format that is stated. Standard output takes the source's own if that is text, and else JSONL."""
    if output.stated_format:
        return output.stated_format
    table = source.table
    if isinstance(table, DelimitedFile):
        return Format.TSV if table.dialect.separator == "\t" else Format.CSV
    if isinstance(table, PlainLines):
        return Format.TXT if column_count == 1 else Format.CSV
    return Format.JSON if isinstance(table, JsonFile) and table.is_array else Format.JSONL


def own_dialect(source: Source, kind: Format) -> Dialect | None:
    """The source's dialect, if it is a delimited file and the output is of the same kind."""
    table = source.table
    if not isinstance(table, DelimitedFile):
        return None
    has_tabs = table.dialect.separator == "\t"
    if kind is Format.CSV:
        is_same_kind = not has_tabs or table.file.format is Format.CSV
    else:
        is_same_kind = has_tabs and kind in (Format.TSV, Format.TXT)
    return table.dialect if is_same_kind else None


def _with_types(schema: pa.Schema, types: Types) -> pa.Schema:
    fields = {field.name: field for field in schema} | {name: pa.field(name, kind) for name, kind in types.items()}
    metadata = dict(schema.metadata or {})
    if any(name in schema.names for name in types):
        metadata.pop(b"pandas", None)  # pandas would cast a changed column back to its old type.
    return pa.schema(fields.values(), metadata)


def with_progress(batches: Iterable[Batch], total: int) -> Iterator[Batch]:
    """The same batches, with a progress bar on standard error once they take more than a second."""
    with tqdm(total=total, unit=" rows", delay=1) as bar:
        for batch in batches:
            bar.update(row_count(batch))
            yield batch
