"""TMix: mix the hidden states of a batch's rows (Chen, Yang and Yang, 2020)."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeAlias

import numpy as np
import torch
from transformers import PreTrainedModel

from sibyl_hf.training.readout import encoder_layers

ALPHA = 0.75
DEPTHS = (7 / 12, 9 / 12, 1.0)
"""The layers after which the paper mixes, as shares of the depth."""
LayerOutput: TypeAlias = torch.Tensor | tuple[torch.Tensor, ...]


@contextmanager
def mixed_hidden_states(model: PreTrainedModel, labels: torch.Tensor, key: int) -> Iterator[torch.Tensor]:
    """While this is open, the model mixes its rows after one layer. Yields the labels to match."""
    layers = encoder_layers(model)
    if layers is None:
        raise ValueError(f"TMix cannot find the list of encoder layers in {type(model).__name__}.")
    generator = np.random.default_rng(key)
    share = float(generator.beta(ALPHA, ALPHA))
    share = max(share, 1 - share)  # A row keeps its attention mask, so it keeps the larger share.
    order = torch.from_numpy(generator.permutation(len(labels))).to(labels.device)

    def mix(values: torch.Tensor) -> torch.Tensor:
        return share * values + (1 - share) * values[order]

    def hook(_layer: torch.nn.Module, _inputs: object, output: LayerOutput) -> LayerOutput:
        return (mix(output[0]), *output[1:]) if isinstance(output, tuple) else mix(output)

    with layers[max(round(len(layers) * generator.choice(DEPTHS)), 1) - 1].register_forward_hook(hook):
        yield mix(labels)
