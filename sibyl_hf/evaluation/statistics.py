"""Confidence intervals."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from scipy import stats


def margin(values: Sequence[float]) -> float | None:
    """Half the width of the mean's 95% interval, by Student's t. None for fewer than two values."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values)))


def wilson(hits: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson interval of a proportion."""
    if not trials:
        return 0.0, 1.0
    low, high = stats.binomtest(hits, trials).proportion_ci(method="wilson")
    return float(low), float(high)
