"""Draw a few labelled rows a class."""

from __future__ import annotations

from typing import Any

import numpy as np


def sample_by_class(row_classes: Any, count: int, seed: int) -> tuple[list[int], list[int]]:
    """Up to `count` rows of each class, and all the other rows, both in random order."""
    order = np.random.default_rng(seed).permutation(len(row_classes))
    shuffled = np.asarray(row_classes)[order]
    chosen = np.zeros(len(order), dtype=bool)
    for of_class in np.unique(shuffled[shuffled >= 0]):
        chosen[np.flatnonzero(shuffled == of_class)[:count]] = True
    return order[chosen].tolist(), order[~chosen].tolist()
