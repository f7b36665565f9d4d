"""Adaptive mixing: find the class pairs that the model confuses (Sibylvariance, section 2.2)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from transformers import IntervalStrategy, TrainingArguments

from sibyl_hf.data.labels import Classes
from sibyl_hf.transforms.mixtures import pair_weights
from sibyl_hf.transforms.rows import PairWeights

MIXED_SHARE = 0.75
"""The share of a batch given to the confused pairs. The rest stays unmixed, so that no class is forgotten."""
MAX_PAIRS = 3
EVALUATIONS = 10

Confusion = tuple[int, int, int]
"""Two classes, and how often one was taken for the other."""


def confused_pairs(predicted: NDArray[np.integer], true: NDArray[np.integer]) -> list[Confusion]:
    """The most confused pairs: up to three, each with at least half the mistakes of the worst."""
    wrong = predicted != true
    mistakes = zip(predicted[wrong].tolist(), true[wrong].tolist(), strict=True)
    ranked = sorted(Counter((min(pair), max(pair)) for pair in mistakes).items(), key=lambda item: (-item[1], item[0]))
    return [(a, b, count) for (a, b), count in ranked[:MAX_PAIRS] if 2 * count >= ranked[0][1]]


def partner_weights(pairs: list[Confusion], classes: Classes) -> PairWeights:
    """Weights under which every row of a confused class is mixed."""
    matrix = pair_weights({(a, b): count for a, b, count in pairs}, classes)
    return [[weight / (max(row) or 1) for weight in row] for row in matrix]


def steering_split(adaptive: bool | str, eval_dataset: object) -> str | None:
    """Which of several evaluation splits steers training. None where there is only one."""
    if eval_dataset is None:
        raise ValueError("adaptive=True needs an eval_dataset, whose mistakes choose the pairs to mix.")
    if not isinstance(eval_dataset, Mapping):
        return None
    names = [name for name in eval_dataset if name != "test"]
    usual = [name for name in names if name in ("validation", "valid", "val", "dev", "eval")]
    candidates = [adaptive] if isinstance(adaptive, str) else usual or names
    if len(candidates) != 1 or candidates[0] not in eval_dataset:
        raise ValueError(f"Say which of the splits {list(eval_dataset)} steers training, as in adaptive='validation'.")
    return str(candidates[0])


def ensure_schedule(args: TrainingArguments) -> None:
    """Evaluate during training, even if the user did not ask to, since the evaluations steer it."""
    if args.eval_strategy == IntervalStrategy.NO:
        args.eval_strategy = IntervalStrategy.STEPS
        args.eval_steps = args.eval_steps or 1 / EVALUATIONS
        args.do_eval = True
