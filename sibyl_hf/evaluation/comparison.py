"""Does augmentation help on my data? Train recipes at equal steps on the same samples."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from datasets import Dataset
from datasets.fingerprint import Hasher
from tqdm.auto import tqdm
from transformers import PrinterCallback

from sibyl_hf.data.atomic import staged, write_json
from sibyl_hf.data.columns import Text, TextColumns, arrow_column
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.guard import check_free, claim_folder
from sibyl_hf.data.labels import Classes, ClassSpec
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.evaluation.comparison_table import Comparison, Run
from sibyl_hf.evaluation.recipes import Entry, entries
from sibyl_hf.models.inference import probabilities
from sibyl_hf.training.examples import Examples
from sibyl_hf.training.quick import quick_arguments, quick_trainer
from sibyl_hf.training.sampling import sample_by_class
from sibyl_hf.transforms import Transform

FORMAT, VERSION = "sibyl-hf/comparison", 1
VALIDATION_SHARE = 0.2


@dataclass(frozen=True)
class Budget:
    """What every recipe gets alike."""

    model: str = SMALL_ENCODER
    rows_per_class: int = 10
    steps: int = 150
    batch_size: int = 16
    max_length: int = 128
    learning_rate: float | None = None
    unlabeled_rows: int = 2000
    test_rows: int = 2000


@dataclass
class Experiment:
    """A dataset under a budget. Only `score` reads the test split."""

    train: Examples
    test: Examples
    task: str | None = None
    budget: Budget = field(default_factory=Budget)

    def sample(self, seed: int) -> tuple[list[int], list[int]]:
        """A seed's labelled rows, and the rows that it may see without their labels."""
        labelled, rest = sample_by_class(self.train.row_classes, self.budget.rows_per_class, seed)
        return labelled, rest[: self.budget.unlabeled_rows]

    def trainer(self, entry: Entry, seed: int, folder: str) -> Any:
        train, budget = self.train, self.budget
        labelled, unlabelled = self.sample(seed)
        options: dict[str, Any] = {"train_dataset": train.dataset.select(labelled)}
        if entry.adaptive:  # Its validation rows come out of the same labels.
            count = max(1, round(budget.rows_per_class * VALIDATION_SHARE))
            held, kept = sample_by_class(train.row_classes[labelled], count, seed)
            rows = options["train_dataset"]
            options = {"train_dataset": rows.select(kept), "eval_dataset": rows.select(held), "adaptive": True}
        if entry.unlabelled:
            if not unlabelled:
                raise ValueError("Self-training needs training rows beyond the labelled sample.")
            options["unlabeled_dataset"] = [train.text(index) for index in unlabelled]
        args = quick_arguments(folder, budget.steps, budget.batch_size, budget.learning_rate, seed, disable_tqdm=True)
        options |= {
            "text_column": train.schema.text_columns,
            "label_column": train.schema.label_column,
            "task": self.task,
        }
        options |= {"transform": entry.transform, "max_length": budget.max_length}
        trainer = quick_trainer(budget.model, train.classes, args, **options)
        trainer.remove_callback(PrinterCallback)
        return trainer

    def test_rows(self) -> tuple[list[Text], Any]:
        rows = np.random.default_rng(0).permutation(self.test.labelled)[: self.budget.test_rows]
        return [self.test.text(index) or "" for index in rows.tolist()], self.test.row_classes[rows]

    def score(self, model: Any, tokenizer: Any) -> float:
        texts, labels = self.test_rows()
        return float((probabilities(model, tokenizer, texts, self.budget.max_length).argmax(axis=1) == labels).mean())

    def run(self, name: str, entry: Entry, seed: int) -> Run:
        with TemporaryDirectory() as folder:
            trainer = self.trainer(entry, seed, folder)
            started = perf_counter()
            trainer.train()
            seconds = perf_counter() - started
        return Run(name, seed, self.score(trainer.model, trainer.processing_class), seconds, _identity(entry))

    def settings(self) -> dict[str, Any]:
        splits = (self.train, self.test)
        content = [
            (*(arrow_column(s.dataset, name).to_pylist() for name in s.schema.text_columns), s.row_classes.tolist())
            for s in splits
        ]
        return asdict(self.budget) | {"task": self.task, "data": Hasher.hash(json.dumps(content))}


def _identity(entry: Entry) -> str:
    transform = entry.transform
    known = not callable(transform) or isinstance(transform, Transform)
    return f"{transform!r}/{entry.adaptive}/{entry.unlabelled}" if known else Hasher.hash(transform)


