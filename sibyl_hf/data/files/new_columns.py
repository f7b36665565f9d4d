"""Give a source back with more columns. A sheet comes back as it went in, row for row."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import IO, Any

from sibyl_hf.data.files.delimited import DelimitedFile
from sibyl_hf.data.files.delimited_writer import write_delimited_with_columns
from sibyl_hf.data.files.formats import Format
from sibyl_hf.data.files.options import name_key
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import Batch
from sibyl_hf.data.files.writer import Types, note_classes, output_format, own_dialect, with_progress, write_rows

Mapper = Callable[[Callable[[Any], Batch], Iterable[Any]], Iterator[Batch]]
"""Works like the built-in `map`, as `sibyl_hf.ray_data.ray_map` does."""


def add_columns(
    source: Source, output: Output, function: Callable[[Batch], Batch], types: Types, mapper: Mapper = map
) -> dict[str, str]:
    """Write a source with the columns that a function computes from its texts, in flat memory.

    Args:
        source: The rows.
        output: Where to write. In the source's own format, everything but the new columns stays as it was.
        function: Given a batch of the text columns, returns at least the columns of `types`.
        types: The new columns' names and Arrow types.
        mapper: Applies the function to the batches.

    Returns:
        The name that each new column got. One that the source already has gets the prefix `sibyl_`.

    Examples:
        >>> def lengths(batch):
        ...     return {"length": [len(text) for text in batch["text"]]}
        >>> add_columns(open_source("in.xlsx"), Output("out.xlsx"), lengths, {"length": pa.int64()})  # doctest: +SKIP
        {'length': 'length'}
    """
    return write_with_columns(source, output, compute(source, function, mapper), types)


def compute(source: Source, function: Callable[[Batch], Batch], mapper: Mapper = map) -> Iterator[Batch]:
    """The first half of `add_columns`: the function's result for each batch. A `Spool` keeps it for a second pass."""
    yield from with_progress(mapper(function, source.batches(source.text_columns)), source.rows)


def write_with_columns(source: Source, output: Output, results: Iterable[Batch], types: Types) -> dict[str, str]:
    """The second half of `add_columns`. `results` has one batch for each of `source.batches()`, of the same size."""
    names = free_names(source.columns, types)
    new = ({names[name]: result[name] for name in types} for result in results)
    output.check(source.name)
    kind = output_format(source, output, len(source.columns) + len(names))
    write_sheet = _sheet_writer(source, kind)
    if write_sheet:
        with output.opened() as file:
            write_sheet(file, list(names.values()), new)
        note_classes(source, output)
    else:
        merged = (batch | added for added, batch in zip(new, source.batches(), strict=True))
        write_rows(source, output, merged, {names[name]: types[name] for name in types})
    return names


def _sheet_writer(source: Source, kind: Format) -> Callable[[IO[bytes], list[str], Iterable[Batch]], None] | None:
    """Where the source is a sheet and the output is of its kind, a function that copies it with more columns."""
    table = source.table
    if isinstance(table, DelimitedFile) and own_dialect(source, kind):
        return partial(write_delimited_with_columns, table)
    if kind is Format.XLSX:
        # openpyxl is slow to import.
        from sibyl_hf.data.files.workbook import Sheet
        from sibyl_hf.data.files.workbook_columns import write_workbook_with_columns

        if isinstance(table, Sheet):
            return partial(write_workbook_with_columns, table)
    return None


def free_names(existing: list[str], wanted: Iterable[str]) -> dict[str, str]:
    taken = set(map(name_key, existing))
    names = {}
    for name in wanted:
        free = name
        while name_key(free) in taken:
            free = f"sibyl_{free}"
        taken.add(name_key(free))
        names[name] = free
    return names
