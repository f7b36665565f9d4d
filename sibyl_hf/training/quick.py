"""Train a pretrained model by name, with settings that suit the data."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from functools import partial
from math import ceil
from tempfile import TemporaryDirectory
from typing import Any

from transformers import PreTrainedModel, PreTrainedTokenizerBase, TrainingArguments, set_seed

from sibyl_hf.data.columns import TextColumns
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Classes, ClassSpec
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.defaults import DEEPER_ENCODER, SMALL_ENCODER
from sibyl_hf.models.devices import default_device, has_bf16
from sibyl_hf.models.inference import load
from sibyl_hf.training.examples import RawRows, as_dataset
from sibyl_hf.training.recipe import has_many_rows
from sibyl_hf.training.trainer import SibylTrainer

_USUAL_FOLDER = "trainer_output"
"""As in `TrainingArguments`."""
_EPOCHS = 3
_EPOCHS_FROM_A_SOLUTION = 5
"""Few rows can bear more, since a part of fine-tuning is undone at the end."""
_BATCH = 16
_FEWEST_STEPS = 150
"""For a head that was not solved, and has to be learned from nothing."""
_FEWEST_STEPS_FROM_A_SOLUTION = 40
_STEPS_WITH_OPINIONS = 80
_LONGER_WITH_UNLABELLED_ROWS = 1.6
_ROWS_FOR_DOUBLE_BATCH = 400
_WARM_UP = 0.1
_ROWS_AT_THE_USUAL_RATE = 10
"""From a solved head and few rows, the best rate grew in step with the batch."""
_SMALL_MODEL = 40_000_000
_MOST_BROAD_CLASSES = 20
_ROWS_FOR_THE_DEEPER_ENCODER = 5


class OneDeviceArguments(TrainingArguments):
    """With several GPUs in one process, `Trainer` would split each batch, which the contrastive loss cannot follow."""

    @property
    def n_gpu(self) -> int:
        return int(min(super().n_gpu, 1))


def new_classifier(model: str, classes: Classes, seed: int) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A classifier for these classes, whose new head depends only on the seed."""
    set_seed(seed)
    return load(model, num_labels=classes.count, ignore_mismatched_sizes=True)


def quick_arguments(
    output_dir: str | os.PathLike[str],
    steps: int,
    batch_size: int,
    learning_rate: float | None,
    seed: int,
    **overrides: object,
) -> TrainingArguments:
    device = default_device().type
    settings = {
        "max_steps": steps,
        "per_device_train_batch_size": batch_size,
        "per_device_eval_batch_size": 32,
        "learning_rate": learning_rate or 0.0,
        "seed": seed,
        "use_cpu": device == "cpu",
        "bf16": has_bf16(device),
        "save_strategy": "no",
        "logging_strategy": "no",
        "report_to": [],
    }
    return OneDeviceArguments(os.fspath(output_dir), **settings | overrides)


def quick_trainer(model: str, classes: Classes, args: TrainingArguments, **options: Any) -> SibylTrainer:
    network, tokenizer = new_classifier(model, classes, args.seed)
    args.learning_rate = args.learning_rate or usual_learning_rate(network)
    return SibylTrainer(network, args, processing_class=tokenizer, classes=classes, **options)


def usual_encoder(classes: Classes, counts: Sequence[float]) -> str:
    """The encoder to start from, given each class's labelled rows.

    The deeper one is ahead on sentiment, emotions and broad topics. On many fine intents it is only slower, and it
    makes less of a class's name or of two or three rows.
    """
    are_fine = classes.count > _MOST_BROAD_CLASSES and not classes.multi_label
    has_enough_rows = min(counts, default=0) >= _ROWS_FOR_THE_DEEPER_ENCODER
    return DEEPER_ENCODER if has_enough_rows and not are_fine else SMALL_ENCODER


def usual_learning_rate(model: PreTrainedModel) -> float:
    """A rate that suits a small encoder would wreck a BERT-sized one."""
    return 1e-4 if model.num_parameters() < _SMALL_MODEL else 3e-5


