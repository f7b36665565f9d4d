"""`sibyl train` and `sibyl compare`."""

from __future__ import annotations

from argparse import Namespace
from collections import defaultdict
from pathlib import Path
from typing import Any

from datasets import Dataset

from sibyl_hf.cli.sources import read_options, rows_named_like
from sibyl_hf.cli.splits import columns_of, load_splits
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.guard import OutputFolder, claim_folder
from sibyl_hf.data.schema import Schema
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.evaluation import training
from sibyl_hf.evaluation.adapting import adapt_toxicity
from sibyl_hf.evaluation.report import Report
from sibyl_hf.evaluation.sources import DataOptions
from sibyl_hf.toxicity.scorers import is_own_model


def train(args: Namespace) -> None:
    names_our_toxicity_model = args.model is not None and is_own_model(args.model)
    if args.toxic_label is not None or names_our_toxicity_model:
        show_result(_adapt(args), args.out)
        return
    with claim_folder(args.out, training.TRAINED_FILES, args.overwrite) as folder:
        report = _train(args, folder)
    show_result(report, args.out)


def _train(args: Namespace, folder: OutputFolder) -> Report | None:
    splits, schema = load_splits(args.data, args)
    unlabelled = None
    if args.unlabeled:
        source = open_source(args.unlabeled, read_options(args, label_column=""), prefer=("unsupervised", "train"))
        unlabelled = rows_named_like(source, schema.text_columns)
    descriptions = defaultdict(list)
    for name, sentence in args.describe or ():
        descriptions[name].append(sentence)
    options = {"unlabeled": unlabelled, "recipe": args.recipe, "descriptions": dict(descriptions) or None}
    return train_on(splits, schema, folder, args, resume=args.resume, **options)


def train_on(
    splits: dict[str, Dataset], schema: Schema, folder: OutputFolder, args: Namespace, **options: Any
) -> Report | None:
    """Train under the options that `train` and `demo` share."""
    return training.train(
        splits,
        folder,
        args.model,
        steps=args.steps,
        batch_size=args.batch_size,
        learning_rate=args.learning_rate,
        max_length=args.max_length,
        seed=args.seed,
        task=args.task,
        classes=schema.classes,
        **columns_of(schema),
        **options,
    )


def _adapt(args: Namespace) -> Report:
    for name in ("unlabeled", "describe", "resume", "steps", "batch_size", "learning_rate"):
        if getattr(args, name):
            raise InputError(Option(name), " is for training a classifier, and has no part in adapting to decisions.")
    splits, schema = load_splits(args.data, args)
    options: DataOptions = {"classes": schema.classes, "toxic_label": args.toxic_label}
    options |= {"text_column": schema.text_columns, "label_column": schema.label_column}
    return adapt_toxicity(splits, args.out, args.model or TOXICITY_MODEL, args.seed, args.overwrite, **options)


def show_result(report: Report | None, out: Path) -> None:
    if report is None:
        print(f"Saved the model in {out}. It has no report, since too few rows have a label to score it on.")
    else:
        print(f"\n{report}\n\nSaved the model in {out}. Its report is {out / 'report.html'}.")


def compare(args: Namespace) -> None:
    from sibyl_hf.evaluation import comparison

    splits, schema = load_splits([args.data], args)
    schema.check_trainable()
    names = (
        "model",
        "rows_per_class",
        "seeds",
        "out",
        "overwrite",
        "task",
        "steps",
        "batch_size",
        "learning_rate",
        "max_length",
        "test_rows",
    )
    recipes = [name for item in args.recipes for name in item.split(",")]
    options = {name: getattr(args, name) for name in names}
    print(comparison.compare(splits, recipes=recipes, classes=schema.classes, **columns_of(schema), **options))
    print(f"\nThe runs and their plot are in {args.out}.")
