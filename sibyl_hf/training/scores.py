"""The metrics that every evaluation reports."""

from __future__ import annotations

from typing import Any

import numpy as np

from sibyl_hf.data.accuracy import row_scores
from sibyl_hf.training.adaptive import Confusion, confused_pairs


def scores_and_confusions(logits: Any, labels: Any) -> tuple[dict[str, float], list[Confusion]]:
    """Accuracy and weighted top-k accuracy on the labelled rows, and the class pairs that were confused most."""
    known = labels.reshape(len(logits), -1)[:, 0] >= 0
    if not known.any():
        return {}, []
    logits, labels = logits[known], labels[known]
    vectors = labels if labels.ndim == 2 else np.eye(logits.shape[1])[labels]
    predicted = logits.argmax(axis=1)
    right = vectors[np.arange(len(vectors)), predicted] == vectors.max(axis=1)
    scores = {"accuracy": float(right.mean()), "weighted_top_k_accuracy": float(row_scores(logits, vectors).mean())}
    return scores, confused_pairs(predicted[~right], vectors.argmax(axis=1)[~right])
