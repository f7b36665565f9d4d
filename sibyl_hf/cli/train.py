"""`sibyl demo`, `sibyl train` and `sibyl compare`."""

from __future__ import annotations

import logging
import shutil
from argparse import Namespace
from importlib.resources import files
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import transformers
from transformers.trainer_utils import get_last_checkpoint

from sibyl_hf.cli.sources import read_options, with_plain_names
from sibyl_hf.data.files.reader import open_source, open_splits
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.evaluation import comparison
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.training.quick import quick_arguments, quick_trainer
from sibyl_hf.training.sampling import sample_by_class
from sibyl_hf.transforms import SentMix, preview

DEMO_DATA = str(files("sibyl_hf.cli") / "demo_data.csv")
MAX_SCORED = 2000


def _load(name: str, args: Namespace) -> tuple[dict[str, Any], Classes]:
    """The usual splits of some data, with columns `text` and `label`, and its classes."""
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    openers = open_splits(name, read_options(args))
    if "train" not in openers:
        raise ValueError(f"{name} has no train split. Its splits are {list(openers)}.")
    sources = {split: openers[split]() for split in ("train", "validation", "test") if split in openers}
    sources["train"].require_labels()
    splits: dict[str, Any] = {
        split: with_plain_names(source, source.dataset()) for split, source in sources.items() if source.label_column
    }
    schema = resolve_schema(splits, classes=args.classes or None, task=args.task)
    print(schema.describe())
    schema.check_trainable()
    return splits, schema.labels.classes


def _labelled_sample(rows: Any, classes: Classes) -> Any:
    labelled = resolve_schema(rows, classes=classes).labels.labelled
    return rows.select(labelled).shuffle(seed=0).select(range(min(len(labelled), MAX_SCORED)))


def _trainer(
    args: Namespace, classes: Classes, folder: Any, steps: int, overrides: dict[str, Any], **options: Any
) -> Any:
    arguments = quick_arguments(
        folder, steps, args.batch_size, args.learning_rate, args.seed, disable_tqdm=False, **overrides
    )
    trainer = quick_trainer(args.model, classes, arguments, task=args.task, max_length=args.max_length, **options)
    logging.getLogger("transformers.sibyl_hf").setLevel(logging.WARNING)
    print(f"Fine-tuning {args.model} for {steps} steps: {trainer.description}.", flush=True)
    return trainer


def _print_scores(trainer: Any, rows: Any, title: str) -> None:
    scores = trainer.predict(rows).metrics
    trainer.state.log_history.append({"step": trainer.state.global_step, **scores})
    accuracy, weighted = scores["test_accuracy"], scores["test_weighted_top_k_accuracy"]
    print(f"{title} ({len(rows):,} rows): accuracy {accuracy:.1%}, weighted top-2 accuracy {weighted:.1%}")


def demo(args: Namespace) -> None:
    splits, classes = _load(args.data or DEMO_DATA, args)
    held_out = [_labelled_sample(splits[name], classes) for name in ("test", "validation") if name in splits]
    train, test = splits["train"], next(filter(len, held_out), None)
    if test is None:
        train, test = train.train_test_split(0.3, seed=args.seed).values()
    chosen, _ = sample_by_class(
        resolve_schema(train, classes=classes).labels.row_classes, args.rows_per_class, args.seed
    )
    train, test = train.select(chosen), _labelled_sample(test, classes)
    mix = SentMix(seed=args.seed, classes=classes.spec, max_words=args.max_length * 2 // 3)
    print(preview(mix, train, rows=3))
    with TemporaryDirectory() as scratch:
        trainer = _trainer(args, classes, args.out or scratch, args.steps, {}, train_dataset=train, transform=mix)
        trainer.train()
        _print_scores(trainer, test, "Held-out rows")
        _print_scores(trainer, test.select(range(min(len(test), 200))).map(mix), "The same rows, mixed")
        if args.out:
            trainer.state.log_history.pop()
            trainer.save_model()


def train(args: Namespace) -> None:
    entry, checkpoints = named_entry(args.recipe), args.out / "checkpoints"
    last = get_last_checkpoint(checkpoints) if checkpoints.is_dir() else None
    if args.resume and last is None:
        raise ValueError(f"There is no checkpoint in {checkpoints} to resume from.")
    if not args.resume and (last or (args.out / "config.json").exists() or args.out.is_file()):
        raise ValueError(
            f"{args.out} already holds a {'run. Pass --resume, or' if last else 'model. Please'} choose another --out."
        )
    splits, classes = _load(args.data, args)
    options = {"train_dataset": splits["train"], "transform": entry.transform, "adaptive": entry.adaptive}
    scored = {name: _labelled_sample(splits[name], classes) for name in ("validation", "test") if name in splits}
    if entry.adaptive:
        if "validation" not in scored:
            raise ValueError("An adaptive recipe needs a validation split in DATA.")
        options["eval_dataset"] = scored["validation"]
    if args.unlabeled:
        unlabelled = open_source(args.unlabeled, read_options(args, label_column=""), prefer=("unsupervised", "train"))
        options["unlabeled_dataset"] = with_plain_names(unlabelled, unlabelled.dataset())
    labelled = len(resolve_schema(splits["train"], classes=classes).labels.labelled)
    steps = args.steps or max(150, 3 * ceil(labelled / args.batch_size))
    saving = {"save_strategy": "steps", "save_steps": min(max(steps // 5, 1), 500), "save_total_limit": 2}
    trainer = _trainer(args, classes, checkpoints, steps, saving, **options)
    trainer.train(resume_from_checkpoint=_complete(Path(last)) if last else None)
    for name, rows in scored.items():
        if len(rows):
            _print_scores(trainer, rows, f"The {name} split")
    trainer.save_model(args.out)
    for checkpoint in checkpoints.glob("checkpoint-*"):
        shutil.rmtree(checkpoint)
    if not any(checkpoints.iterdir()):
        checkpoints.rmdir()
    print(f"Saved the model and its card in {args.out}.")


def _complete(last: Path) -> str | None:
    """The newest checkpoint that was written to its end. The trainer's state is written last."""
    states = last.parent.glob("checkpoint-*/trainer_state.json")
    return max((str(state.parent) for state in states), key=lambda name: int(name.rpartition("-")[2]), default=None)


def compare(args: Namespace) -> None:
    splits, classes = _load(args.data, args)
    names = (
        "model",
        "rows_per_class",
        "seeds",
        "out",
        "task",
        "steps",
        "batch_size",
        "learning_rate",
        "max_length",
        "test_rows",
    )
    recipes = [name for item in args.recipes for name in item.split(",")]
    options = {name: getattr(args, name) for name in names}
    print(comparison.compare(splits, recipes=recipes, classes=classes, **options))
    print(f"\nThe runs and their plot are in {args.out}.")
