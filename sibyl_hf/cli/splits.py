"""Read the labelled splits that a command trains on, from one source or several."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import TypedDict

from datasets import Dataset, Features, Value, concatenate_datasets

from sibyl_hf.cli.progress import show_progress
from sibyl_hf.cli.sources import read_options, rows_named_like, say
from sibyl_hf.data.columns import class_names_of
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.reader import SPLITS, open_splits
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import as_text
from sibyl_hf.data.labels import Classes, agreed_classes
from sibyl_hf.data.schema import Schema, classes_of_all, resolve_schema


class Columns(TypedDict):
    text_column: str | tuple[str, ...]
    label_column: str


def columns_of(schema: Schema) -> Columns:
    """A schema as the arguments that transforms, the trainer and `compare` take."""
    texts = schema.text_columns
    return {"text_column": texts[0] if len(texts) == 1 else texts, "label_column": str(schema.label_column)}


def load_splits(names: Sequence[str], args: Namespace) -> tuple[dict[str, Dataset], Schema]:
    """The usual splits of one source or several, and their schema. Says what was found."""
    show_progress()
    sources: dict[str, list[Source]] = defaultdict(list)
    for name in names:
        openers = open_splits(name, read_options(args))
        if "train" not in openers:
            raise InputError(f"{name} has no train split. Its splits are {list(openers)}.")
        for split in (split for split in SPLITS if split in openers):
            source = openers[split]()
            if split == "train" or source.label_column:
                sources[split].append(source)
    first = sources["train"][0]
    # With the classes' names, training needs no labelled row.
    label_column = first.label_column or ("label" if args.classes else first.require_labels())
    for other in sources["train"][1:]:
        other.require_labels()
    splits = {split: _joined(parts, first.text_columns, label_column) for split, parts in sources.items()}
    noted = _noted_by_all([source for parts in sources.values() for source in parts])
    schema = resolve_schema(
        splits,
        text_column=first.text_columns,
        label_column=label_column,
        classes=agreed_classes(Classes.given(args.classes) if args.classes else None, noted),
        task=args.task,
        multi_label=args.multi_label or (noted and noted.multi_label) or None,
    )
    say(schema.describe())
    return splits, schema


def _noted_by_all(sources: Sequence[Source]) -> Classes | None:
    """The classes of the files whose labels we wrote as vectors. A position must mean the same class in each."""
    notes = {source.name: source.noted_classes for source in sources if source.noted_classes}
    for (first_name, first), (name, other) in combinations(notes.items(), 2):
        try:
            classes_of_all([first, other])
        except InputError as error:
            raise InputError(
                f"The label vectors of {first_name} are for the classes {first}, but those of {name} are for {other}. "
                "Write both files with the same classes, in the same order."
            ) from error
    noted = classes_of_all(list(notes.values()))
    return noted and replace(noted, multi_label=any(classes.multi_label for classes in notes.values()))


def _joined(sources: Sequence[Source], text_columns: Sequence[str], label_column: str) -> Dataset:
    parts = []
    for source in sources:
        rows = rows_named_like(source, text_columns, label_column)
        parts.append(rows if source.label_column else _with_labels(rows, label_column, [None] * len(rows)))
    if any(part.features != parts[0].features for part in parts):
        parts = [_as_text(part, label_column) for part in parts]
    return concatenate_datasets(parts)


def _as_text(rows: Dataset, label_column: str) -> Dataset:
    """The rows with their labels as a CSV file would spell them, which any two sources can share."""
    feature = rows.features[label_column]
    labels = [as_text(_class_name(feature, label)) or None for label in rows[label_column]]
    rows = _with_labels(rows.remove_columns(label_column), label_column, labels)
    return rows.cast(Features(dict.fromkeys(rows.column_names, Value("string"))))


def _class_name(feature: object, label: object) -> object:
    """A `ClassLabel`'s index, or a list of them, as names. Any other label stays as it is."""
    names = class_names_of(feature)
    if names and isinstance(label, list):
        return [names[index] for index in label]
    if names and isinstance(label, int):
        return names[label] if label >= 0 else None
    return label


def _with_labels(rows: Dataset, column: str, labels: Sequence[str | None]) -> Dataset:
    return rows.add_column(column, labels, feature=Value("string"))
