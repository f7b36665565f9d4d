"""The part of `SibylTrainer` that runs a settled recipe: its loaders, each step's batches, and their loss."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack
from itertools import islice

import torch
from torch.nn.functional import one_hot
from torch.utils.data import DataLoader

from sibyl_hf.data.draws import fold
from sibyl_hf.training import adaptive as adapting
from sibyl_hf.training.batches import STAMP, Batch, Tickets, TrainingBatches
from sibyl_hf.training.contrastive import OTHERS, contrastive_loss, last_hidden_states, share_between, unit_vectors
from sibyl_hf.training.examples import RawRows
from sibyl_hf.training.losses import (
    Outputs,
    labelled_rows,
    logits_of,
    summed_cross_entropy,
    summed_ranking_loss,
    summed_sigmoid_loss,
)
from sibyl_hf.training.raw_text import RawTextTrainer
from sibyl_hf.training.recipe import Recipe
from sibyl_hf.training.solution import Solution
from sibyl_hf.training.steering import Steerer
from sibyl_hf.training.tmix import mixed_hidden_states


class SteppingTrainer(RawTextTrainer):
    """A `Trainer` that draws its batches from `batches`, and lets `steerer` change them as the run goes."""

    batches: TrainingBatches | None
    steerer: Steerer
    solution: Solution | None
    adaptive: bool
    _steering_split: str | None
    _steering_loader: DataLoader | None = None
    _tickets: Tickets | None = None

    def get_train_dataloader(self) -> DataLoader:
        assert self.batches is not None
        args = self.args
        self.batches.seed = args.seed  # `hyperparameter_search` sets it anew for each trial.
        seed = args.seed if args.data_seed is None else args.data_seed
        rows = self.batches.labelled
        strategy = args.train_sampling_strategy
        lengths = self.batches.plain.examples.lengths()[rows] if strategy == "group_by_length" else None
        self._tickets = Tickets(len(rows), seed, strategy != "sequential", self._train_batch_size, lengths)
        options = {"drop_last": args.dataloader_drop_last, "persistent_workers": args.dataloader_persistent_workers}
        return self._loader(self.batches, len(rows), self._train_batch_size, sampler=self._tickets, **options)

    def get_eval_dataloader(self, eval_dataset: str | RawRows | None = None) -> DataLoader:
        loader = super().get_eval_dataloader(eval_dataset)
        if isinstance(eval_dataset, str):
            steers = eval_dataset == self._steering_split
        else:
            steers = eval_dataset is None or eval_dataset is self.eval_dataset
        if self.adaptive and steers:
            self._steering_loader = loader
        return loader

    def _on_confusions(self, dataloader: DataLoader, pairs: list[adapting.Confusion]) -> None:
        if self.is_in_train and dataloader is self._steering_loader:
            self.steerer.mix(pairs)

    def get_batch_samples(
        self, epoch_iterator: Iterator[Batch], num_batches: int, device: torch.device
    ) -> tuple[list[Batch], int | None]:
        """One step's batches, and their number of rows, by which the loss is divided."""
        assert self.batches is not None
        self.steerer.self_label_if_due()
        samples = [self.batches.refreshed(batch) for batch in islice(epoch_iterator, num_batches)]
        if not self.loss_is_scaled_for_ga:
            return samples, None
        if self.batches.recipe.contrastive and len(samples) > 1:
            share_between(self.model, samples)
        return samples, sum(len(batch["labels"]) for batch in samples)

    def compute_loss(
        self, model: torch.nn.Module, inputs: Batch, return_outputs: bool = False, num_items_in_batch: int | None = None
    ) -> torch.Tensor | tuple[torch.Tensor, Outputs]:
        labels = inputs["labels"]
        others = inputs.get(OTHERS)
        # Given float labels, the model would switch itself to a multi-label loss.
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
            if model.training and self.solution is not None and self.solution.ranks_classes:
                summed_loss = summed_ranking_loss
            loss = summed_loss(logits_of(outputs)[known], targets[known], self.args.label_smoothing_factor) / rows
        if hidden:
            vectors = unit_vectors(hidden[0], inputs)[known]
            loss = loss + recipe.contrastive * contrastive_loss(vectors, targets[known].float(), others)
        # `Trainer` takes the first item of a tuple for the loss.
        outputs = (loss, *outputs) if isinstance(outputs, tuple) else outputs
        return (loss, outputs) if return_outputs else loss
