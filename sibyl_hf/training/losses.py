"""Losses for soft labels, and for multi-label rows with unknown values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

Outputs = Mapping[str, torch.Tensor] | Sequence[torch.Tensor]


def logits_of(outputs: Outputs) -> torch.Tensor:
    return outputs["logits"] if isinstance(outputs, Mapping) else outputs[0]


def labelled_rows(labels: torch.Tensor) -> torch.Tensor:
    """Which rows have any label. The others hold -1."""
    return (labels.amax(dim=1) if labels.ndim == 2 else labels) >= 0


def summed_cross_entropy(logits: torch.Tensor, labels: torch.Tensor, smoothing: float = 0.0) -> torch.Tensor:
    """The sum over the labelled rows. Labels are class indices or vectors of shares."""
    known = labelled_rows(labels)
    targets = labels[known].float() if labels.ndim == 2 else labels[known]
    return cross_entropy(logits[known].float(), targets, reduction="sum", label_smoothing=smoothing)


def summed_sigmoid_loss(logits: torch.Tensor, labels: torch.Tensor, smoothing: float = 0.0) -> torch.Tensor:
    """The sum over the rows of the mean over the classes. An unknown value, -1, adds nothing."""
    known = labels >= 0
    targets = labels.float() * (1 - smoothing) + smoothing / 2
    return binary_cross_entropy_with_logits(logits[known].float(), targets[known], reduction="sum") / labels.shape[1]


def summed_ranking_loss(logits: torch.Tensor, labels: torch.Tensor, smoothing: float = 0.0) -> torch.Tensor:
    """For multi-label rows: a row's classes should score above 0, and the others below (Su et al., 2022).

    Unlike the sigmoid loss, it gives a row's few classes as much weight as its many others. Unknown values add nothing.
    """
    known = labels >= 0
    targets = labels.float().clamp(min=0) * (1 - smoothing) + smoothing / 2
    threshold = torch.zeros(len(labels), 1, device=labels.device)
    too_low = (targets * known).log() - logits.float()
    too_high = ((1 - targets) * known).log() + logits.float()
    return sum(torch.cat([threshold, side], dim=1).logsumexp(dim=1).sum() for side in (too_low, too_high))


def soft_label_loss(
    outputs: Outputs, labels: torch.Tensor, num_items_in_batch: torch.Tensor | int | None = None
) -> torch.Tensor:
    """Cross-entropy on mixed rows, for the stock `Trainer`: pass it as `compute_loss_func`.

    Given float labels, a model would choose a multi-label loss and be saved as a multi-label classifier.
    With this loss it never sees them. Rows labelled -1 are left out.

    Examples:
        >>> outputs = {"logits": torch.zeros(1, 2)}
        >>> round(soft_label_loss(outputs, torch.tensor([[0.3, 0.7]])).item(), 3)
        0.693
    """
    total = summed_cross_entropy(logits_of(outputs), labels)
    if num_items_in_batch is None:
        return total / len(labels)
    # `Trainer` counts each number in the labels of an accumulated step, so a vector counts once a class.
    numbers_a_row = labels[0].numel()
    return total * numbers_a_row / torch.as_tensor(num_items_in_batch).flatten()[0]
