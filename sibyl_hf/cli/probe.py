"""`sibyl test` and `sibyl attack`."""

from __future__ import annotations

import sys
from argparse import Namespace
from typing import Any

import transformers

from sibyl_hf.cli.sources import read_options, with_plain_names
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.evaluation import attacks, suites
from sibyl_hf.evaluation.embeddings import plot_embeddings
from sibyl_hf.extras import require
from sibyl_hf.models.inference import load


def _subject_and_rows(args: Namespace) -> tuple[Any, Any]:
    transformers.logging.disable_progress_bar()
    source = open_source(args.data, read_options(args), args.split, prefer=("test", "validation", "train"))
    source.require_labels()
    return load(args.model), with_plain_names(source, source.dataset())


def _show(report: Any, args: Namespace) -> None:
    print(report)
    if args.out:
        print(f"\nThe report is {args.out / 'report.html'}.")


def test(args: Namespace) -> int:
    if args.umap:
        require("umap", "umap")
        if not args.out:
            raise ValueError("--umap needs --out, the folder for the plot.")
    subject, options = _subject_and_rows(args), {"seed": args.seed, "classes": args.classes}
    report = suites.run_suites(*subject, args.task, args.suites, args.size, args.c2s, out=args.out, **options)
    _show(report, args)
    if args.umap:
        plot_embeddings(*subject, args.task, out=args.out / "embeddings.png", **options)
    failing = [row["name"] for row in report["pipelines"] if row["accuracy"] < (args.fail_under or 0)]
    if failing:
        print(f"Below {args.fail_under:g}: {', '.join(failing)}.", file=sys.stderr)
    return int(bool(failing))


def attack(args: Namespace) -> None:
    options = {"seed": args.seed, "classes": args.classes, "out": args.out}
    _show(attacks.attack(*_subject_and_rows(args), args.recipe, args.rows, args.budget, **options), args)
