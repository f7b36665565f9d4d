"""`sibyl test` and `sibyl attack`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import transformers

from sibyl_hf.cli.sources import load_labelled, read_options, say
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.guard import OutputFolder, claim_folder
from sibyl_hf.evaluation import attacks, suites
from sibyl_hf.evaluation.embeddings import plot_embeddings
from sibyl_hf.evaluation.report import REPORT_FILES
from sibyl_hf.extras import require
from sibyl_hf.models.heads import classes_of
from sibyl_hf.models.inference import load

_PLOT = "embeddings.png"


def _claim(args: Namespace, names: Sequence[str]) -> AbstractContextManager[OutputFolder | None]:
    return claim_folder(args.out, names, args.overwrite) if args.out else nullcontext()


def _subject(args: Namespace) -> dict[str, Any]:
    """The model, the rows and the options that describe them, as the evaluation functions take them."""
    transformers.logging.disable_progress_bar()
    source = open_source(args.data, read_options(args), args.split, prefer=("test", "validation", "train"))
    source.require_labels()
    model, tokenizer = load(args.model)
    splits, schema = load_labelled(args, {"test": source}, classes_of(model.config))
    return {
        "model": (model, tokenizer),
        "dataset": splits["test"],
        "text_column": schema.text_columns[0] if len(schema.text_columns) == 1 else schema.text_columns,
        "label_column": schema.label_column,
        "classes": args.classes or source.noted_classes,
        "seed": args.seed,
    }


def _show(report: Any, args: Namespace) -> None:
    print(report)
    if args.out:
        print(f"\nThe report is {args.out / 'report.html'}.")


def test(args: Namespace) -> int:
    if args.umap:
        require("umap", "umap")
        if not args.out:
            raise InputError("The plot needs a folder. Pass ", Option("out"), ".")
    with _claim(args, [*REPORT_FILES, _PLOT] if args.umap else REPORT_FILES) as folder:
        subject = _subject(args) | {"task": args.task}
        report = suites.run_suites(**subject, suites=args.suites, size=args.size, generative=args.c2s, out=folder)
        _show(report, args)
        if args.umap and folder:
            with folder.staged("plot") as draft:
                plot_embeddings(**subject, out=draft / _PLOT)
    failing = [row["name"] for row in report["pipelines"] if row["accuracy"] < (args.fail_under or 0)]
    if failing:
        say(f"Below {args.fail_under:g}: {', '.join(failing)}.")
    return int(bool(failing))


def attack(args: Namespace) -> None:
    with _claim(args, REPORT_FILES) as folder:
        report = attacks.attack(**_subject(args), recipe=args.recipe, rows=args.rows, budget=args.budget, out=folder)
    _show(report, args)
