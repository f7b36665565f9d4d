"""`sibyl augment` and `sibyl toxicity`."""

from __future__ import annotations

import shlex
from argparse import Namespace
from collections.abc import Iterator, Mapping
from dataclasses import fields
from typing import Any

from sibyl_hf.cli.arguments.parser import spelled_class_names
from sibyl_hf.cli.augmenting import Augmentation
from sibyl_hf.cli.jobs import score_file
from sibyl_hf.cli.sources import describe_texts, mapper_of, output_of, read_options, say
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.labels import Classes
from sibyl_hf.toxicity.columns import ToxicityColumns
from sibyl_hf.transforms import Compose, Rated, Sample, Transform, load_transform
from sibyl_hf.transforms.compose import KINDS
from sibyl_hf.transforms.storage import transform_class


def augment(args: Namespace) -> None:
    output = output_of(args)
    transform = _transform(args)
    source = open_source(args.input, read_options(args), args.split)
    _point_at(transform, source, args)
    augmentation = Augmentation(source, transform)
    say(augmentation.describe())
    unchanged = augmentation.write(output, args.copies, mapper_of(args))
    say(f"Wrote {source.rows * (args.copies + 1):,} rows to {output}.")
    if args.copies:
        say(f"{unchanged:,} of the {source.rows * args.copies:,} copies are unchanged.")
    if augmentation.vector_classes:
        say(f"Each label is now a list with a number for each class: {_as_options(augmentation.vector_classes)}")


def _transform(args: Namespace) -> Transform:
    shared = {name: getattr(args, name) for name in ("seed", "p", "task", "classes", "protect", "multi_label", "union")}
    names = [name for item in args.transform for name in ([item] if item.endswith(".json") else item.split(","))]
    if len(names) == 1 and not names[0].endswith(".json"):
        transform = _step(names[0].strip(), shared)
    else:
        transform = Compose([_step(name.strip(), {}) for name in names], **shared)
    if args.rate is not None:
        _set_rate(transform, args.rate)
    return transform


def _step(name: str, options: Mapping[str, Any]) -> Transform:
    if name.endswith(".json"):
        return _on_columns(load_transform(name), "text", "label")
    if name.lower() in KINDS:
        return Sample(name, **options)
    kind = transform_class(name)
    if kind in (Compose, Sample):
        raise InputError("List transforms by name, or use inv, sib or invsib.")
    takes = {field.name for field in fields(kind)}  # Only mixtures have a union.
    return kind(**{option: value for option, value in options.items() if option in takes})


def _with_its_steps(transform: Transform) -> Iterator[Transform]:
    yield transform
    if isinstance(transform, Compose):
        for step in transform.transforms:
            yield from _with_its_steps(step)


def _set_rate(transform: Transform, rate: float) -> None:
    """The option wins over a rate that was saved."""
    rated = [step for step in _with_its_steps(transform) if isinstance(step, Rated | Sample)]
    for step in rated:
        step.rate = rate
    if not rated:
        say("--rate has no effect, since none of these transforms edits a share of the words.")


def _on_columns(transform: Transform, text_column: str | tuple[str, ...], label_column: str) -> Transform:
    """The command's options and the file say where the text and the labels are, whatever a saved transform says."""
    for step in _with_its_steps(transform):
        step.text_column = text_column
        step.label_column = label_column
    return transform


def _point_at(transform: Transform, source: Source, args: Namespace) -> None:
    """Tell a transform what only the file can say."""
    # Where no label column was found, the default name lets the transform refuse a column that looks like one.
    _on_columns(transform, tuple(source.text_columns), source.label_column or args.label_column)
    if source.noted_classes:
        classes = source.checked_classes(transform.classes)
        transform.classes = classes.spec if classes else None
        transform.multi_label = transform.multi_label or source.noted_classes.multi_label


def _as_options(classes: Classes) -> str:
    """The options that tell another command what a vector's numbers stand for."""
    names = spelled_class_names(classes.names) if classes.names else str(classes.count)
    flag = f"--classes={shlex.quote(names)}"
    return f"{flag} --multi-label" if classes.multi_label else flag


def toxicity(args: Namespace) -> None:
    output = output_of(args)
    columns = ToxicityColumns(args.model, toxic_label=args.toxic_label, method=args.method, threshold=args.threshold)
    source = open_source(args.input, read_options(args), args.split)
    say(describe_texts(source))
    # This loads transformers, which neither `augment` nor a refusal should wait for.
    from sibyl_hf.cli.progress import show_progress

    show_progress()
    score_file(source, output, columns, mapper_of(args, uses_model=True))
    say(f"Wrote {source.rows:,} rows to {output}.")
