"""Draw a few labelled rows a class."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray


def sample_by_class(row_classes: NDArray[np.integer], count: int, seed: int) -> tuple[list[int], list[int]]:
    """Up to `count` rows of each class, and all the other rows, both in random order."""
    order = np.random.default_rng(seed).permutation(len(row_classes))
    shuffled = np.asarray(row_classes)[order]
    chosen = np.zeros(len(order), dtype=bool)
    for of_class in np.unique(shuffled[shuffled >= 0]):
        chosen[np.flatnonzero(shuffled == of_class)[:count]] = True
    return order[chosen].tolist(), order[~chosen].tolist()


def sample_by_membership(members: NDArray[np.bool_], count: int, seed: int) -> tuple[list[int], list[int]]:
    """`sample_by_class` for multi-label data, given rows by classes. A row drawn for one class may add to others."""
    order = np.random.default_rng(seed).permutation(len(members))
    shuffled = members[order]
    chosen = (shuffled & (shuffled.cumsum(axis=0) <= count)).any(axis=1)
    return order[chosen].tolist(), order[~chosen].tolist()
