"""A loss on the encoder's mean-pooled embeddings, beside the classifier's cross-entropy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from transformers import PreTrainedModel

from sibyl_hf.models.heads import encoder_of
from sibyl_hf.models.shared import mean_pool

OTHERS = "sibyl_others"
"""The key under which a batch holds the vectors and labels of the other batches of its step."""


@contextmanager
def last_hidden_states(model: PreTrainedModel) -> Iterator[list[torch.Tensor]]:
    """Collects the encoder's output while the model runs."""
    seen: list[torch.Tensor] = []
    with encoder_of(model).register_forward_hook(lambda _module, _inputs, output: seen.append(output[0])):
        yield seen


def unit_vectors(hidden: torch.Tensor, inputs: dict[str, torch.Tensor]) -> torch.Tensor:
    mask = inputs.get("attention_mask", torch.ones_like(inputs["input_ids"]))
    # Prompt tuning puts learned tokens before the text's own.
    own = hidden[:, -mask.shape[1] :]
    return torch.nn.functional.normalize(mean_pool(own.float(), mask), dim=1)


def share_between(model: PreTrainedModel, batches: list[dict[str, torch.Tensor]]) -> None:
    """Give each batch of an accumulated step the others' vectors and labels, so that every pair of rows counts."""
    vectors = []
    with torch.no_grad():
        for batch in batches:
            inputs = {name: value.to(model.device) for name, value in batch.items() if name != "labels"}
            with last_hidden_states(model) as hidden:
                model(**inputs)
            vectors.append((unit_vectors(hidden[0], inputs), batch["labels"].to(model.device)))
    for at, batch in enumerate(batches):
        batch[OTHERS] = [torch.cat(column) for column in zip(*vectors[:at], *vectors[at + 1 :], strict=True)]


def contrastive_loss(
    vectors: torch.Tensor, labels: torch.Tensor, others: Sequence[torch.Tensor] | None = None
) -> torch.Tensor:
    """How far each pair's cosine similarity is from the chance that the two share a class."""
    with torch.autocast(vectors.device.type, enabled=False):
        gaps = (vectors @ vectors.T - labels @ labels.T).square()
        total = gaps.sum() - gaps.trace()
        count = len(labels)
        if others is not None:
            other_vectors, other_labels = others
            across = (vectors @ other_vectors.T - labels @ other_labels.T).square().sum()
            # A pair across batches is counted from both sides, but only this side carries a gradient here.
            total = total + 2 * across - across.detach()
            count += len(other_labels)
        return total / max(count * (count - 1), 1)
