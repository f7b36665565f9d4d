"""Turn row numbers into batches of tensors.

A batch depends only on the seed, the epoch, its rows and the steering state, so loader workers, several
ranks and resumed runs all build the same one.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import DataCollator, PreTrainedTokenizerBase

from sibyl_hf.data.columns import Text
from sibyl_hf.data.draws import Draws, fold
from sibyl_hf.data.labels import Vector, top_class
from sibyl_hf.data.pool import Pool
from sibyl_hf.models.inputs import tokenise
from sibyl_hf.training import adaptive, self_training
from sibyl_hf.training.examples import Examples, Unlabelled
from sibyl_hf.training.opinions import written_opinion
from sibyl_hf.training.recipe import BatchFunction, Recipe
from sibyl_hf.training.sources import Written
from sibyl_hf.training.token_dropout import thinned_mask
from sibyl_hf.training.window import TokenWindow
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.rows import Rows, Setting

Batch: TypeAlias = dict[str, torch.Tensor]
STAMP = "sibyl_stamp"
"""The key under which a batch says which steering it was made under, and from which tickets."""
_BATCHES_A_GROUP = 50
"""Rows are sorted by length within groups of this many batches, as in transformers' own sampler."""


@dataclass
class Steering:
    """What training has decided about its own data. It is saved with each checkpoint."""

    revision: int = 0
    pairs: list[adaptive.Confusion] = field(default_factory=list)
    self_labelled: list[list[int]] = field(default_factory=list)


class Tickets(torch.utils.data.Sampler):
    """An epoch's rows as `epoch * count + row`, so that even a persistent worker knows the epoch.

    Given the rows' `lengths`, it puts rows of like length in a batch.
    """

    def __init__(
        self, count: int, seed: int, shuffle: bool, batch_size: int, lengths: NDArray[np.integer] | None
    ) -> None:
        self.lengths = lengths
        self.count = count
        self.seed = seed
        self.shuffle = shuffle
        self.batch_size = batch_size
        self.epoch = 0

    def set_epoch(self, epoch: int) -> None:
        self.epoch = epoch

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[int]:
        generator = np.random.default_rng([self.seed, self.epoch])
        order = generator.permutation(self.count) if self.shuffle else np.arange(self.count)
        if self.lengths is not None:
            order = self._grouped_by_length(order, self.lengths, generator)
        return iter((order + self.epoch * self.count).tolist())

    def _grouped_by_length(
        self, order: NDArray[np.int64], lengths: NDArray[np.integer], generator: np.random.Generator
    ) -> NDArray[np.int64]:
        """Batches of like length, in random order. The last, which may be short, stays last."""
        groups = np.arange(self.count) // (self.batch_size * _BATCHES_A_GROUP)
        order = order[np.lexsort((lengths[order], groups))]
        whole = self.count - self.count % self.batch_size
        batches = generator.permutation(order[:whole].reshape(-1, self.batch_size))
        return np.concatenate([batches.ravel(), order[whole:]])


@dataclass
class RowNumbers(torch.utils.data.Dataset):
    count: int

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, ticket: int) -> int:
        return ticket


@dataclass
class PlainBatches:
    """Rows as they are, for evaluation and prediction. Hard labels stay class indices."""

    examples: Examples
    tokenizer: PreTrainedTokenizerBase
    collator: DataCollator
    max_length: int
    model_inputs: Sequence[str]

    def __call__(self, indices: Sequence[int]) -> Batch:
        examples = self.examples
        batch = self.inputs(indices)
        if examples.has_vectors:
            rows = Rows([], [examples.label(index) for index in indices], indices)
            batch["labels"] = torch.tensor(rows.label_column(examples.classes))
        elif examples.labels is not None:
            batch["labels"] = torch.tensor(examples.row_classes[indices], dtype=torch.long)
        return batch

    def inputs(self, indices: Sequence[int]) -> Batch:
        if not self.examples.tokenised:
            return self.encode([self.examples.text(index) for index in indices])
        examples = self.examples
        rows = []
        for index in map(int, indices):
            rows.append({name: value for name, value in examples.dataset[index].items() if name in self.model_inputs})
            if examples.schema.label_column in ("label", "labels"):  # A user's collator may expect it.
                rows[-1][examples.schema.label_column] = examples.row_classes.item(index)
        return {name: value for name, value in self.collator(rows).items() if name not in ("label", "labels")}

    def encode(self, texts: Sequence[Text | None]) -> Batch:
        return dict(self.collator(tokenise(self.tokenizer, texts, self.max_length)))


