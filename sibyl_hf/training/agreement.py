"""Check that the trainer's arguments, its data and its model agree, before any training starts."""

from __future__ import annotations

import logging
from collections.abc import Mapping
from dataclasses import replace

from datasets import Dataset
from transformers import (
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from sibyl_hf.data.columns import TextColumns, require_column
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Classes, ClassSpec, agreed_classes, implied_task
from sibyl_hf.data.schema import LabelKind, Schema, resolve_schema
from sibyl_hf.models.heads import classes_of
from sibyl_hf.models.inputs import token_limit
from sibyl_hf.training.examples import RawRows, as_dataset, checked_against_model
from sibyl_hf.transforms import Transform

logger = logging.getLogger("transformers.sibyl_hf")
_FEWEST_TOKENS = 4


def all_splits(
    train: RawRows | None, evaluation: RawRows | Mapping[str, RawRows] | None, text_column: TextColumns
) -> list[Dataset]:
    """The training split, then each evaluation split."""
    held_out = evaluation.values() if isinstance(evaluation, Mapping) else [evaluation]
    roles = [("train_dataset", train), *(("eval_dataset", split) for split in held_out)]
    return [as_dataset(rows, text_column, role) for role, rows in roles if rows is not None]


def agreed_schema(
    model: PreTrainedModel,
    splits: list[Dataset],
    transform: Transform,
    task: str | None,
    classes: ClassSpec | Classes,
    text_column: TextColumns,
    label_column: str | None,
    multi_label: bool | None,
) -> Schema:
    """What the arguments, the transform's arguments, the data and the model agree on."""
    model_classes = classes_of(model.config)
    given = agreed_classes(*(Classes.given(spec) for spec in (classes, transform.classes) if spec is not None))
    label_column = label_column or transform.label_column or "label"
    if not splits:  # The rows will come with a call to `evaluate` or `predict`.
        columns = (text_column,) if isinstance(text_column, str) else tuple(text_column or ())
        known = given or model_classes
        known = known if multi_label is None else replace(known, multi_label=multi_label)
        task = implied_task(task, known)
        return checked_against_model(Schema(columns, label_column, LabelKind.NONE, known, task), model_classes)
    if not all(map(len, splits)):
        raise ValueError("The dataset has no rows.")
    schema = resolve_schema(
        [*splits, *(pool for pool in transform.pools() if isinstance(pool, Dataset))],
        text_column=text_column,
        label_column=label_column,
        classes=given,
        task=task or transform.task,
        multi_label=transform.multi_label if multi_label is None else multi_label,
        model_classes=model_classes,
    )
    if schema.label_column is None:
        require_column(splits[0].column_names, label_column, "label_column")
    return checked_against_model(schema, model_classes)


def report_classes(schema: Schema) -> None:
    """Refuse labels that teach nothing, and show the counts where a class has no rows."""
    if len(schema.labels.labelled):
        schema.check_trainable()
    if not all(schema.labels.counts):
        logger.warning("Some classes have no training rows. %s", schema.describe())
    if not schema.labels.classes.named and schema.kind is not LabelKind.HARD:
        logger.warning("Label vectors carry no class names. Pass classes= to save the model under them.")


def checked_length(max_length: int | None, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase | None) -> int:
    """The most tokens a text. Without a tokenizer, the rows are tokenised already, and it does not matter."""
    if tokenizer is None:
        return max_length or 0
    limit = token_limit(model, tokenizer)
    if max_length is not None and not _FEWEST_TOKENS <= max_length <= limit:
        allowed = f" must be between {_FEWEST_TOKENS} and the model's limit of {limit}, not {max_length}."
        raise InputError(Option("max_length"), allowed)
    return max_length or limit
