"""A local correction to the toxicity model, which moves only the texts that resemble some past decisions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from sibyl_hf.models.inference import Scores, unit_rows
from sibyl_hf.models.stage import DESCRIBING_LAYERS

SHARPNESS = 3.0
"""How fast likeness falls with the angle between two texts. Unrelated texts are 5% alike."""
LAYER_WEIGHTS = (1.0, 0.4)
"""For each describing layer. The last counts for less, since to it a taunt in a game looks much like a real threat."""


def directions(states: Scores, origin: Scores) -> Scores:
    """Hidden states as unit vectors from `origin`."""
    layers = np.split(states - origin, len(DESCRIBING_LAYERS), axis=1)
    return unit_rows(
        np.hstack([weight * unit_rows(layer) for weight, layer in zip(LAYER_WEIGHTS, layers, strict=True)])
    )


def likeness(first: Scores, second: Scores) -> Scores:
    """From 0 to 1, for each pair of directions."""
    return np.exp(SHARPNESS * (first @ second.T - 1))


@dataclass(frozen=True)
class Correction:
    """Adds to the logit of toxicity a weighted sum of a text's likeness to some landmarks.

    It comes after both networks, so it holds whichever of them settled a text.
    """

    origin: Scores
    landmarks: Scores
    weights: Scores

    def shifts(self, states: Scores) -> Scores:
        return likeness(directions(states, self.origin), self.landmarks) @ self.weights

    def applied(self, logits: Scores, states: Scores) -> Scores:
        """What a forum allows is less of an insult or a threat too. What it removes need be neither."""
        shifts = self.shifts(states)[:, None]
        return logits + np.hstack([shifts, np.minimum(shifts, 0).repeat(logits.shape[1] - 1, axis=1)])

    def tensors(self, number: int) -> dict[str, Tensor]:
        """For storing as a model's correction of this number. A model that is adapted again gains another."""
        return {f"{number}.{field.name}": torch.tensor(getattr(self, field.name)).float() for field in fields(self)}

    @classmethod
    def from_tensors(cls, stored: Mapping[str, Tensor]) -> list[Correction]:
        names = [field.name for field in fields(cls)]
        numbers = range(len(stored) // len(names))
        return [cls(**{name: stored[f"{number}.{name}"].double().numpy() for name in names}) for number in numbers]
