"""What the shared options of a command say about its input and its output."""

from __future__ import annotations

from argparse import Namespace
from functools import partial
from typing import Any

from sibyl_hf.data.files.new_columns import Mapper
from sibyl_hf.data.files.options import ReadOptions
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.ray_data import ray_map


def read_options(args: Namespace, label_column: str | None = None) -> ReadOptions:
    """From the options of `add_reading` and, where the command has them, of `add_labels`."""
    return ReadOptions(
        text_column=args.text_column,
        label_column=getattr(args, "label_column", "label") if label_column is None else label_column,
        encoding=args.encoding,
        sheet=args.sheet,
        format=args.input_format,
    )


def output_of(args: Namespace) -> Output:
    """The `OUT` of `add_input_and_output`. It is checked here, before a large input is read or a model is loaded."""
    output = Output(args.output, args.overwrite, args.output_format)
    output.check(args.input)
    return output


def mapper_of(args: Namespace, uses_model: bool = False) -> Mapper:
    return partial(ray_map, uses_model=uses_model) if args.ray else map


def with_plain_names(source: Source, rows: Any) -> Any:
    """A source's rows, with its columns named `text` and `label`."""
    names = {source.text_columns[0]: "text"} | ({source.label_column: "label"} if source.label_column else {})
    return rows.rename_columns(names)