def experiment_on(
    dataset: Any,
    task: str | None = None,
    classes: ClassSpec | Classes = None,
    text_column: TextColumns = None,
    label_column: str = "label",
    **budget: Any,
) -> Experiment:
    """Use a dataset's `test` or `validation` split, or else hold out a third of its rows."""
    splits = dict(dataset) if isinstance(dataset, Mapping) else {"train": dataset}
    if not isinstance(train := splits.get("train"), Dataset):
        raise ValueError(f"compare needs a Dataset, or a DatasetDict with a 'train' split, not {list(splits)}.")
    used = [splits[name] for name in ("train", "test", "validation") if name in splits]
    schema = resolve_schema(used, text_column=text_column, label_column=label_column, classes=classes, task=task)
    if schema.multi_label:
        raise ValueError("compare samples rows by their one class, so it cannot work on multi-label data.")
    known = schema.labels.classes
    tests = (Examples(schema.on(split), needs_labels=True) for split in used[1:])
    test = next((examples for examples in tests if len(examples.labelled)), None)
    if test is None:
        train, held_out = train.train_test_split(1 / 3, seed=0).values()
        test = Examples(schema.on(held_out))
    examples = Examples(schema.on(train))
    experiment = Experiment(examples, test, schema.task, Budget(**budget))
    counts = np.bincount(examples.row_classes[examples.labelled], minlength=known.count)
    if not 1 <= experiment.budget.rows_per_class <= counts.min():
        raise ValueError(
            f"rows_per_class must be between 1 and {counts.min()}, "
            f"the number of training rows in class {known.name(int(counts.argmin()))!r}."
        )
    return experiment


def compare(
    dataset: Any,
    model: str = SMALL_ENCODER,
    recipes: Any = ("default", "SentMix"),
    rows_per_class: int = 10,
    seeds: int | Sequence[int] = 5,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Comparison:
    """Train each recipe, and plain fine-tuning, at equal steps on the same samples.

    Args:
        dataset: A `DatasetDict` or a `Dataset`.
        model: A pretrained model's name or folder.
        recipes: Names, transforms and `Recipe`s, or a dict of them by name.
        rows_per_class: The label budget. Validation rows count against it.
        seeds: The seeds, or their number. A seed fixes the sample, the new head and the batches.
        out: A folder for `comparison.json` and `comparison.png`. Runs already in it are not repeated.
        overwrite: Start again, and replace those two files.
        options: `task`, `classes`, the column names, and the fields of `Budget`.
    """
    experiment = experiment_on(dataset, model=model, rows_per_class=rows_per_class, **options)
    wanted = entries(recipes, experiment.task)
    seeds = list(range(seeds) if isinstance(seeds, int) else seeds)
    if not seeds:
        raise ValueError("compare needs at least one seed.")
    for entry in wanted.values():
        if entry.adaptive and rows_per_class < 2:
            raise ValueError("An adaptive recipe needs at least 2 rows a class, since it validates on some of them.")
        if isinstance(entry.transform, Transform):
            entry.transform.moves_label(experiment.task)  # A recipe that cannot run fails before any training.
    if out is None:
        return _run_all(experiment, wanted, seeds, [], None)
    with claim_folder(out, [], overwrite) as folder:
        path = folder.path / "comparison.json"
        runs = [] if overwrite else _finished_runs(path, experiment.settings())
        if not runs:  # Otherwise the plot is that of the runs being resumed.
            check_free(path.with_suffix(".png"), overwrite)
        return _run_all(experiment, wanted, seeds, runs, path)


def _run_all(
    experiment: Experiment, wanted: dict[str, Entry], seeds: list[int], runs: list[Run], path: Path | None
) -> Comparison:
    """Add the missing runs to `runs`, and save them at `path` as each ends."""
    settings = experiment.settings()
    done = {(run.recipe, run.seed): run for run in runs if run.recipe in wanted}
    if changed := [name for (name, _), run in done.items() if run.identity != _identity(wanted[name])]:
        raise ValueError(f"{path} holds another recipe named {changed[0]!r}. Use another name or folder.")
    for name, seed in tqdm([(n, s) for s in seeds for n in wanted if (n, s) not in done], unit="run", desc="Comparing"):
        done[name, seed] = experiment.run(name, wanted[name], seed)
        runs.append(done[name, seed])
        if path:
            write_json(
                path, {"format": FORMAT, "version": VERSION, "settings": settings, "runs": list(map(asdict, runs))}
            )
    comparison = Comparison([done[name, seed] for name in wanted for seed in seeds])
    if path:
        with staged(path.with_suffix(".png")) as draft:
            comparison.plot().savefig(draft, format="png", dpi=130)
    return comparison


def _finished_runs(path: Path, settings: dict[str, Any]) -> list[Run]:
    if not path.exists():
        return []
    advice = ("Use another folder, or pass ", Option("overwrite", True), " to start again.")
    try:
        saved = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        saved = {}
    if saved.get("format") != FORMAT or saved["version"] > VERSION:
        raise InputError(f"{path} is not a comparison that this version of sibyl-hf can resume. ", *advice)
    different = [name for name, value in settings.items() if saved["settings"].get(name) != value]
    if different:
        raise InputError(f"{path} holds a comparison with another {' and '.join(different)}. ", *advice)
    return [Run(**run) for run in saved["runs"]]
