"""Fine-tuned weights stored as their difference from a base model, which is small enough to ship.

Under a weight's own name stands its new value. Under the name with a suffix stands a part of the difference:
`.up` and `.down` are the factors of a low-rank one, and `.steps` and `.step_size` a full one in eight bits.
"""

from __future__ import annotations

from collections.abc import Mapping

import torch
from torch import Tensor, nn

_MOST_STEPS = 127


def low_rank(name: str, up: Tensor, down: Tensor) -> dict[str, Tensor]:
    return {f"{name}.up": up.half(), f"{name}.down": down.half()}


def in_eight_bits(name: str, difference: Tensor) -> dict[str, Tensor]:
    step_size = difference.abs().amax(dim=1, keepdim=True).clamp(min=1e-12) / _MOST_STEPS
    return {f"{name}.steps": (difference / step_size).round().to(torch.int8), f"{name}.step_size": step_size}


@torch.no_grad()
def apply_changes(model: nn.Module, changes: Mapping[str, Tensor]) -> None:
    """Change a base model's weights in place. A change to a weight that it lacks is an error."""
    for key, value in changes.items():
        name, _, suffix = key.rpartition(".")
        if suffix == "up":
            model.get_parameter(name).addmm_(value.float(), changes[f"{name}.down"].float())
        elif suffix == "steps":
            model.get_parameter(name).add_(value * changes[f"{name}.step_size"])
        elif suffix not in ("down", "step_size"):
            model.get_parameter(key).copy_(value)
