"""`sibyl augment` and `sibyl toxicity`."""

from __future__ import annotations

import sys
from argparse import Namespace
from dataclasses import fields
from typing import Any

from sibyl_hf.cli.jobs import augment_file, score_file
from sibyl_hf.cli.sources import mapper_of, output_of, read_options
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.toxicity.columns import ToxicityColumns
from sibyl_hf.transforms import Compose, Sample, Transform, load_transform
from sibyl_hf.transforms.compose import KINDS
from sibyl_hf.transforms.storage import transform_class


def _transform(args: Namespace) -> Transform:
    shared = {"seed": args.seed, "p": args.p, "task": args.task, "classes": args.classes, "protect": args.protect}
    names = [name for item in args.transform for name in ([item] if item.endswith(".json") else item.split(","))]
    alone = len(names) == 1 and not names[0].endswith(".json")
    steps = [_step(name.strip(), args, shared if alone else {}) for name in names]
    return steps[0] if alone else Compose(steps, **shared)


def _step(name: str, args: Namespace, options: dict[str, Any]) -> Transform:
    if name.endswith(".json"):
        return _on_plain_columns(load_transform(name))
    if name.lower() in KINDS:
        return Sample(name, **options)
    kind = transform_class(name)
    if kind in (Compose, Sample):
        raise ValueError("List transforms by name, or use inv, sib or invsib.")
    takes_rate = args.rate is not None and "rate" in {field.name for field in fields(kind)}
    return kind(**options | ({"rate": args.rate} if takes_rate else {}))


def _on_plain_columns(transform: Transform) -> Transform:
    """The reader finds a file's columns, and hands them on as `text` and `label`."""
    transform.text_column, transform.label_column = "text", "label"
    for step in getattr(transform, "transforms", ()):
        _on_plain_columns(step)
    return transform


def augment(args: Namespace) -> None:
    transform = _transform(args)
    transform.label_column = "label" if args.label_column else ""
    output = output_of(args)
    source = open_source(args.input, read_options(args), args.split)
    classes = augment_file(source, output, transform, args.copies, mapper_of(args))
    order = f" Labels are shares of: {', '.join(map(classes.name, range(classes.count)))}." if classes else ""
    print(f"Wrote {source.rows * (args.copies + 1):,} rows to {output}.{order}", file=sys.stderr)


def toxicity(args: Namespace) -> None:
    columns = ToxicityColumns(args.model, toxic_label=args.toxic_label, method=args.method, threshold=args.threshold)
    output = output_of(args)
    source = open_source(args.input, read_options(args), args.split)
    score_file(source, output, columns, mapper_of(args, uses_model=True))
    print(f"Wrote {source.rows:,} rows to {output}.", file=sys.stderr)
