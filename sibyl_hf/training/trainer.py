"""A `Trainer` for raw text, soft labels and transforms."""

from __future__ import annotations

import inspect
import logging
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import torch
from accelerate.utils import broadcast_object_list
from datasets import Dataset
from torch.nn.functional import one_hot
from transformers import (
    DataCollator,
    EvalPrediction,
    PreTrainedModel,
    PreTrainedTokenizerBase,
    Trainer,
    TrainerCallback,
    TrainingArguments,
)

from sibyl_hf.data.columns import TextColumns, require_column
from sibyl_hf.data.draws import fold
from sibyl_hf.data.labels import Classes, ClassSpec, agreed_classes, implied_task
from sibyl_hf.data.schema import LabelKind, Schema, resolve_schema
from sibyl_hf.models.heads import classes_of, encoder_of, name_classes, redraw_new_layers
from sibyl_hf.models.inputs import TEXT_COLUMNS_KEY, token_limit
from sibyl_hf.training import adaptive as adapting
from sibyl_hf.training import self_training
from sibyl_hf.training.batches import STAMP, PlainBatches, RowNumbers, Steering, Tickets, TrainingBatches
from sibyl_hf.training.card import write_card
from sibyl_hf.training.contrastive import OTHERS, contrastive_loss, last_hidden_states, share_between, unit_vectors
from sibyl_hf.training.examples import Examples, RawRows, as_dataset, checked_against_model, unlabelled_texts
from sibyl_hf.training.losses import (
    labelled_rows,
    logits_of,
    soft_label_loss,
    summed_cross_entropy,
    summed_sigmoid_loss,
)
from sibyl_hf.training.recipe import Recipe, default_recipe
from sibyl_hf.training.saving import is_peft, save_peft_model
from sibyl_hf.training.scores import multi_label_scores, scores_and_confusions
from sibyl_hf.training.tmix import mixed_hidden_states
from sibyl_hf.transforms import Compose, SentMix, Transform

logger = logging.getLogger("transformers.sibyl_hf")
STATE_KEY = "sibyl_hf"
STATE_VERSION = 1
_ONE_GPU_A_PROCESS = (
    "The contrastive loss and TMix need a whole batch on one GPU, and this process has several. "
    "Start the script with `accelerate launch`, or set CUDA_VISIBLE_DEVICES to one."
)

BatchFunction = Callable[[dict[str, list[Any]]], Mapping[str, Any]]


