"""Unlabelled rows have to earn their place: each by being on the subject, and together by cross-validation."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.training.solver import Matrix

_MOST_TO_COMPARE_WITH = 2000
_SHARE_OF_OUTLIERS = 0.02
"""The share of the labelled rows that may themselves lie too far from the others to set the limit."""


def on_the_subject(unlabelled: Matrix, labelled: Matrix, row_classes: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Which unlabelled rows are as near to a labelled row as the labelled rows are to those of other classes.

    A row's own class is left out of that limit, since it may hold near copies of the row, as after augmenting.

    Args:
        unlabelled: Unit vectors. They must not be centred, since the centre is what says most about the subject.
        labelled: The same for the labelled rows.
        row_classes: The labelled rows' classes.
    """
    sample = np.random.default_rng(0).permutation(len(labelled))[:_MOST_TO_COMPARE_WITH]
    if not len(sample):
        return np.ones(len(unlabelled), dtype=bool)
    references = labelled[sample].astype(np.float32)
    share_a_class = row_classes[sample, None] == row_classes[sample]
    nearest_of_another = np.where(share_a_class, -1.0, references @ references.T).max(axis=1)
    nearest = (unlabelled.astype(np.float32) @ references.T).max(axis=1)
    return np.asarray(nearest >= np.quantile(nearest_of_another, _SHARE_OF_OUTLIERS))


def does_harm(before: Matrix, after: Matrix, labels: Matrix) -> bool:
    """Whether held-out rows' probabilities of their own classes have fallen.

    No allowance is made for chance. The rows helped to label the unlabelled ones, which already flatters `after`.
    """
    return bool(((after - before) * labels).sum() < 0)
