"""What the shared options of a command say about its input and its output."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.new_columns import Mapper
from sibyl_hf.data.files.options import ReadOptions
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.schema import LabelKind, Schema
from sibyl_hf.ray_data import ray_map

if TYPE_CHECKING:
    from datasets import Dataset


def say(message: str) -> None:
    """Tell the user something. Standard output is kept for a command's result."""
    print(message, file=sys.stderr, flush=True)


def read_options(args: Namespace, label_column: str | None = None) -> ReadOptions:
    """From the options of `add_reading` and, where the command has them, of `add_labels`."""
    return ReadOptions(
        text_column=args.text_column,
        label_column=getattr(args, "label_column", "label") if label_column is None else label_column,
        encoding=args.encoding,
        sheet=args.sheet,
        format=args.input_format,
    )


def describe_texts(source: Source) -> str:
    """What was found, for a command that reads no labels."""
    return Schema(tuple(source.text_columns), None, LabelKind.NONE, None, None).describe_counts(source.rows)


def rows_named_like(source: Source, text_columns: Sequence[str], label_column: str | None = None) -> Dataset:
    """A source's rows under another's column names, as one file may say `Text` and the next `text`."""
    if len(source.text_columns) != len(text_columns):
        raise InputError(f"The text columns {source.text_columns} of {source.name} do not match {list(text_columns)}.")
    names = dict(zip(source.text_columns, text_columns, strict=True))
    if source.label_column and label_column:
        names[source.label_column] = label_column
    return source.dataset().rename_columns(names)


def output_of(args: Namespace) -> Output:
    """The `OUT` of `add_input_and_output`. It is checked here, before a large input is read or a model is loaded."""
    output = Output(args.output, args.overwrite, args.output_format)
    output.check(args.input)
    return output


def mapper_of(args: Namespace, uses_model: bool = False) -> Mapper:
    return partial(ray_map, uses_model=uses_model) if args.ray else map
