"""Confidence intervals."""

from __future__ import annotations

from collections.abc import Sequence
from typing import SupportsFloat, SupportsInt

import numpy as np
from scipy import stats

Interval = tuple[float, float]


def margin(values: Sequence[float]) -> float | None:
    """Half the width of the mean's 95% interval, by Student's t. None for fewer than two values."""
    if len(values) < 2:
        return None
    return float(stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values)))


def wilson(hits: SupportsFloat, trials: SupportsInt) -> Interval:
    """The 95% Wilson interval of a proportion. Partial credit is rounded to whole hits."""
    if not trials:
        return 0.0, 1.0
    # The test itself is not wanted, and with the observed rate as its hypothesis it has nothing to compute.
    whole_hits = round(float(hits))
    low, high = stats.binomtest(whole_hits, int(trials), whole_hits / int(trials)).proportion_ci(method="wilson")
    return float(low), float(high)
