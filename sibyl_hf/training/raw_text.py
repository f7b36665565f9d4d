"""The part of `SibylTrainer` that reads raw rows and scores them. It knows nothing of recipes."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping, Sequence

import torch
from torch.utils.data import DataLoader
from transformers import Trainer
from transformers.trainer_utils import EvalLoopOutput

from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import Schema
from sibyl_hf.training.adaptive import Confusion
from sibyl_hf.training.batches import Batch, PlainBatches, RowNumbers
from sibyl_hf.training.examples import Examples, RawRows, as_dataset
from sibyl_hf.training.scores import multi_label_scores, scores_and_confusions


class RawTextTrainer(Trainer):
    """A `Trainer` whose evaluation and prediction take rows as the schema describes them."""

    schema: Schema
    classes: Classes
    max_length: int
    _evaluated: list[list[torch.Tensor]]

    def _examples(self, rows: RawRows, needs_labels: bool) -> Examples:
        dataset = as_dataset(rows, self.schema.text_columns, "The dataset")
        return Examples(self.schema.on(dataset), needs_labels)

    def _plain(self, examples: Examples) -> PlainBatches:
        if self.processing_class is None and not examples.tokenised:
            raise ValueError("Raw text needs a tokenizer. Pass processing_class=tokenizer.")
        names = ["input_ids", "attention_mask", "token_type_ids", *inspect.signature(self.model.forward).parameters]
        names = [name for name in names if name != "labels"]
        return PlainBatches(examples, self.processing_class, self.data_collator, self.max_length, names)

    def _loader(
        self, batches: Callable[[Sequence[int]], Batch], count: int, size: int, **options: object
    ) -> DataLoader:
        args = self.args
        loader = DataLoader(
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

    def get_eval_dataloader(self, eval_dataset: str | RawRows | None = None) -> DataLoader:
        rows = self.eval_dataset if eval_dataset is None else eval_dataset
        if rows is None:
            raise ValueError("Evaluation needs an eval_dataset.")
        is_a_name = isinstance(rows, str) and isinstance(self.eval_dataset, Mapping)
        return self.get_test_dataloader(self.eval_dataset[rows] if is_a_name else rows)

    def get_test_dataloader(self, test_dataset: RawRows) -> DataLoader:
        plain = self._plain(self._examples(test_dataset, needs_labels=False))
        return self._loader(plain, len(plain.examples), self.args.eval_batch_size)

    def prediction_step(
        self, model: torch.nn.Module, inputs: Batch, prediction_loss_only: bool, ignore_keys: list[str] | None = None
    ) -> tuple[torch.Tensor | None, torch.Tensor | None, torch.Tensor | None]:
        """Also keeps the logits as they are, before any hook or setting of the user's changes them."""
        loss, logits, labels = super().prediction_step(model, inputs, False, ignore_keys)
        if labels is not None:
            scores = logits[0] if isinstance(logits, tuple) else logits
            gathered = self.accelerator.gather_for_metrics((scores.float(), labels))
            self._evaluated.append([part.cpu() for part in gathered])
        return (loss, None, None) if prediction_loss_only else (loss, logits, labels)

    def evaluation_loop(
        self, dataloader: DataLoader, *args: object, metric_key_prefix: str = "eval", **options: object
    ) -> EvalLoopOutput:
        self._evaluated = []
        output = super().evaluation_loop(dataloader, *args, metric_key_prefix=metric_key_prefix, **options)
        if not self._evaluated:
            return output
        logits, labels = (torch.cat(part).numpy() for part in zip(*self._evaluated, strict=True))
        if self.classes.multi_label:
            scores = multi_label_scores(logits, labels)
        else:
            scores, pairs = scores_and_confusions(logits, labels)
            self._on_confusions(dataloader, pairs)
        for name, value in scores.items():
            output.metrics.setdefault(f"{metric_key_prefix}_{name}", value)
        return output

    def _on_confusions(self, dataloader: DataLoader, pairs: list[Confusion]) -> None:
        """Called with the class pairs that an evaluation confused most."""
