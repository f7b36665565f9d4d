"""The metrics that every evaluation reports."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.data.accuracy import row_scores
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.training.adaptive import Confusion, confused_pairs


def scores_and_confusions(
    logits: NDArray[np.floating], labels: NDArray[np.number]
) -> tuple[dict[str, float], list[Confusion]]:
    """Accuracy and weighted top-k accuracy on the labelled rows, and the class pairs that were confused most."""
    known = labels.reshape(len(logits), -1)[:, 0] >= 0
    if not known.any():
        return {}, []
    scores = logits[known].astype(np.float64)
    vectors = (
        labels[known].astype(np.float64) if labels.ndim == 2 else np.eye(scores.shape[1])[labels[known].astype(int)]
    )
    predicted = scores.argmax(axis=1)
    right = vectors[np.arange(len(vectors)), predicted] == vectors.max(axis=1)
    found = {"accuracy": float(right.mean()), "weighted_top_k_accuracy": float(row_scores(scores, vectors).mean())}
    return found, confused_pairs(predicted[~right], vectors.argmax(axis=1)[~right])


def multi_label_scores(logits: NDArray[np.floating], labels: NDArray[np.number]) -> dict[str, float]:
    """Micro and macro F1 at a probability of a half. Unknown values are left out."""
    from sklearn.metrics import f1_score

    known = labels >= 0
    if not known.any():
        return {}
    true = labels >= APPLIES_FROM
    predicted = (logits > 0) & known
    # A class that no row has, and none is given, has no F1.
    present = np.flatnonzero((true | predicted).any(axis=0))
    by_class = [f1_score(true[:, index], predicted[:, index]) for index in present]
    micro = f1_score(true.ravel(), predicted.ravel(), zero_division=0.0)
    return {"micro_f1": float(micro), "macro_f1": float(np.mean(by_class)) if by_class else 0.0}