@dataclass
class TrainingBatches:
    """Labelled rows, self-labelled rows and written opinions, transformed afresh in each epoch."""

    plain: PlainBatches
    recipe: Recipe
    task: str | None
    seed: int
    unlabelled: Unlabelled | None
    steered: bool
    labelled: NDArray[np.intp]
    """The rows to train on."""
    class_texts: Sequence[Written] = ()
    steering: Steering = field(default_factory=Steering)

    @property
    def hard(self) -> bool:
        """Whether every label is one class."""
        recipe = self.recipe
        moves = recipe.transform and (
            not isinstance(recipe.transform, Transform) or recipe.transform.moves_label(self.task)
        )
        return not (self.plain.examples.has_vectors or moves or recipe.tmix or recipe.opinions)

    @cached_property
    def _window(self) -> TokenWindow:
        return TokenWindow(self.plain.tokenizer, self.plain.max_length)

    def __call__(self, tickets: Sequence[int]) -> Batch:
        indices = [int(self.labelled[ticket % len(self.labelled)]) for ticket in tickets]
        key = fold(fold(0, self.seed), tickets[0] // len(self.labelled))
        if self.plain.examples.tokenised:
            batch = self.plain.inputs(indices)
            labels = [self.plain.examples.label(index) for index in indices]
        else:
            rows = self._rows(tickets, indices, key)
            labels = rows.labels or []
            batch = self.plain.encode(list(map(self._fitted, rows.texts, labels)))
        if self.recipe.token_dropout and "attention_mask" in batch:
            special_ids = getattr(self.plain.tokenizer, "all_special_ids", [])  # Tokenised rows may come without one.
            row_keys = [key ^ index for index in indices]
            batch["attention_mask"] = thinned_mask(batch, self.recipe.token_dropout, special_ids, row_keys)
        batch["labels"] = torch.tensor(Rows([], list(labels), indices).label_column(self.plain.examples.classes))
        if self.steered:
            batch[STAMP] = torch.tensor([self.steering.revision, *tickets])
        return batch

    def _fitted(self, text: Text, label: Vector | None) -> Text:
        """A mixed row loses sentences evenly. Cutting its tail would drop a part that its label still counts."""
        is_mixed = label is not None and max(label) < 1 and not self.plain.examples.classes.multi_label
        return self._window.thinned(text) if is_mixed and isinstance(text, str) else text

    def refreshed(self, batch: Batch) -> Batch:
        """The batch, made again if a worker or a prefetch made it before the steering last changed."""
        if STAMP in batch:
            revision, *tickets = batch[STAMP].tolist()
            batch = batch if revision == self.steering.revision else self(tickets)
            del batch[STAMP]
        return batch

    def _rows(self, tickets: Sequence[int], indices: list[int], key: int) -> Rows:
        examples = self.plain.examples
        pairs = self.steering.pairs
        texts: list[Text] = []
        labels: list[Vector | None] = []
        in_pairs: list[int] = []
        others: list[int] = []
        text: Text
        label: Vector | None
        # Opinions are short, and beside long rows they would be mostly padding, so they come in whole batches.
        # The contrastive loss, though, has to see both kinds together.
        batch_draw = Draws(key ^ indices[0]).uniform()
        for position, index in enumerate(indices):
            draws = Draws(key ^ index)
            row_draw = draws.uniform()
            if (row_draw if self.recipe.contrastive else batch_draw) < self.recipe.opinions:
                text, label = written_opinion(tickets[position], self.seed, examples.classes)
            elif self._class_text_share and draws.uniform() < self._class_text_share:
                text, label, _ = draws.choice(self.class_texts)
            else:
                pair = None
                if pairs and draws.uniform() < adaptive.MIXED_SHARE:
                    pair = pairs[draws.weighted([count for _, _, count in pairs])][:2]
                text, label = self._row(index, pair, draws)
                (in_pairs if pair else others).append(position)
            texts.append(text)
            labels.append(label)
        rows = Rows(texts, labels, indices)
        columns = (examples.schema.text_columns[0], examples.schema.label_column)
        setting = Setting(examples.classes, self.task, self._partners, columns, fit=self._window)
        if pairs:
            weights = adaptive.partner_weights(pairs, examples.classes)
            self._transform(rows, in_pairs, replace(setting, pairs=weights), key)
            setting.pairs = [[0.0] * len(weights)] * len(weights)
        self._transform(rows, others, setting, key)
        return rows

    def _partners(self) -> Pool:
        assert self.plain.examples.partners is not None
        return self.plain.examples.partners

    @property
    def _class_text_share(self) -> float:
        """A class's name or description comes up as often as one row does. It cannot stand for a pair of texts."""
        if len(self.plain.examples.schema.text_columns) > 1:
            return 0.0
        return len(self.class_texts) / (len(self.class_texts) + len(self.labelled))

    def _row(self, index: int, pair: Sequence[int] | None, draws: Draws) -> tuple[Text, Vector | None]:
        """The ticket's own row, unless a self-labelled one or one from the confused pair takes its place."""
        examples = self.plain.examples
        label = examples.label(index)
        of_class = top_class(label or [1.0])
        if pair and of_class not in pair:
            of_class = draws.choice(pair)
            members = self._partners().members.get(of_class, ())
            if len(members):
                index = draws.choice(members)
        # Taking the ticket's class keeps the classes in the proportions of the labelled rows.
        chosen = self.steering.self_labelled[of_class] if self.steering.self_labelled else []
        if self.unlabelled and chosen and draws.uniform() < self_training.batch_share(len(chosen)):
            return self.unlabelled.text(draws.choice(chosen)), examples.classes.one_hot(of_class)
        return examples.text(index), examples.label(index)

    def _transform(self, rows: Rows, positions: list[int], setting: Setting, key: int) -> None:
        transform = self.recipe.transform
        if transform is None or not positions:
            return
        part = rows.subset(positions)
        if isinstance(transform, Transform):
            transform.apply(part, setting, key)
        else:
            self._call_function(transform, part)
        rows.update(positions, part)

    def _call_function(self, function: BatchFunction, rows: Rows) -> None:
        """A user's function takes and gives a batch, as under `map`."""
        schema = self.plain.examples.schema
        names = schema.text_columns
        several = len(names) > 1
        columns = [list(column) for column in zip(*rows.texts, strict=True)] if several else [rows.texts]
        batch: dict[str, Any] = dict(zip(names, columns, strict=True)) | {str(schema.label_column): rows.labels}
        batch |= function(dict(batch))
        labels = batch[str(schema.label_column)]
        if any(len(batch[name]) != len(rows.places) for name in names) or len(labels) != len(rows.places):
            raise ValueError("A transform function must return as many rows as it was given.")
        rows.texts = list(zip(*(batch[name] for name in names), strict=True)) if several else list(batch[names[0]])
        rows.labels = list(map(self.plain.examples.classes.vector, labels, rows.places))
