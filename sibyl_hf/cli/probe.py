"""`sibyl evaluate`, `sibyl test`, `sibyl attack` and `sibyl harden`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from datasets import Dataset

from sibyl_hf.cli.progress import show_progress
from sibyl_hf.cli.sources import describe_texts, read_options, rows_named_like, say
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.reader import SPLITS, open_source, open_splits
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.guard import OutputFolder, claim_folder
from sibyl_hf.evaluation import attacks, scoring, suites
from sibyl_hf.evaluation.model_input import options_for
from sibyl_hf.evaluation.report import PAGE_FILES, REPORT_FILES, Report
from sibyl_hf.evaluation.sources import TEST_SPLITS, DataOptions
from sibyl_hf.evaluation.subject import Subject, as_subject
from sibyl_hf.extras import require

_PLOT = "embeddings.png"


def _claim(args: Namespace, names: Sequence[str]) -> AbstractContextManager[OutputFolder | None]:
    return claim_folder(args.out, names, args.overwrite) if args.out else nullcontext()


def _subject(args: Namespace, toxic_label: str | None = None) -> Subject:
    show_progress()
    subject = as_subject(args.model, toxic_label=toxic_label)
    if args.multi_label and not subject.multi_label:
        raise InputError("This model picks one class a row, so it cannot be scored on multi-label rows.")
    return subject


def _data_options(args: Namespace, source: Source) -> DataOptions:
    source.checked_classes(args.classes)
    return {
        "text_column": source.text_columns,
        "label_column": source.require_labels(),
        "classes": args.classes or source.noted_classes,
    }


def _load(args: Namespace) -> tuple[Subject, Dataset, DataOptions]:
    """The model, the rows to test it on, and how to read them."""
    subject = _subject(args, args.toxic_label)
    source = open_source(args.data, options_for(subject, read_options(args)), args.split, prefer=TEST_SPLITS)
    options = _data_options(args, source)
    options["toxic_label"] = args.toxic_label
    say(describe_texts(source))
    return subject, source.dataset(), options


def show_report(report: Report, args: Namespace) -> None:
    print(report)
    if args.out:
        print(f"\nThe report is {args.out / 'report.html'}.")


def evaluate(args: Namespace) -> None:
    with _claim(args, PAGE_FILES) as folder:
        subject, rows, options = _load(args)
        report = scoring.evaluate(subject, rows, folder, args.threshold, args.positive, **options)
    show_report(report, args)


def test(args: Namespace) -> int:
    if args.umap:
        require("umap", "umap")
        if not args.out:
            raise InputError("The plot needs a folder. Pass ", Option("out"), ".")
    with _claim(args, [*REPORT_FILES, _PLOT] if args.umap else REPORT_FILES) as folder:
        subject, rows, options = _load(args)
        report = suites.run_suites(
            subject, rows, args.task, args.suites, args.size, args.c2s, args.seed, folder, union=args.union, **options
        )
        show_report(report, args)
        if args.umap and folder:
            from sibyl_hf.evaluation.embeddings import plot_embeddings  # matplotlib is slow to import.

            with folder.staged("plot") as draft:
                plot_embeddings(
                    subject, rows, args.task, seed=args.seed, out=draft / _PLOT, union=args.union, **options
                )
    failing = [row["name"] for row in report["pipelines"] if row["accuracy"] < (args.fail_under or 0)]
    if failing:
        say(f"Below {args.fail_under:g}: {', '.join(failing)}.")
    return int(bool(failing))


def attack(args: Namespace) -> None:
    with _claim(args, REPORT_FILES) as folder:
        subject, rows, options = _load(args)
        report = attacks.attack(subject, rows, args.recipe, args.rows, args.budget, args.seed, folder, **options)
    show_report(report, args)


def harden(args: Namespace) -> int:
    from sibyl_hf.evaluation import hardening  # This loads `Trainer`, which the other commands do without.

    with claim_folder(args.out, hardening.TRAINED_FILES, args.overwrite) as folder:
        subject = _subject(args)
        openers = open_splits(args.data, options_for(subject, read_options(args)))
        sources = {name: openers[name]() for name in SPLITS if name in openers}
        if not sources:
            raise InputError(f"{args.data} has no train split. Its splits are {list(openers)}.")
        first = next(iter(sources.values()))
        options = _data_options(args, first)
        say(describe_texts(first))
        splits = {
            name: rows_named_like(source, first.text_columns, first.label_column) for name, source in sources.items()
        }
        settings = (args.task, args.rows, args.tests, args.learning_rate, args.seed)
        try:
            report = hardening.harden(subject, splits, folder, *settings, union=args.union, **options)
        except hardening.NoBetterError as error:
            print(error.report)
            say(f"\n{error.on_command_line()}")
            return 1
    print(f"\n{report}\n\nSaved the model in {args.out}. Its report is {args.out / 'report.html'}.")
    return 0