class SibylTrainer(Trainer):
    """Fine-tunes a classifier on raw, mixed or tokenised rows, with one label a row or several.

    The arguments up to `preprocess_logits_for_metrics` are those of `transformers.Trainer`.

    Args:
        transform: A transform, a list of them or a `Recipe`, applied afresh in each epoch. By default,
            the measured recipe for the task and the amount of data. False trains plainly.
        adaptive: Mix the class pairs that the last evaluation confused most. With several evaluation
            splits, the name of the one that steers.
        unlabeled_dataset: Texts to self-train on, besides the training rows without a label.
        task: "topic", "sentiment" or "other".
        classes: The class names in order, or their number.
        text_column: The column of text, or several. Two are read as a pair.
        label_column: The column of labels. By default the transform's, or "label".
        multi_label: Whether a row may have several classes. A list of `ClassLabel` says so by itself.
        max_length: The most tokens a text. By default, the model's limit.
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
    ) -> None:
        transform = Compose(transform) if isinstance(transform, list | tuple) else transform
        recipe = transform if isinstance(transform, Recipe) else Recipe(transform or None)
        if adaptive and transform is None:
            recipe = Recipe(SentMix())
        own = recipe.transform if isinstance(recipe.transform, Transform) else Transform()
        if adaptive and not own.mixes:
            raise ValueError("adaptive=True steers a mixture, so transform= must include one, such as SentMix().")
        if task and own.task and task != own.task:
            raise ValueError(f"The trainer has task={task!r}, but its transform has task={own.task!r}.")
        super().__init__(
            model=model,
            args=args,
            data_collator=data_collator,
            train_dataset=train_dataset,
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
        self._steering_loader: Any = None
        self._evaluated: list[Any] = []
        if adaptive:
            adapting.ensure_schedule(self.args)
        self.max_length = self._checked_length(max_length)

        text_column = text_column or (None if own.text_column == "text" else own.text_column)
        splits = self._splits(text_column)
        self.schema = self._resolved_schema(splits, own, task, classes, text_column, label_column, multi_label)
        assert self.schema.classes is not None
        self.classes = self.schema.classes
        self.task = implied_task(self.schema.task, self.classes)
        self._describe_outputs(self.model)
        for split in splits:
            self._plain(split, needs_labels=True)
        if self.train_dataset is not None:
            self._report_classes()

        self._recipe = None if transform is None and not adaptive else recipe
        self._unlabelled = (unlabeled_dataset, transform is not False and not self.classes.multi_label)
        self.batches = None if self.train_dataset is None else self._training_batches()
        self._tickets: Tickets | None = None
        self.add_callback(_Lifecycle(self))

    def _splits(self, text_column: TextColumns) -> list[Dataset]:
        """The training split, then each evaluation split."""
        held_out = self.eval_dataset.values() if isinstance(self.eval_dataset, Mapping) else [self.eval_dataset]
        roles = [("train_dataset", self.train_dataset), *(("eval_dataset", split) for split in held_out)]
        return [as_dataset(rows, text_column, role) for role, rows in roles if rows is not None]

    def _resolved_schema(
        self,
        splits: list[Dataset],
        transform: Transform,
        task: str | None,
        classes: ClassSpec | Classes,
        text_column: TextColumns,
        label_column: str | None,
        multi_label: bool | None,
    ) -> Schema:
        """What the arguments, the transform's arguments, the data and the model agree on."""
        model_classes = classes_of(self.model.config)
        given = agreed_classes(*(Classes.given(spec) for spec in (classes, transform.classes) if spec is not None))
        label_column = label_column or transform.label_column or "label"
        if not splits:  # The rows will come with a call to `evaluate` or `predict`.
            columns = (text_column,) if isinstance(text_column, str) else tuple(text_column or ())
            known = given or model_classes
            known = known if multi_label is None else replace(known, multi_label=multi_label)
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

    def _report_classes(self) -> None:
        """Refuse labels that teach nothing, and show the counts where a class has no rows."""
        self.schema.check_trainable()
        if not all(self.schema.labels.counts):
            logger.warning("Some classes have no training rows. %s", self.schema.describe())
        if not self.classes.named and self.schema.kind is not LabelKind.HARD:
            logger.warning("Label vectors carry no class names. Pass classes= to save the model under them.")

    def _training_batches(self) -> TrainingBatches:
        self._batched = self.train_dataset
        plain = self._plain(self.train_dataset, needs_labels=True)
        unlabelled = unlabelled_texts(plain.examples, *self._unlabelled)
        recipe = self._checked_recipe(self._recipe, plain.examples)
        if self.classes.multi_label:
            self._check_multi_label(recipe, unlabelled is not None)
        steered = self.adaptive or unlabelled is not None
        batches = TrainingBatches(plain, recipe, self.task, self.args.seed, unlabelled, steered)
        if isinstance(recipe.transform, Transform):
            batches([0])  # A transform that cannot run fails now, not in a worker.
        return batches

    def _check_multi_label(self, recipe: Recipe, self_trains: bool) -> None:
        asked = {
            "Adaptive mixing": self.adaptive,
            "Self-training": self_trains,
            "TMix": recipe.tmix,
            "The contrastive loss": recipe.contrastive,
        }
        for name, wanted in asked.items():
            if wanted:
                raise ValueError(f"{name} needs one class a row, so it cannot work on multi-label data.")

    def _checked_length(self, max_length: int | None) -> int:
        if self.processing_class is None:
            return max_length or 0
        limit = token_limit(self.model, self.processing_class)
        if max_length is not None and not 4 <= max_length <= limit:
            raise ValueError(f"max_length= must be between 4 and the model's limit of {limit}, not {max_length}.")
        return max_length or limit

    def _checked_recipe(self, recipe: Recipe | None, examples: Examples) -> Recipe:
        if not len(examples.labelled):
            raise ValueError("train_dataset has no labelled rows.")
        if recipe is None:
            recipe = default_recipe(self.task, self.classes, len(examples.labelled), not examples.tokenised)
            # What makes two pairs of texts alike need not show in the mean of their tokens.
            if encoder_of(self.model) is self.model or len(examples.schema.text_columns) > 1:
                recipe = Recipe()
            if recipe.contrastive and self.args.n_gpu > 1:
                logger.warning("The default leaves out its contrastive loss. %s", _ONE_GPU_A_PROCESS)
                recipe = replace(recipe, contrastive=0.0)
            logger.warning("SibylTrainer's default for task=%r and this much data: %s.", self.task, recipe)
        if self.args.n_gpu > 1 and (recipe.contrastive or recipe.tmix):
            raise ValueError(_ONE_GPU_A_PROCESS)
        if examples.tokenised and (recipe.transform or recipe.opinions):
            raise ValueError("These rows hold input_ids, which a transform would make stale. Pass the raw text.")
        if recipe.opinions:
            self.classes.pole(1)  # Raises if the names do not say which class is positive.
        if isinstance(recipe.transform, Transform):
            recipe.transform.moves_label(self.task)  # Raises if the task is missing or refuses.
        return recipe

    def _plain(self, rows: RawRows, needs_labels: bool) -> PlainBatches:
        dataset = as_dataset(rows, self.schema.text_columns, "The dataset")
        examples = Examples(self.schema.on(dataset), needs_labels)
        if self.processing_class is None and not examples.tokenised:
            raise ValueError("Raw text needs a tokenizer. Pass processing_class=tokenizer.")
        names = ["input_ids", "attention_mask", "token_type_ids", *inspect.signature(self.model.forward).parameters]
        names = [name for name in names if name != "labels"]
        return PlainBatches(examples, self.processing_class, self.data_collator, self.max_length, names)

    def _describe_outputs(self, model: PreTrainedModel) -> None:
        name_classes(model.config, self.classes)
        if self.schema.text_columns:
            setattr(model.config, TEXT_COLUMNS_KEY, list(self.schema.text_columns))

    @property
    def description(self) -> str:
        """How this trainer trains, in words."""
        if self.batches is None:
            return "none"
        extras = ["adaptive mixing"] * self.adaptive + ["self-training"] * (self.batches.unlabelled is not None)
        return ", ".join([str(self.batches.recipe), *extras])

    def _loader(self, batches: Any, count: int, size: int, **options: Any) -> Any:
        args = self.args
        loader = torch.utils.data.DataLoader(
            RowNumbers(count),
            batch_size=size,
            collate_fn=batches,
            num_workers=args.dataloader_num_workers,
            pin_memory=args.dataloader_pin_memory and args.device.type != "cpu",
            prefetch_factor=args.dataloader_prefetch_factor,
            multiprocessing_context=args.dataloader_multiprocessing_context,
            generator=torch.Generator().manual_seed(args.seed),  # Else the loader draws from dropout's stream.
            **options,
        )
        return self.accelerator.prepare(loader)

    def get_train_dataloader(self) -> Any:
        if self.train_dataset is None:
            raise ValueError("Training needs a train_dataset.")
        if self.batches is None or self.train_dataset is not self._batched:
            self.batches = self._training_batches()
        args = self.args
        count = len(self.batches.labelled)
        self.batches.seed = args.seed  # `hyperparameter_search` sets it anew for each trial.
        seed = args.seed if args.data_seed is None else args.data_seed
        lengths = self.batches.plain.examples.lengths()[self.batches.labelled]
        self._tickets = Tickets(lengths, seed, args.train_sampling_strategy, self._train_batch_size)
        options = {"drop_last": args.dataloader_drop_last, "persistent_workers": args.dataloader_persistent_workers}
        return self._loader(self.batches, count, self._train_batch_size, sampler=self._tickets, **options)

    def get_eval_dataloader(self, eval_dataset: Any = None) -> Any:
        name = eval_dataset if isinstance(eval_dataset, str) else None
        rows = self.eval_dataset[name] if name else self.eval_dataset if eval_dataset is None else eval_dataset
        if rows is None:
            raise ValueError("Evaluation needs an eval_dataset.")
        loader = self.get_test_dataloader(rows)
        if self.adaptive and (name == self._steering_split if name else rows is self.eval_dataset):
            self._steering_loader = loader
        return loader

    def get_test_dataloader(self, test_dataset: Any) -> Any:
        plain = self._plain(test_dataset, needs_labels=False)
        return self._loader(plain, len(plain.examples), self.args.eval_batch_size)

    def get_batch_samples(self, epoch_iterator: Any, num_batches: int, device: Any) -> tuple[list[Any], int | None]:
        """One step's batches, and their number of rows, by which the loss is divided."""
        assert self.batches is not None
        if self.batches.unlabelled and self.state.global_step in self_training.round_steps(self.state.max_steps):
            self._self_label(self.batches)
        samples = [self.batches.refreshed(batch) for _, batch in zip(range(num_batches), epoch_iterator, strict=False)]
        if self.batches.recipe.contrastive and len(samples) > 1 and self.loss_is_scaled_for_ga:
            share_between(self.model, samples)
        return samples, sum(len(batch["labels"]) for batch in samples) if self.loss_is_scaled_for_ga else None

    def compute_loss(
        self, model: Any, inputs: dict[str, Any], return_outputs: bool = False, num_items_in_batch: Any = None
    ) -> Any:
        # Given float labels, the model would switch itself to a multi-label loss.
        labels, others = inputs["labels"], inputs.get(OTHERS)
        inputs = {key: value for key, value in inputs.items() if key not in ("labels", STAMP, OTHERS)}
        recipe = self.batches.recipe if self.batches and model.training else Recipe()
        targets = labels if labels.ndim == 2 else one_hot(labels.clamp(min=0), self.classes.count).float()
        known = labelled_rows(labels)
        with ExitStack() as stack:
            if recipe.tmix:
                key = fold(fold(self.args.seed, self.state.global_step), inputs["input_ids"].sum().item())
                targets = stack.enter_context(mixed_hidden_states(self.model, targets, key))
            hidden = stack.enter_context(last_hidden_states(self.model)) if recipe.contrastive else []
            outputs = model(**inputs)
        rows = num_items_in_batch if model.training and num_items_in_batch else known.sum().clamp(min=1)
        if self.compute_loss_func:
            indices = model.training and labels.ndim == 2 and self.batches and self.batches.hard
            loss = self.compute_loss_func(outputs, labels.argmax(1) if indices else labels, num_items_in_batch=rows)
        else:
            summed_loss = summed_sigmoid_loss if self.classes.multi_label else summed_cross_entropy
            loss = summed_loss(logits_of(outputs)[known], targets[known], self.args.label_smoothing_factor) / rows
        if hidden:
            vectors = unit_vectors(hidden[0], inputs)[known]
            loss = loss + recipe.contrastive * contrastive_loss(vectors, targets[known].float(), others)
        # `Trainer` takes the first item of a tuple for the loss.
        outputs = (loss, *outputs) if isinstance(outputs, tuple) else outputs
        return (loss, outputs) if return_outputs else loss

    def prediction_step(self, model: Any, inputs: Any, prediction_loss_only: bool, ignore_keys: Any = None) -> Any:
        """Also keeps the logits as they are, before any hook or setting of the user's changes them."""
        loss, logits, labels = super().prediction_step(model, inputs, False, ignore_keys)
        if labels is not None:
            scores = logits[0] if isinstance(logits, tuple) else logits
            self._evaluated.append(
                [part.cpu() for part in self.accelerator.gather_for_metrics((scores.float(), labels))]
            )
        return (loss, None, None) if prediction_loss_only else (loss, logits, labels)

    def evaluation_loop(self, dataloader: Any, *args: Any, metric_key_prefix: str = "eval", **options: Any) -> Any:
        self._evaluated = []
        output = super().evaluation_loop(dataloader, *args, metric_key_prefix=metric_key_prefix, **options)
        if self._evaluated:
            logits, labels = (torch.cat(part).numpy() for part in zip(*self._evaluated, strict=True))
            pairs: list[adapting.Confusion] = []
            if self.classes.multi_label:
                scores = multi_label_scores(logits, labels)
            else:
                scores, pairs = scores_and_confusions(logits, labels)
            for name, value in scores.items():
                output.metrics.setdefault(f"{metric_key_prefix}_{name}", value)
            if self.is_in_train and dataloader is self._steering_loader:
                self._adapt(pairs)
        return output

    def _adapt(self, pairs: list[adapting.Confusion]) -> None:
        self._steer(pairs=pairs)
        named = ", ".join(f"{self.classes.name(a)} with {self.classes.name(b)} ({n} mistakes)" for a, b, n in pairs)
        self._note(f"mixing {named or 'all classes, since none are confused'}", confused_pairs=named)

    def _self_label(self, batches: TrainingBatches) -> None:
        assert batches.unlabelled is not None
        state, count = self.state, len(batches.unlabelled)
        usable = min(max(2000, state.max_steps * self.args.train_batch_size), self_training.MAX_SCORED)
        sample = np.random.default_rng([self.args.seed, state.global_step]).permutation(count)[:usable].tolist()
        texts = [batches.unlabelled.text(index) for index in sample]
        progress = state.global_step / state.max_steps
        chosen = self_training.self_label(
            self.model, self.processing_class, texts, batches.prior, progress, self.max_length
        )
        # Ranks hold the same weights, but their kernels need not round alike.
        self._steer(self_labelled=broadcast_object_list([[[sample[row] for row in rows] for rows in chosen]])[0])
        taken = sum(map(len, chosen))
        self._note(f"self-labelled {taken} of {count} rows", self_labelled_rows=taken)

    def _steer(self, **changes: Any) -> None:
        assert self.batches is not None
        self.batches.steering = replace(self.batches.steering, revision=self.batches.steering.revision + 1, **changes)
        self.state.stateful_callbacks[STATE_KEY] = {"version": STATE_VERSION, **asdict(self.batches.steering)}

    def _note(self, message: str, **entry: Any) -> None:
        self.state.log_history.append({"step": self.state.global_step, **entry})
        if self.is_world_process_zero():
            logger.warning("Step %d: %s.", self.state.global_step, message)

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        # A checkpoint keeps just the adapter, which is what resuming needs.
        if _internal_call or not is_peft(self.model):
            super().save_model(output_dir, _internal_call)
        elif self.args.should_save:
            save_peft_model(self.model, output_dir or self.args.output_dir)
            if self.processing_class is not None:
                self.processing_class.save_pretrained(output_dir or self.args.output_dir)
        if self.args.should_save and not _internal_call and not self.args.push_to_hub:
            write_card(self, str(output_dir or self.args.output_dir))

    def create_model_card(self, **metadata: Any) -> None:
        if self.is_world_process_zero():
            write_card(self, self.args.output_dir, **metadata)


class _Lifecycle(TrainerCallback):
    def __init__(self, trainer: SibylTrainer) -> None:
        self.trainer = trainer

    def on_train_begin(self, args: Any, state: Any, control: Any, **unused: Any) -> None:
        """Restore a checkpoint's steering, which `Trainer` reads but does not hand on."""
        saved = dict(state.stateful_callbacks.get(STATE_KEY, {}))
        if saved.pop("version", STATE_VERSION) > STATE_VERSION:
            raise ValueError("This checkpoint was written by a newer sibyl-hf.")
        assert self.trainer.batches is not None
        self.trainer.batches.steering = Steering(**saved)
        self.trainer._describe_outputs(self.trainer.model)  # `model_init` makes a new model for each run.

    def on_epoch_begin(self, args: Any, state: Any, control: Any, **unused: Any) -> None:
        """A resumed loader on several ranks is wrapped too deeply for `set_epoch` to reach the sampler."""
        if self.trainer._tickets is not None:
            self.trainer._tickets.set_epoch(int(state.epoch or 0))