def classifier_trainer(
    rows: RawRows | None,
    model: str = SMALL_ENCODER,
    *,
    steps: int | None = None,
    batch_size: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    max_length: int = 128,
    output_dir: str | os.PathLike[str] | None = None,
    arguments: Mapping[str, object] | None = None,
    classes: ClassSpec | Classes = None,
    text_column: TextColumns = None,
    label_column: str | None = None,
    multi_label: bool | None = None,
    **options: Any,
) -> SibylTrainer:
    """A trainer that is ready to train, with whatever settings are not given chosen from the data.

    Args:
        rows: The training rows. None trains from the names in `classes` alone.
        model: A pretrained model's name or folder.
        output_dir: Where `save_model` and any checkpoints write.
        arguments: Other settings of `TrainingArguments`.
        options: Other arguments of `SibylTrainer`, such as `unlabeled_dataset` and `descriptions`.
    """
    if steps is not None and steps < 1:
        raise InputError(Option("steps"), f" must be at least 1, not {steps}.")
    columns: dict[str, Any] = {"text_column": text_column, "label_column": label_column or "label"}
    if rows is not None and len(rows):
        rows = as_dataset(rows, text_column, "The training data")
        known = resolve_schema(rows, classes=classes, multi_label=multi_label, **columns).labels.classes
    elif classes is None:
        raise InputError("There are no rows. To train from the class names alone, pass ", Option("classes"), ".")
    else:
        known = Classes.given(classes)
    options |= columns | {"train_dataset": rows, "multi_label": multi_label, "max_length": max_length}
    # `Trainer` makes its folder at once, and a run that saves nothing should leave none behind.
    with TemporaryDirectory() as scratch:
        args = quick_arguments(scratch, steps or 1, batch_size or _BATCH, learning_rate, seed, **arguments or {})
        trainer = quick_trainer(model, known, args, **options)
    args.output_dir = os.fspath(output_dir or _USUAL_FOLDER)
    suit = partial(_suit_the_data, trainer, steps, batch_size, learning_rate, given=arguments or {})
    suit()
    if trainer.batches is not None and trainer.batches.recipe.opinions:
        trainer.on_recipe_settled = suit  # If opinions are turned down, their steps would be wasted on the few rows.
    return trainer


def train_classifier(
    rows: RawRows | None, model: str = SMALL_ENCODER, *, steps: int | None = None, **options: Any
) -> SibylTrainer:
    """Train a classifier, and give its trainer. It takes the arguments of `classifier_trainer`.

    With `steps=0` the head is solved and nothing is fine-tuned, which takes a second or two.

    Examples:
        ```python
        trainer = train_classifier(None, classes=["billing", "delivery", "returns"])
        trainer.save_model("router")
        ```
    """
    trainer = classifier_trainer(rows, model, steps=steps or None, **options)
    if steps == 0:
        trainer.solve()
    else:
        trainer.train()
    return trainer


def _suit_the_data(
    trainer: SibylTrainer,
    steps: int | None,
    batch_size: int | None,
    learning_rate: float | None,
    given: Mapping[str, object],
) -> None:
    """Fill in the settings that depend on the recipe, which only the trainer can settle."""
    batches = trainer.batches
    if batches is None or not len(batches.labelled):
        return
    args = trainer.args
    rows = len(batches.labelled)
    recipe = batches.recipe
    has_few_rows = not has_many_rows(rows, trainer.classes)
    fewest = _FEWEST_STEPS
    epochs = _EPOCHS
    settings: dict[str, object] = {}
    if recipe.solve:
        fewest = _STEPS_WITH_OPINIONS if recipe.opinions else _FEWEST_STEPS_FROM_A_SOLUTION
        settings = {"warmup_steps": _WARM_UP, "train_sampling_strategy": "group_by_length"}
    if recipe.solve and has_few_rows:
        epochs = _EPOCHS if trainer.classes.multi_label else _EPOCHS_FROM_A_SOLUTION
        # Opinions are short and never run out, so they too can fill larger batches.
        largest = 2 * _BATCH if rows > _ROWS_FOR_DOUBLE_BATCH or recipe.opinions else _BATCH
        batch_size = batch_size or ceil(rows / ceil(rows / largest))  # An epoch's batches are then of one size.
        growth = min(batch_size, 2 * _BATCH) / _ROWS_AT_THE_USUAL_RATE
        settings["learning_rate"] = learning_rate or usual_learning_rate(trainer.model) * max(growth, 1)
    batch_size = batch_size or _BATCH
    usual_steps = max(fewest, epochs * ceil(rows / batch_size))
    if batches.unlabelled and has_few_rows:
        usual_steps = round(usual_steps * _LONGER_WITH_UNLABELLED_ROWS)
    settings["per_device_train_batch_size"] = batch_size
    settings["max_steps"] = steps or usual_steps
    for name in settings.keys() - given.keys():
        setattr(args, name, settings[name])
    trainer._train_batch_size = args.train_batch_size
