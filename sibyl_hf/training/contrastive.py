"""A loss on the encoder's mean-pooled embeddings, beside the classifier's cross-entropy."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from sibyl_hf.inference import encoder_of
from sibyl_hf.models.shared import mean_pool


@contextmanager
def last_hidden_states(model: Any) -> Iterator[list[torch.Tensor]]:
    """Collects the encoder's output while the model runs."""
    seen: list[torch.Tensor] = []
    with encoder_of(model).register_forward_hook(lambda _module, _inputs, output: seen.append(output[0])):
        yield seen


def contrastive_loss(hidden: torch.Tensor, mask: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
    """How far each pair's cosine similarity is from the chance that the two share a class."""
    with torch.autocast(hidden.device.type, enabled=False):
        vectors = torch.nn.functional.normalize(mean_pool(hidden.float(), mask), dim=1)
        gaps = (vectors @ vectors.T - labels @ labels.T).square()
        count = len(labels)
        return (gaps.sum() - gaps.trace()) / max(count * (count - 1), 1)
