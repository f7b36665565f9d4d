"""`train`: from labelled rows to a folder with a classifier, its card and its report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path

import numpy as np
from datasets import Dataset
from transformers import AutoConfig, AutoTokenizer

from sibyl_hf.data.checkpoints import Checkpoints, fingerprint
from sibyl_hf.data.columns import TextColumns
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.data.labels import Classes, ClassSpec
from sibyl_hf.data.schema import Schema, resolve_schema
from sibyl_hf.defaults import SMALL_ENCODER, TOXICITY_MODEL, model_path
from sibyl_hf.evaluation.progress import StepBar, logger
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.evaluation.report import PAGE_FILES, Report
from sibyl_hf.evaluation.sources import Data, Sources
from sibyl_hf.evaluation.subject import LABEL_COLUMN_KEY, shown_name
from sibyl_hf.evaluation.trained_rows import TRAINED_ROWS_FILE, checksums, save_trained_rows
from sibyl_hf.evaluation.training_report import cross_validated_report, held_out_report, set_aside, unseen
from sibyl_hf.models.heads import classes_of
from sibyl_hf.toxicity.scorers import is_own_model
from sibyl_hf.training.model_folder import MODEL_FILES, PruneCheckpoints, staged_model
from sibyl_hf.training.quick import classifier_trainer
from sibyl_hf.training.recipe import has_many_rows
from sibyl_hf.training.trainer import SibylTrainer

TRAINED_FILES = (*MODEL_FILES, TRAINED_ROWS_FILE, *PAGE_FILES)
_HELD_OUT_SPLITS: tuple[str, ...] = ("test", "validation")
_USUAL_TOKENS = 256
_CHECKPOINTS_A_RUN = 5
_MOST_STEPS_BETWEEN_CHECKPOINTS = 500
_TWIN_HOLDS_OUT_ONE_IN = 4
_SPARED_ONE_IN = 10
_MOST_SPARED = 2000
_MOST_STEERING_ROWS = 2000


@dataclass(frozen=True)
class _Settings:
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


def train(
    dataset: Data,
    out: str | PathLike[str],
    model: str = SMALL_ENCODER,
    *,
    unlabeled: Dataset | None = None,
    recipe: str = "default",
    descriptions: Mapping[str, str | Sequence[str]] | None = None,
    steps: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    max_length: int | None = None,
    seed: int = 0,
    resume: bool = False,
    overwrite: bool = False,
    task: str | None = None,
    classes: ClassSpec | Classes = None,
    text_column: TextColumns = None,
    label_column: str = "label",
    multi_label: bool | None = None,
) -> Report | None:
    """Train a classifier, and save it with its card and its report. None comes back if no row is there to score.

    The report is on the test split, or else the validation split. Without either it comes from cross-validation
    or, where rows are plentiful, from a tenth of them that is kept out of training.

    Args:
        dataset: The training rows, or splits of which one is `train`. Rows without a label are used too.
        out: The folder to save in.
        model: The pretrained model's name or folder.
        unlabeled: More texts, without labels.
        recipe: "default", "plain", or any name that `compare` takes.
        descriptions: For any of the classes, a sentence or several that describe it.
        steps: The training steps. This and the next two are by default chosen from the data.
        batch_size: The rows a step.
        learning_rate: The highest learning rate.
        max_length: The most tokens of a text to train on. By default 256, or the model's limit if that is lower.
        seed: Decides every random draw.
        resume: Go on from the last checkpoint in `out`.
        overwrite: Replace a model or a report that is already in `out`.
        task: "topic", "sentiment" or "other".
        classes: The class names in label order. With these, no row needs a label.
        text_column: The column of text, or several.
        label_column: The column of labels.
        multi_label: Whether a row may have several classes.

    Example:
        >>> report = train(tickets, "router", text_column=["subject", "body"], label_column="queue")  # doctest: +SKIP
        >>> report["accuracy"]  # doctest: +SKIP
        0.91
    """
    splits = _usual_splits(dataset)
    schema = resolve_schema(
        splits, text_column=text_column, label_column=label_column, classes=classes, task=task, multi_label=multi_label
    )
    model = str(Path(model).resolve()) if Path(model).exists() else model
    max_length = max_length or min(_USUAL_TOKENS, AutoTokenizer.from_pretrained(model_path(model)).model_max_length)
    settings = _Settings(model, recipe, task, descriptions, steps, batch_size, learning_rate, max_length, seed)
    with claim_folder(out, TRAINED_FILES, overwrite) as folder:
        checkpoints = Checkpoints(folder, resume)
        _check_starting_model(model, schema.labels.classes)
        run = _Run(splits, schema, unlabeled, settings)
        trainer = run.train(checkpoints)
        report = run.report(trainer, shown_name(str(folder)))
        if report:
            _note_for_the_card(trainer, report)
        setattr(trainer.model.config, LABEL_COLUMN_KEY, schema.label_column)
        with staged_model(folder) as draft:
            trainer.save_model(str(draft))
            save_trained_rows(draft, checksums(run.trained_on.texts))
        if report:
            report.saved(folder)
        else:
            with folder.staged("report"):
                pass  # This removes the report on an earlier model.
        checkpoints.remove()
    return report


def _usual_splits(dataset: Data) -> dict[str, Dataset]:
    if not isinstance(dataset, Mapping):
        return {"train": dataset}
    if "train" not in dataset:
        raise InputError(f"The data has no train split. Its splits are {list(dataset)}.")
    return {name: dataset[name] for name in ("train", "validation", "test") if name in dataset}


def _check_starting_model(model: str, classes: Classes) -> None:
    """Never replace a trained head unsaid, and never our toxicity model's."""
    if is_own_model(model):
        raise InputError(
            f"Training would replace the head of {TOXICITY_MODEL!r}, and lose what it knows. Use adapt_toxicity."
        )
    config = AutoConfig.from_pretrained(model)
    has_head = any(name.endswith("ForSequenceClassification") for name in config.architectures or ())
    if has_head and config.num_labels != classes.count:
        logger.warning(
            "%s is a classifier of %s. The new model gets a new head, and none of those classes.",
            shown_name(model),
            classes_of(config),
        )


def _note_for_the_card(trainer: SibylTrainer, report: Report) -> None:
    prefix = "cross_validated" if report.get("cross_validated") else "held_out"
    scores = {f"{prefix}_{name}": report[name] for name in ("accuracy", "macro_f1", "micro_f1") if name in report}
    trainer.state.log_history.append({"step": trainer.state.global_step, **scores})


class _Run:
    """One run's data and settings. `trained_on` are the labelled rows that it trains on."""

    def __init__(
        self, splits: dict[str, Dataset], schema: Schema, unlabelled: Dataset | None, settings: _Settings
    ) -> None:
        self.trained_on = Sources.of(schema)
        self._train_split = splits["train"]
        self._schema = schema
        self._settings = settings
        self._entry = named_entry(settings.recipe)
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
        trainer.train(resume_from_checkpoint=latest)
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
        twin = self._trainer(kept, checkpoints=None)
        twin.train()
        which = "by a second model, trained in the same way without them. The saved model was trained on all rows"
        return held_out_report(twin, name, held_out, which)
