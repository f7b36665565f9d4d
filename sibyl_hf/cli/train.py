"""`sibyl demo`, `sibyl train` and `sibyl compare`."""

from __future__ import annotations

import logging
from argparse import Namespace
from contextlib import nullcontext
from importlib.resources import files
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import transformers
from datasets import Dataset

from sibyl_hf.cli.sources import load_labelled, read_options, rows_named_like
from sibyl_hf.data.checkpoints import Checkpoints, fingerprint
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.reader import SPLITS, open_source, open_splits
from sibyl_hf.data.guard import OutputFolder, claim_folder
from sibyl_hf.data.schema import Schema
from sibyl_hf.evaluation import comparison
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.training.model_folder import MODEL_FILES, PruneCheckpoints, staged_model
from sibyl_hf.training.quick import quick_arguments, quick_trainer
from sibyl_hf.training.sampling import sample_by_class
from sibyl_hf.training.trainer import SibylTrainer
from sibyl_hf.transforms import SentMix, preview

DEMO_DATA = str(files("sibyl_hf.cli") / "demo_data.csv")
MAX_SCORED = 2000
_SCORE_NAMES = {
    "test_accuracy": "accuracy",
    "test_weighted_top_k_accuracy": "weighted top-2 accuracy",
    "test_micro_f1": "micro F1",
    "test_macro_f1": "macro F1",
}
_RUN_OPTIONS = ("recipe", "task", "seed", "batch_size", "learning_rate", "max_length")
"""A resumed run must repeat these."""


def _load(name: str, args: Namespace) -> tuple[dict[str, Dataset], Schema]:
    """The usual splits of some data, and their schema."""
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    openers = open_splits(name, read_options(args))
    if "train" not in openers:
        raise InputError(f"{name} has no train split. Its splits are {list(openers)}.")
    splits, schema = load_labelled(args, {split: openers[split]() for split in SPLITS if split in openers})
    schema.check_trainable()
    return splits, schema


def _columns(schema: Schema) -> dict[str, Any]:
    """A schema as the arguments that transforms, the trainer and `compare` take."""
    texts = schema.text_columns
    return {"text_column": texts[0] if len(texts) == 1 else texts, "label_column": schema.label_column}


def _labelled_sample(rows: Dataset, schema: Schema) -> Dataset:
    labelled = schema.on(rows).labels.labelled
    return rows.select(labelled).shuffle(seed=0).select(range(min(len(labelled), MAX_SCORED)))


def _trainer(
    args: Namespace, schema: Schema, folder: str | Path, steps: int, overrides: dict[str, Any], **options: Any
) -> SibylTrainer:
    arguments = quick_arguments(
        folder, steps, args.batch_size, args.learning_rate, args.seed, disable_tqdm=False, **overrides
    )
    options |= _columns(schema) | {"task": args.task, "max_length": args.max_length}
    trainer = quick_trainer(args.model, schema.labels.classes, arguments, **options)
    logging.getLogger("transformers.sibyl_hf").setLevel(logging.WARNING)
    print(f"Fine-tuning {args.model} for {steps} steps: {trainer.description}.", flush=True)
    return trainer


def _print_scores(trainer: SibylTrainer, rows: Dataset, title: str) -> None:
    scores = trainer.predict(rows).metrics
    trainer.state.log_history.append({"step": trainer.state.global_step, **scores})
    shown = [f"{name} {scores[key]:.1%}" for key, name in _SCORE_NAMES.items() if key in scores]
    print(f"{title} ({len(rows):,} rows): {', '.join(shown)}")


def _save(trainer: SibylTrainer, folder: OutputFolder) -> None:
    with staged_model(folder) as draft:
        trainer.save_model(str(draft))


def demo(args: Namespace) -> None:
    with claim_folder(args.out, MODEL_FILES, args.overwrite) if args.out else nullcontext() as folder:
        _demo(args, folder)


def _demo(args: Namespace, folder: OutputFolder | None) -> None:
    splits, schema = _load(args.data or DEMO_DATA, args)
    held_out = [_labelled_sample(splits[name], schema) for name in ("test", "validation") if name in splits]
    train = splits["train"]
    test = next(filter(len, held_out), None)
    if test is None:
        train, test = train.train_test_split(0.3, seed=args.seed).values()
    chosen, _ = sample_by_class(schema.on(train).labels.row_classes, args.rows_per_class, args.seed)
    train = train.select(chosen)
    test = _labelled_sample(test, schema)
    classes = schema.labels.classes
    mix = SentMix(
        seed=args.seed,
        classes=classes.spec,
        multi_label=classes.multi_label,
        max_words=args.max_length * 2 // 3,
        **_columns(schema),
    )
    print(preview(mix, train, rows=3))
    with TemporaryDirectory() as scratch:
        trainer = _trainer(args, schema, scratch, args.steps, {}, train_dataset=train, transform=mix)
        trainer.train()
        _print_scores(trainer, test, "Held-out rows")
        _print_scores(trainer, test.select(range(min(len(test), 200))).map(mix), "The same rows, mixed")
        if folder:
            trainer.state.log_history.pop()  # The card gives the scores on the rows as they are.
            _save(trainer, folder)


def train(args: Namespace) -> None:
    with claim_folder(args.out, MODEL_FILES, args.overwrite) as folder:
        checkpoints = Checkpoints(folder, args.resume)
        trainer = _train(args, checkpoints)
        _save(trainer, folder)
        checkpoints.remove()
    print(f"Saved the model and its card in {args.out}.")


def _train(args: Namespace, checkpoints: Checkpoints) -> SibylTrainer:
    entry = named_entry(args.recipe)
    splits, schema = _load(args.data, args)
    scored = {name: _labelled_sample(splits[name], schema) for name in ("validation", "test") if name in splits}
    data = {"train_dataset": splits["train"]}
    if entry.adaptive:
        if "validation" not in scored:
            raise InputError("An adaptive recipe needs a validation split in DATA.")
        data["eval_dataset"] = scored["validation"]
    if args.unlabeled:
        unlabelled = open_source(args.unlabeled, read_options(args, label_column=""), prefer=("unsupervised", "train"))
        data["unlabeled_dataset"] = rows_named_like(unlabelled, schema.text_columns)
    steps = args.steps or max(150, 3 * ceil(len(schema.labels.labelled) / args.batch_size))
    saving = {"save_strategy": "steps", "save_steps": min(max(steps // 5, 1), 500)}
    recipe = {"transform": entry.transform, "adaptive": entry.adaptive, "callbacks": [PruneCheckpoints(checkpoints)]}
    trainer = _trainer(args, schema, checkpoints.path, steps, saving, **data, **recipe)
    latest = checkpoints.begin(
        {
            "data": [fingerprint(rows) for rows in data.values()],
            "classes": [schema.labels.classes.spec, schema.multi_label],
            "model": str(Path(args.model).resolve()) if Path(args.model).exists() else args.model,
            "steps": steps,
            **{name.replace("_", " "): getattr(args, name) for name in _RUN_OPTIONS},
        }
    )
    trainer.train(resume_from_checkpoint=latest)
    for name, rows in scored.items():
        if len(rows):
            _print_scores(trainer, rows, f"The {name} split")
    return trainer


def compare(args: Namespace) -> None:
    splits, schema = _load(args.data, args)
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
    options = {name: getattr(args, name) for name in names} | _columns(schema)
    print(comparison.compare(splits, recipes=recipes, classes=schema.classes, **options))
    print(f"\nThe runs and their plot are in {args.out}.")
