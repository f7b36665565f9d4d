"""One training run: which rows it trains on, which score it, and its checkpoints."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from datasets import Dataset

from sibyl_hf.data.checkpoints import Checkpoints, fingerprint
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.schema import Schema
from sibyl_hf.evaluation.progress import logger
from sibyl_hf.evaluation.recipes import Method, named_entry
from sibyl_hf.evaluation.report import Report
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.step_bar import StepBar
from sibyl_hf.evaluation.subject import shown_name
from sibyl_hf.evaluation.training_report import cross_validated_report, held_out_report, set_aside, unseen
from sibyl_hf.training.model_folder import PruneCheckpoints
from sibyl_hf.training.quick import classifier_trainer
from sibyl_hf.training.recipe import has_many_rows
from sibyl_hf.training.trainer import SibylTrainer

_HELD_OUT_SPLITS: tuple[str, ...] = ("test", "validation")
_CHECKPOINTS_A_RUN = 5
_MOST_STEPS_BETWEEN_CHECKPOINTS = 500
_TWIN_HOLDS_OUT_ONE_IN = 4
_SPARED_ONE_IN = 10
_MOST_SPARED = 2000
_MOST_STEERING_ROWS = 2000


@dataclass(frozen=True)
class Settings:
    """What a resumed run must repeat."""

    model: str
    recipe: str
    task: str | None
    descriptions: Mapping[str, str | Sequence[str]] | None
    steps: int | None
    batch_size: int | None
    learning_rate: float | None
    max_length: int
    seed: int


class Run:
    """One run's data and settings. `trained_on` are the labelled rows that it trains on."""

    def __init__(
        self, splits: dict[str, Dataset], schema: Schema, unlabelled: Dataset | None, settings: Settings
    ) -> None:
        self.trained_on = Sources.of(schema)
        self._train_split = splits["train"]
        self._schema = schema
        self._settings = settings
        self._entry = named_entry(settings.recipe)
        if self._entry.method in (Method.FROZEN, Method.SETFIT):
            raise InputError(f"{settings.recipe!r} is a baseline for compare. Choose another ", Option("recipe"), ".")
        self._other_data = {} if unlabelled is None else {"unlabeled_dataset": unlabelled}
        held_out = {name: splits[name] for name in _HELD_OUT_SPLITS if name in splits}
        if self._entry.adaptive:
            if "validation" not in splits:
                raise InputError("An adaptive ", Option("recipe"), " needs a validation split.")
            steering = held_out.pop("validation")  # Rows that steer the training cannot also score it.
            places = Sources.of(schema.on(steering)).sample(_MOST_STEERING_ROWS, settings.seed).places
            self._other_data["eval_dataset"] = steering.select(places)
        self._test = self._test_rows(held_out) or self._spare_rows()

    def _test_rows(self, held_out: dict[str, Dataset]) -> tuple[Sources, str] | None:
        """The rows of the first split that can score the model, and their description."""
        for split, rows in held_out.items():
            schema = self._schema.on(rows)
            if schema.label_column is not None:
                labelled = Sources.of(schema)
                fresh = unseen(labelled, self.trained_on)
                repeated = len(labelled) - len(fresh)
                without = f", without the {repeated:,} that repeat a training row" if repeated else ""
                if len(fresh):
                    return fresh, f"of the {split} split{without}"
        return None

    def _spare_rows(self) -> tuple[Sources, str] | None:
        """With many rows, fine-tuning adds more than cross-validating the head would show, and a few can be spared."""
        count = len(self.trained_on)
        if not has_many_rows(count, self.trained_on.classes):
            return None
        one_in = max(_SPARED_ONE_IN, count // _MOST_SPARED)
        self.trained_on, spare = set_aside(self.trained_on, one_in, self._settings.seed)
        return (spare, "that were kept out of training") if len(spare) else None

    def _rows(self, labelled: Sources) -> Dataset:
        """Some of the labelled training rows, with all the unlabelled ones."""
        return self._train_split.select(np.union1d(labelled.places, self._schema.labels.unlabelled))

    def train(self, checkpoints: Checkpoints) -> SibylTrainer:
        trainer = self._trainer(self.trained_on, checkpoints.path)
        steps = trainer.args.max_steps
        trainer.args.save_steps = min(max(steps // _CHECKPOINTS_A_RUN, 1), _MOST_STEPS_BETWEEN_CHECKPOINTS)
        trainer.add_callback(PruneCheckpoints(checkpoints))
        latest = checkpoints.begin(
            {
                "data": [fingerprint(rows) for rows in (self._train_split, *self._other_data.values())],
                "classes": [self.trained_on.classes.spec, self._schema.multi_label],
                **{name.replace("_", " "): value for name, value in asdict(self._settings).items()},
            }
        )
        logger.info("Training from %s.", shown_name(self._settings.model))
        return self._fitted(trainer, latest)

    def _fitted(self, trainer: SibylTrainer, checkpoint: str | None = None) -> SibylTrainer:
        if self._entry.method is Method.SOLVED:
            trainer.solve()
        else:
            trainer.train(resume_from_checkpoint=checkpoint)
        return trainer

    def _trainer(self, labelled: Sources, checkpoints: Path | None) -> SibylTrainer:
        options = asdict(self._settings)
        del options["recipe"]
        trainer = classifier_trainer(
            self._rows(labelled),
            **self._other_data,
            **options,
            output_dir=checkpoints,
            arguments={"save_strategy": "steps" if checkpoints else "no"},
            transform=self._entry.transform,
            adaptive=self._entry.adaptive,
            classes=labelled.classes,
            text_column=self._schema.text_columns,
            label_column=self._schema.label_column,
        )
        StepBar.replace_output_of(trainer)
        return trainer

    def report(self, trainer: SibylTrainer, name: str) -> Report | None:
        if self._test:
            return held_out_report(trainer, name, *self._test)
        folds = trainer.out_of_fold
        # A sample of each class would not show how often a common class is taken for a rare one.
        if folds is not None and len(folds.rows) == len(self.trained_on):
            return cross_validated_report(trainer, name)
        return self._report_on_a_twin(name)

    def _report_on_a_twin(self, name: str) -> Report | None:
        """Without folds, train a second model in the same way on most of the rows, and score it on the rest."""
        kept, held_out = set_aside(self.trained_on, _TWIN_HOLDS_OUT_ONE_IN, self._settings.seed)
        if not len(held_out):
            return None
        logger.info("There is no test split, so a second model is trained on most of the rows to estimate the scores.")
        twin = self._fitted(self._trainer(kept, checkpoints=None))
        which = "by a second model, trained in the same way without them. The saved model was trained on all rows"
        return held_out_report(twin, name, held_out, which)
