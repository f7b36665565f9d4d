"""A dataset under a budget of labels and steps, on which any recipe can be trained and scored."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import partial
from tempfile import TemporaryDirectory
from time import perf_counter
from typing import Any

import numpy as np
from datasets import Dataset
from datasets.fingerprint import Hasher
from numpy.typing import NDArray
from transformers import PreTrainedModel, PreTrainedTokenizerBase, PrinterCallback

from sibyl_hf.data.columns import Text, TextColumns, arrow_column
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.data.labels import Classes, ClassSpec, implied_task
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.evaluation.baselines import Predictor, frozen_embedder, train_frozen, train_setfit
from sibyl_hf.evaluation.comparison_table import Run
from sibyl_hf.evaluation.recipes import Entry, Method
from sibyl_hf.models.inference import Scores, probabilities
from sibyl_hf.training.examples import Examples
from sibyl_hf.training.quick import quick_arguments, quick_trainer
from sibyl_hf.training.sampling import sample_by_class, sample_by_membership
from sibyl_hf.training.scores import multi_label_scores
from sibyl_hf.training.trainer import SibylTrainer

VALIDATION_SHARE = 0.2
_TEST_SHARE = 1 / 3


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
    """A dataset under a budget. Only scoring reads the test split."""

    train: Examples
    test: Examples
    task: str | None = None
    budget: Budget = field(default_factory=Budget)

    @property
    def measure(self) -> str:
        return "Macro F1" if self.train.classes.multi_label else "Accuracy"

    def sample(self, seed: int) -> tuple[list[int], list[int]]:
        """A seed's labelled rows, and the rows that it may see without their labels. A small class gives all it has."""
        count = self.budget.rows_per_class
        if self.train.classes.multi_label:
            labelled, rest = sample_by_membership(self.train.schema.labels.matrix() >= APPLIES_FROM, count, seed)
        else:
            labelled, rest = sample_by_class(self.train.row_classes, count, seed)
        return labelled, rest[: self.budget.unlabeled_rows]

    def trainer(self, entry: Entry, seed: int, folder: str) -> SibylTrainer:
        train = self.train
        budget = self.budget
        labelled, unlabelled = self.sample(seed)
        options: dict[str, Any] = {}
        if entry.adaptive:  # Its validation rows come out of the same labels.
            count = max(1, round(budget.rows_per_class * VALIDATION_SHARE))
            held, kept = sample_by_class(train.row_classes[labelled], count, seed)
            kept, held = _with_every_class(kept, held, train.row_classes[labelled])
            options = {"eval_dataset": train.dataset.select([labelled[row] for row in held]), "adaptive": True}
            labelled = [labelled[row] for row in kept]
        if entry.unlabelled:
            if not unlabelled:
                raise ValueError("Self-training needs training rows beyond the labelled sample.")
            options["unlabeled_dataset"] = [train.text(index) for index in unlabelled]
        trainer = quick_trainer(
            budget.model,
            train.classes,
            quick_arguments(folder, budget.steps, budget.batch_size, budget.learning_rate, seed, disable_tqdm=True),
            train_dataset=train.dataset.select(labelled),
            text_column=train.schema.text_columns,
            label_column=train.schema.label_column,
            # The trainer infers what the class names imply by itself, and trusts a task that it is told more.
            task=None if self.task == implied_task(None, train.classes) else self.task,
            transform=entry.transform,
            max_length=budget.max_length,
            **options,
        )
        trainer.remove_callback(PrinterCallback)
        return trainer

    def test_rows(self) -> tuple[list[Text], NDArray[np.number]]:
        """Texts, and their classes or, in multi-label data, their vectors."""
        rows = np.random.default_rng(0).permutation(self.test.labelled)[: self.budget.test_rows]
        labels = self.test.schema.labels.matrix() if self.test.classes.multi_label else self.test.row_classes
        return [self.test.text(index) for index in rows.tolist()], labels[rows]

    def score(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> float:
        return self.score_of(probabilities(model, tokenizer, self.test_rows()[0], self.budget.max_length))

    def score_of(self, found: Scores) -> float:
        """The `measure` of probabilities for the test rows."""
        labels = self.test_rows()[1]
        if self.test.classes.multi_label:
            return multi_label_scores(found - APPLIES_FROM, labels)["macro_f1"]
        return float((found.argmax(axis=1) == labels).mean())

    def run(self, name: str, entry: Entry, seed: int) -> Run:
        started = perf_counter()
        predict = self._trained(entry, seed)
        seconds = perf_counter() - started
        return Run(name, seed, self.score_of(predict(self.test_rows()[0])), seconds, entry.identity)

    def _trained(self, entry: Entry, seed: int) -> Predictor:
        budget = self.budget
        rows = Examples(self.train.schema.on(self.train.dataset.select(self.sample(seed)[0])))
        if entry.method is Method.FROZEN:
            return train_frozen(rows, frozen_embedder(budget.model, budget.max_length))
        if entry.method is Method.SETFIT:
            return train_setfit(rows, budget.model, seed)
        with TemporaryDirectory() as folder:
            trainer = self.trainer(entry, seed, folder)
            if entry.method is Method.SOLVED:
                trainer.solve()
            else:
                trainer.train()
        return partial(probabilities, trainer.model, trainer.processing_class, max_length=budget.max_length)

    def settings(self) -> dict[str, Any]:
        splits = (self.train, self.test)
        content = [
            (*(arrow_column(s.dataset, name).to_pylist() for name in s.schema.text_columns), s.row_classes.tolist())
            for s in splits
        ]
        return asdict(self.budget) | {"task": self.task, "data": Hasher.hash(json.dumps(content))}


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
    train = splits.get("train")
    if not isinstance(train, Dataset):
        raise ValueError(f"compare needs a Dataset, or a DatasetDict with a 'train' split, not {list(splits)}.")
    used = [splits[name] for name in ("train", "test", "validation") if name in splits]
    schema = resolve_schema(used, text_column=text_column, label_column=label_column, classes=classes, task=task)
    schema.check_trainable()
    limits = Budget(**budget)
    if limits.rows_per_class < 1:
        raise InputError(Option("rows_per_class"), f" must be at least 1, not {limits.rows_per_class}.")
    tests = (Examples(schema.on(split), needs_labels=True) for split in used[1:])
    test = next((examples for examples in tests if len(examples.labelled)), None)
    if test is None:
        places = Dataset.from_dict({"row": range(len(train))}).train_test_split(_TEST_SHARE, seed=0)
        kept, held = _with_every_class(places["train"]["row"][:], places["test"]["row"][:], schema.labels.row_classes)
        test = Examples(schema.on(train.select(held)))
        train = train.select(kept)
    return Experiment(Examples(schema.on(train)), test, schema.task, limits)


def _with_every_class(
    kept: list[int], held: list[int], row_classes: NDArray[np.integer]
) -> tuple[list[int], list[int]]:
    """The same split, except that a class whose rows were all held out gets one back."""
    present = set(row_classes[kept].tolist())
    returned = {row_classes.item(row): row for row in held if row_classes.item(row) not in present}
    rows = set(returned.values())
    return kept + sorted(rows), [row for row in held if row not in rows]
