"""`sibyl demo`: the whole idea in a minute, on a few rows."""

from __future__ import annotations

from argparse import Namespace
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory

from datasets import Dataset

from sibyl_hf.cli.splits import columns_of, load_splits
from sibyl_hf.cli.train import show_result, train_on
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.data.schema import Schema
from sibyl_hf.evaluation.training import TRAINED_FILES
from sibyl_hf.training.sampling import sample_by_class
from sibyl_hf.transforms import SentMix, preview

DEMO_DATA = str(files("sibyl_hf.cli") / "demo_data.csv")
_TEST_SHARE = 0.3
_MOST_TEST_ROWS = 2000
_PREVIEWED_ROWS = 2
_PREVIEWED_WORDS = 60


def demo(args: Namespace) -> None:
    with (
        TemporaryDirectory() as scratch,
        claim_folder(args.out or Path(scratch, "demo"), TRAINED_FILES, args.overwrite) as folder,
    ):
        splits, schema = load_splits([args.data or DEMO_DATA], args)
        schema.check_trainable()
        few = _few_rows(splits, schema, args.rows_per_class, args.seed)
        _show_a_mixture(few["train"], schema, args.seed)
        report = train_on(few, schema, folder, args)
    if args.out:
        show_result(report, args.out)
    else:
        print(f"\n{report or 'There are too few rows to score the model on.'}")
        print("\nTo train on rows of your own and keep the model: sibyl train tickets.xlsx --out router")


def _few_rows(splits: dict[str, Dataset], schema: Schema, rows_a_class: int, seed: int) -> dict[str, Dataset]:
    """A train and a test split that are small enough for a quick run."""
    train = splits["train"]
    held_out = [_labelled(splits[name], schema) for name in ("test", "validation") if name in splits]
    test = next(filter(len, held_out), None)
    if test is None:
        train, test = _labelled(train, schema).train_test_split(_TEST_SHARE, seed=seed).values()
    chosen, _ = sample_by_class(schema.on(train).labels.row_classes, rows_a_class, seed)
    test = test.shuffle(seed=seed).select(range(min(len(test), _MOST_TEST_ROWS)))
    return {"train": train.select(chosen), "test": test}


def _labelled(rows: Dataset, schema: Schema) -> Dataset:
    return rows.select(schema.on(rows).labels.labelled)


def _show_a_mixture(rows: Dataset, schema: Schema, seed: int) -> None:
    can_be_mixed = len(schema.text_columns) == 1 and (schema.task != "other" or schema.multi_label)
    if not can_be_mixed:
        return
    classes = schema.labels.classes
    mix = SentMix(
        seed=seed,
        max_words=_PREVIEWED_WORDS,
        classes=classes.spec,
        multi_label=classes.multi_label,
        **columns_of(schema),
    )
    shown = preview(mix, rows, _PREVIEWED_ROWS)
    shown.title = "A transform changes a text, and its label with it. This is SentMix."
    print(f"\n{shown}", flush=True)
