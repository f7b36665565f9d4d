"""A `Trainer` for raw text, soft labels and transforms."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Mapping, Sequence, Sized
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from accelerate.utils import broadcast_object_list
from datasets import Dataset
from torch.utils.data import DataLoader
from transformers import (
    DataCollator,
    EvalPrediction,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    TrainerCallback,
    TrainerControl,
    TrainerState,
    TrainingArguments,
)
from transformers.trainer_utils import TrainOutput, get_last_checkpoint

from sibyl_hf.data.columns import TextColumns
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Classes, ClassSpec, implied_task
from sibyl_hf.models.heads import name_classes, redraw_new_layers
from sibyl_hf.models.inputs import TEXT_COLUMNS_KEY
from sibyl_hf.training import adaptive as adapting
from sibyl_hf.training.agreement import agreed_schema, all_splits, checked_length, report_classes
from sibyl_hf.training.batches import TrainingBatches
from sibyl_hf.training.card import write_card
from sibyl_hf.training.examples import Examples, RawRows, no_rows, unlabelled_texts
from sibyl_hf.training.guessing import guess_labels
from sibyl_hf.training.losses import (
    soft_label_loss,
)
from sibyl_hf.training.planning import Wishes, asked_recipe, check_multi_label, has_new_head, settle_recipe
from sibyl_hf.training.readout import MeanReadout, Readout, can_average
from sibyl_hf.training.recipe import BatchFunction, Recipe
from sibyl_hf.training.saving import is_peft, save_peft_model
from sibyl_hf.training.solution import OutOfFold, Solution
from sibyl_hf.training.solver import LinearHead
from sibyl_hf.training.sources import Descriptions, description_examples
from sibyl_hf.training.spreading import MAX_UNLABELLED
from sibyl_hf.training.steering import Steerer, started_solved
from sibyl_hf.training.stepping import SteppingTrainer
from sibyl_hf.transforms import Transform

logger = logging.getLogger("transformers.sibyl_hf")
_NEEDS_A_SOLUTION = "needs a model with a new head, a tokenizer, and the default recipe or Recipe(solve=True)."


class SibylTrainer(SteppingTrainer):
    """Trains a classifier on raw, mixed or tokenised rows, with one label a row or several.

    By default, a new head is solved from embeddings, the encoder is fine-tuned from there, and the head is then solved
    again and calibrated. The arguments up to `preprocess_logits_for_metrics` are those of `transformers.Trainer`.

    Args:
        transform: A transform, a list of them or a `Recipe`, in place of the default. False trains plainly.
        adaptive: Mix the class pairs that the last evaluation confused most. With several evaluation
            splits, the name of the one that steers.
        unlabeled_dataset: Texts to self-train on, besides the training rows without a label.
        task: "topic", "sentiment" or "other".
        classes: The class names in order, or their number.
        text_column: The column of text, or several. Two are read as a pair.
        label_column: The column of labels. By default the transform's, or "label".
        multi_label: Whether a row may have several classes. A list of `ClassLabel` says so by itself.
        max_length: The most tokens a text. By default, the model's limit.
        descriptions: For any class's name, a sentence or several that describe it. They count as examples.

    Examples:
        ```python
        name = "sentence-transformers/all-MiniLM-L6-v2"
        trainer = SibylTrainer(
            model=AutoModelForSequenceClassification.from_pretrained(name, num_labels=2),
            args=TrainingArguments("classifier", max_steps=40, learning_rate=1e-4),
            processing_class=AutoTokenizer.from_pretrained(name),
            train_dataset=[{"text": "It never came.", "label": "post"}, {"text": "I paid twice.", "label": "bills"}],
        )
        trainer.train()
        ```
    """

    def __init__(
        self,
        model: PreTrainedModel | None = None,
        args: TrainingArguments | None = None,
        data_collator: DataCollator | None = None,
        train_dataset: RawRows | None = None,
        eval_dataset: RawRows | Mapping[str, RawRows] | None = None,
        processing_class: PreTrainedTokenizerBase | None = None,
        model_init: Callable[..., PreTrainedModel] | None = None,
        compute_loss_func: Callable[..., torch.Tensor] | None = None,
        compute_metrics: Callable[[EvalPrediction], dict[str, float]] | None = None,
        callbacks: list[TrainerCallback] | None = None,
        optimizers: tuple[torch.optim.Optimizer | None, torch.optim.lr_scheduler.LRScheduler | None] = (None, None),
        optimizer_cls_and_kwargs: tuple[type[torch.optim.Optimizer], dict[str, Any]] | None = None,
        preprocess_logits_for_metrics: Callable[[torch.Tensor, torch.Tensor], torch.Tensor] | None = None,
        *,
        transform: Transform | Sequence[Transform] | Recipe | BatchFunction | bool | None = None,
        adaptive: bool | str = False,
        unlabeled_dataset: RawRows | None = None,
        task: str | None = None,
        classes: ClassSpec | Classes = None,
        text_column: TextColumns = None,
        label_column: str | None = None,
        multi_label: bool | None = None,
        max_length: int | None = None,
        descriptions: Descriptions | None = None,
    ) -> None:
        recipe = asked_recipe(transform, bool(adaptive))
        own = recipe.transform if isinstance(recipe.transform, Transform) else Transform()
        if adaptive and not own.mixes:
            raise ValueError("adaptive=True steers a mixture, so transform= must include one, such as SentMix().")
        if task and own.task and task != own.task:
            raise ValueError(f"The trainer has task={task!r}, but its transform has task={own.task!r}.")
        super().__init__(
            model=model,
            args=args,
            data_collator=data_collator,
            train_dataset=None if _is_empty(train_dataset) else train_dataset,
            eval_dataset=eval_dataset,
            processing_class=processing_class,
            model_init=model_init,
            # This trainer's own loss is the same, and counts rows where the stock one counts numbers.
            compute_loss_func=None if compute_loss_func is soft_label_loss else compute_loss_func,
            compute_metrics=compute_metrics,
            callbacks=callbacks,
            optimizers=optimizers,
            optimizer_cls_and_kwargs=optimizer_cls_and_kwargs,
            preprocess_logits_for_metrics=preprocess_logits_for_metrics,
        )
        if model_init is None:
            redraw_new_layers(self.model, self.args.seed)
        # A subclass's own loss is usually a mean over its batch, which `Trainer` must still divide.
        self.loss_is_scaled_for_ga = type(self).compute_loss is SibylTrainer.compute_loss
        self.adaptive = bool(adaptive)
        self._steering_split = adapting.steering_split(adaptive, self.eval_dataset) if adaptive else None
        self._evaluated = []
        if adaptive:
            adapting.ensure_schedule(self.args)
        self.max_length = checked_length(max_length, self.model, self.processing_class)

        text_column = text_column or (None if own.text_column == "text" else own.text_column)
        splits = all_splits(self.train_dataset, self.eval_dataset, text_column)
        self.schema = agreed_schema(self.model, splits, own, task, classes, text_column, label_column, multi_label)
        assert self.schema.classes is not None
        self.classes = self.schema.classes
        self.task = implied_task(self.schema.task, self.classes)
        self._describe_outputs()
        self._read_from = self.train_dataset
        self._train_examples = None if self.train_dataset is None else Examples(self.schema, needs_labels=True)
        for split in splits if self.train_dataset is None else splits[1:]:
            self._plain(self._examples(split, needs_labels=True))

        is_default = transform is None and not adaptive
        self._wishes = Wishes(None if is_default else recipe, self.adaptive, task_is_given=bool(task or own.task))
        self._descriptions = description_examples(descriptions, self.classes)
        self._unlabelled = (unlabeled_dataset, transform is not False and not self.classes.multi_label)
        self.solution: Solution | None = None
        """The solved head of the last run, if it had one."""
        self.batches = None if self.train_dataset is None else self._training_batches(has_new_head(self.model))
        if self.batches is not None:
            report_classes(self.schema)
        self._checkpoint: str | None = None
        self.on_recipe_settled: Callable[[], None] = lambda: None
        """Called just before fine-tuning, once it is known which parts of the recipe have earned their place."""
        self._until_training_ends = ExitStack()
        # It goes first, so that the user's own callbacks see the finished head when training ends.
        self.callback_handler.callbacks.insert(0, _Lifecycle(self))

    def _describe_outputs(self) -> None:
        name_classes(self.model.config, self.classes)
        if self.schema.text_columns:
            setattr(self.model.config, TEXT_COLUMNS_KEY, list(self.schema.text_columns))

    def _current_batches(self) -> TrainingBatches:
        """`batches`, made anew if the user has put other rows in `train_dataset`."""
        if self.batches is None or self.train_dataset is not self._read_from:
            self.batches = self._training_batches(has_new_head(self.model))
        return self.batches

    def _training_examples(self) -> Examples:
        """The training split. A `Dataset` is read once, but a list may have changed since it was last read."""
        rows = self.train_dataset
        is_unchanged = rows is self._read_from and isinstance(rows, Dataset)
        if self._train_examples is None or not is_unchanged:
            self._train_examples = self._examples(no_rows(self.schema) if rows is None else rows, needs_labels=True)
            self._read_from = rows
        return self._train_examples

    def _training_batches(self, head_is_new: bool) -> TrainingBatches:
        examples = self._training_examples()
        plain = self._plain(examples)
        is_sharded = self.is_fsdp_enabled or self.is_deepspeed_enabled or self.is_model_parallel
        may_solve = head_is_new and self.processing_class is not None and not is_sharded
        recipe = settle_recipe(self._wishes, self.model, examples, may_solve, self.args.n_gpu)
        has_class_texts = recipe.solve and (self.classes.named or bool(self._descriptions))
        if self.train_dataset is None and not has_class_texts:
            raise ValueError("Training needs a train_dataset.")
        if not len(examples.labelled) and not has_class_texts:
            examples.schema.check_trainable()
        if self._descriptions and not recipe.solve and self.solution is None:
            raise InputError(Option("descriptions"), f" {_NEEDS_A_SOLUTION}")
        unlabelled = unlabelled_texts(examples, *self._unlabelled)
        if self.classes.multi_label:
            check_multi_label(recipe, self.adaptive, unlabelled is not None)
        steered = self.adaptive or unlabelled is not None
        batches = TrainingBatches(plain, recipe, self.task, self.args.seed, unlabelled, steered, examples.labelled)
        if isinstance(recipe.transform, Transform) and len(batches.labelled):
            batches([0])  # A transform that cannot run fails now, not in a worker.
        return batches

    @property
    def description(self) -> str:
        """How this trainer trains, in words."""
        if self.batches is None:
            return "none"
        extras = {
            "class names as examples": self.solution is not None and self.solution.uses_names,
            "class descriptions": bool(self._descriptions),
            "adaptive mixing": self.adaptive,
            "self-training": self.batches.unlabelled is not None,
        }
        return ", ".join([str(self.batches.recipe), *(name for name, used in extras.items() if used)])

    @property
    def out_of_fold(self) -> OutOfFold | None:
        """The solved head's cross-validated predictions for the training rows, from before any fine-tuning."""
        return None if self.solution is None else self.solution.out_of_fold

    def solve(self) -> None:
        """Solve and calibrate the head, without fine-tuning. It takes one pass over the rows."""
        batches = self._start(has_new_head(self.model))
        if self.solution is None:
            raise ValueError(f"Training without fine-tuning {_NEEDS_A_SOLUTION}")
        batches.recipe = Recipe(solve=True)
        guesses = None
        if batches.unlabelled:
            texts = batches.unlabelled.sample(MAX_UNLABELLED, self.args.seed)
            _, guesses, remark = guess_labels(self.solution, texts, is_tuned=False)
            if remark and self.is_world_process_zero():
                logger.warning("Unlabelled rows were left out: %s.", remark)
        self._write_head(self.solution.frozen_head(guesses))

    def train(self, resume_from_checkpoint: str | bool | None = None, *args: object, **options: object) -> TrainOutput:
        """As `Trainer.train`. Without any labelled row, there is nothing to fine-tune on, and the head is solved."""
        if not len(self._current_batches().labelled):
            logger.warning("No row has a label, so the model learns from the class names and descriptions.")
            self.solve()
            return TrainOutput(0, 0.0, {})
        is_latest = resume_from_checkpoint is True
        given = os.fspath(resume_from_checkpoint) if isinstance(resume_from_checkpoint, str | os.PathLike) else None
        self._checkpoint = get_last_checkpoint(self.args.output_dir) if is_latest else given
        with self._until_training_ends:
            if self.model_init is None and not (is_latest and self._checkpoint is None):
                self._start_tuning()
            return super().train(resume_from_checkpoint, *args, **options)

    def call_model_init(self, trial: object = None) -> PreTrainedModel:
        """`Trainer.train` makes each run's model here, and this is the last chance to add a layer to it."""
        model = super().call_model_init(trial)
        if getattr(self, "is_in_train", False):
            self.model = model.to(self.args.device) if self.place_model_on_device else model
            self._start_tuning()
        return model

    def _start(self, head_is_new: bool) -> TrainingBatches:
        """Settle the recipe for the model as it now is, and solve its head if the recipe says so."""
        self._describe_outputs()
        batches = self.batches = self._training_batches(head_is_new)
        self.steerer = Steerer(self, batches)
        self.solution = None
        if batches.recipe.solve:
            readout = (MeanReadout if can_average(self.model) else Readout)(self.model, self.processing_class)
            self.solution = Solution(
                readout,
                batches.plain.examples,
                self.max_length,
                self.args.seed,
                self._descriptions,
                opinions=batches.recipe.opinions > 0,
                task_is_given=self._wishes.task_is_given,
            )
            batches.labelled = np.setdiff1d(batches.labelled, self.solution.held_out)
            batches.class_texts = self.solution.class_texts
            if not self.solution.uses_opinions:
                batches.recipe = replace(batches.recipe, opinions=0.0)
            if self._wishes.recipe is None and not self.solution.classes_are_subjects:
                batches.recipe = replace(batches.recipe, token_dropout=0.0)
        return batches

    def _start_tuning(self) -> None:
        solves = has_new_head(self.model)
        if self._checkpoint:
            # A resumed run solves what its first part solved, and the checkpoint's weights then replace the result.
            solves = started_solved(self._checkpoint)
            if solves and self._wishes.recipe:
                self._wishes = replace(self._wishes, recipe=replace(self._wishes.recipe, solve=True))
        batches = self._start(solves)
        self.on_recipe_settled()
        if self.solution is not None:
            self._write_head(self.solution.head_for_tuning())
            self._until_training_ends.enter_context(self.solution.tuning(batches.unlabelled is not None))
        if self._wishes.recipe is None and self.is_world_process_zero():
            logger.warning("SibylTrainer's default for this model and data: %s.", self.description)

    def _finish_tuning(self) -> None:
        if self.solution is None:
            return
        texts = self.steerer.calibration_sample()
        self._write_head(self.solution.finished_head(self.steerer.self_labelled_sample(), texts))

    def _write_head(self, head: LinearHead) -> None:
        assert self.solution is not None
        self.solution.readout.write(broadcast_object_list([head])[0])

    def get_train_dataloader(self) -> DataLoader:
        self._current_batches()
        return super().get_train_dataloader()

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        folder = output_dir or self.args.output_dir
        # A checkpoint keeps just the adapter, which is what resuming needs.
        if _internal_call or not is_peft(self.model):
            super().save_model(output_dir, _internal_call)
        elif self.args.should_save:
            save_peft_model(self.model, folder)
            if self.processing_class is not None:
                self.processing_class.save_pretrained(folder)
        if self.args.should_save and not _internal_call and not self.args.push_to_hub:
            write_card(self, str(folder))

    def create_model_card(self, **metadata: Any) -> None:
        if self.is_world_process_zero():
            write_card(self, self.args.output_dir, **metadata)


def _is_empty(rows: RawRows | None) -> bool:
    return isinstance(rows, Sized) and not len(rows)


class _Lifecycle(TrainerCallback):
    def __init__(self, trainer: SibylTrainer) -> None:
        self.trainer = trainer

    def on_train_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        self.trainer.steerer.restore()

    def on_epoch_begin(
        self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object
    ) -> None:
        """A resumed loader on several ranks is wrapped too deeply for `set_epoch` to reach the sampler."""
        if self.trainer._tickets is not None:
            self.trainer._tickets.set_epoch(int(state.epoch or 0))

    def on_train_end(self, args: TrainingArguments, state: TrainerState, control: TrainerControl, **_: object) -> None:
        """By now the best checkpoint is loaded, if the user asked for it."""
        self.trainer._finish_tuning()
