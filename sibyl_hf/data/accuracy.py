"""Weighted top-k accuracy (Sibylvariance, Equation 5)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.data.label_values import plain
from sibyl_hf.data.labels import Classes

Matrix = NDArray[np.float64]
_TIE = 1e-6


def _checked_prediction(scores: object, row: int) -> Sequence[object]:
    if not isinstance(scores, list | tuple) or not scores:
        raise ValueError(f"Row {row}: a prediction is a list with one score a class, not {scores!r}.")
    return scores


def as_matrices(predictions: Iterable[object], references: Iterable[object]) -> tuple[Matrix, Matrix]:
    """Check scores and hard or soft labels, and give both as rows by classes."""
    scores = [_checked_prediction(plain(score), row) for row, score in enumerate(predictions)]
    labels = list(map(plain, references))
    if not scores or not labels:
        raise ValueError("The predictions or references are empty.")
    if len(scores) != len(labels):
        raise ValueError(f"There are {len(scores)} predictions but {len(labels)} references.")
    for row, score in enumerate(scores):
        if len(score) != len(scores[0]):
            raise ValueError(f"Row {row}: ragged predictions, of length {len(score)} and {len(scores[0])}.")
    matrix = np.array(scores, dtype=np.float64)
    if np.isnan(matrix).any():
        raise ValueError(f"Row {np.isnan(matrix).any(axis=1).argmax()}: the prediction holds NaN.")
    classes = Classes(matrix.shape[1])
    vectors = [classes.vector(label, row) for row, label in enumerate(labels)]
    if None in vectors:
        raise ValueError(f"Row {vectors.index(None)}: the reference has no label (it is -1, null or NaN).")
    return matrix, np.array(vectors)


def row_scores(scores: Matrix, labels: Matrix, k: int = 2) -> Matrix:
    """Each row's credit: the label's j-th class earns its weight if it is predicted j-th."""
    if not isinstance(k, Integral) or k < 1:
        raise ValueError(f"k must be a whole number of at least 1, not {k!r}.")
    predicted = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    earned = np.take_along_axis(labels, predicted, axis=1)
    due = -np.sort(-labels, axis=1)[:, :k]
    # Comparing weights, not classes, lets tied classes count in either order.
    return np.where(np.abs(earned - due) < _TIE, due, 0.0).sum(axis=1)


def weighted_top_k_accuracy(predictions: Iterable[object], references: Iterable[object], k: int = 2) -> float:
    """The mean credit of class scores against hard or soft labels.

    Examples:
        >>> weighted_top_k_accuracy([[0.5, 0.2, 0.3]], [[0.7, 0.3, 0.0]])
        0.7
    """
    return float(row_scores(*as_matrices(predictions, references), k).mean())
