"""`train`: from labelled rows to a folder with a classifier, its card and its report."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path

from datasets import Dataset
from transformers import AutoConfig, AutoTokenizer

from sibyl_hf.data.checkpoints import Checkpoints
from sibyl_hf.data.columns import TextColumns
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.data.labels import Classes, ClassSpec
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.defaults import SMALL_ENCODER, TOXICITY_MODEL, model_path
from sibyl_hf.evaluation.progress import logger
from sibyl_hf.evaluation.report import PAGE_FILES, Report
from sibyl_hf.evaluation.sources import Data
from sibyl_hf.evaluation.subject import LABEL_COLUMN_KEY, shown_name
from sibyl_hf.evaluation.trained_rows import TRAINED_ROWS_FILE, checksums, save_trained_rows
from sibyl_hf.evaluation.training_run import Run, Settings
from sibyl_hf.models.heads import classes_of
from sibyl_hf.toxicity.scorers import is_own_model
from sibyl_hf.training.model_folder import MODEL_FILES, staged_model
from sibyl_hf.training.quick import usual_encoder
from sibyl_hf.training.trainer import SibylTrainer

TRAINED_FILES = (*MODEL_FILES, TRAINED_ROWS_FILE, *PAGE_FILES)
_USUAL_TOKENS = 256


def train(
    dataset: Data,
    out: str | PathLike[str],
    model: str | None = None,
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
        model: The pretrained model's name or folder. By default it is chosen from the data, and a resumed run keeps
            its own.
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

    Examples:
        >>> report = train(tickets, "router", text_column=["subject", "body"], label_column="queue")  # doctest: +SKIP
        >>> report["accuracy"]  # doctest: +SKIP
        0.91
    """
    splits = _usual_splits(dataset)
    schema = resolve_schema(
        splits, text_column=text_column, label_column=label_column, classes=classes, task=task, multi_label=multi_label
    )
    with claim_folder(out, TRAINED_FILES, overwrite) as folder:
        checkpoints = Checkpoints(folder, resume)
        if resume and model is None:
            model = checkpoints.resumed_settings.get("model", SMALL_ENCODER)
        model = model or usual_encoder(schema.labels.classes, schema.labels.counts)
        model = str(Path(model).resolve()) if Path(model).exists() else model
        max_length = max_length or _usual_length(model)
        settings = Settings(model, recipe, task, descriptions, steps, batch_size, learning_rate, max_length, seed)
        _check_starting_model(model, schema.labels.classes)
        run = Run(splits, schema, unlabeled, settings)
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


def _usual_length(model: str) -> int:
    return int(min(_USUAL_TOKENS, AutoTokenizer.from_pretrained(model_path(model)).model_max_length))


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
