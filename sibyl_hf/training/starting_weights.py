"""Keep a model's weights from before fine-tuning, and move the model back towards them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn


class StartingWeights:
    """A copy of a model's trainable weights as they are now. It is kept on the CPU, to spare a GPU's memory."""

    def __init__(self, model: nn.Module) -> None:
        self._model = model
        self._parameters = [parameter for parameter in model.parameters() if parameter.requires_grad]
        self._values = [parameter.detach().to("cpu", copy=True) for parameter in self._parameters]

    @torch.no_grad()
    def move_back(self, share: float) -> None:
        """Undo this share of each weight's change since the copy was made (Wortsman et al., 2022)."""
        for parameter, value in zip(self._parameters, self._values, strict=True):
            parameter.lerp_(value.to(parameter), share)

    @contextmanager
    def moved_back(self, share: float) -> Iterator[None]:
        """`move_back` for a while, after which the weights are exactly as they were."""
        current = StartingWeights(self._model)
        self.move_back(share)
        try:
            yield
        finally:
            current.move_back(1.0)
