"""Estimate the classes' shares of some unlabelled rows."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.training.solver import Matrix

_ROUNDS = 20
_BIAS_AN_ERROR = 0.45
"""A head from few rows favours some classes. Its counts' logarithms then vary by up to this times its error rate."""
_TINY = 1e-9


def as_shares(weights: Matrix) -> Matrix:
    return weights / (weights.sum(axis=-1, keepdims=True) + _TINY)


def class_proportions(beliefs: Matrix) -> Matrix:
    """The classes' shares of the rows, from beliefs that took all as equally common (Saerens et al., 2002)."""
    proportions = np.full(beliefs.shape[1], 1 / beliefs.shape[1], dtype=beliefs.dtype)
    for _ in range(_ROUNDS):
        proportions = proportions * ((1 / (beliefs @ proportions + _TINY)) @ beliefs) / len(beliefs)
    return proportions


def counted_shares(counts: NDArray[np.number]) -> Matrix:
    """Counts as shares, none of which is 0."""
    return as_shares(counts.astype(float) + 0.5)


def share_put_down_to_bias(found: Matrix, expected: Matrix, error_rate: float) -> float:
    """Near 1 where a head's bias can explain the gap between two sets of class shares, and 0 where it is far wider."""
    gap = np.square(np.log(found / expected)).mean()
    return float(np.exp(-np.square(gap / (_BIAS_AN_ERROR * error_rate + _TINY))))


def with_proportions(beliefs: Matrix, proportions: Matrix) -> Matrix:
    """The beliefs, with each class's scaled so that it has its share of the rows. This is Sinkhorn's iteration."""
    factors = np.ones_like(proportions)
    for _ in range(_ROUNDS):
        factors = proportions / ((1 / (beliefs @ factors + _TINY)) @ beliefs / len(beliefs) + _TINY)
    return as_shares(beliefs * factors)
