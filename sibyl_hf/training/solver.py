"""Solve for a linear head on embeddings, and score each row with a head that has not seen it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_softmax

Matrix = NDArray[np.floating]

_INVERSE_PENALTY = 10.0
"""scikit-learn's C. Accuracy on held-out training rows was level from 10 to 100, and 10 converges sooner."""
_ITERATIONS = 30
_WHITENING = 0.2
"""How far the spread within classes is evened out. It adds about half a point, and more adds nothing."""
_FOLDS_OF_FEW_ROWS = 10
_FOLDS = 5
_FEW_ROWS = 300
_TINY = 1e-9


@dataclass(frozen=True)
class Evidence:
    """Embedded texts to learn from.

    Attributes:
        vectors: Rows by dimensions, of about unit length.
        labels: Rows by classes. In multi-label data, -1 is unknown.
        weights: How many rows each one counts as.
    """

    vectors: Matrix
    labels: Matrix
    weights: Matrix

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: NDArray[np.bool_]) -> Evidence:
        return Evidence(self.vectors[rows], self.labels[rows], self.weights[rows])

    def __add__(self, other: Evidence) -> Evidence:
        return Evidence(
            np.concatenate([self.vectors, other.vectors]),
            np.concatenate([self.labels, other.labels]),
            np.concatenate([self.weights, other.weights]),
        )

    @property
    def members(self) -> Matrix:
        """Rows by classes: the weight that each row gives to each class."""
        return self.labels.clip(min=0) * self.weights[:, None]

    @property
    def class_means(self) -> Matrix:
        """Classes by dimensions."""
        members = self.members
        return members.T @ self.vectors / (members.sum(axis=0)[:, None] + _TINY)


@dataclass(frozen=True)
class LinearHead:
    """Scores are `vectors @ weights + bias`."""

    weights: Matrix
    bias: Matrix

    def __call__(self, vectors: Matrix) -> Matrix:
        return vectors @ self.weights + self.bias

    def scaled(self, factor: float) -> LinearHead:
        return LinearHead(self.weights * factor, self.bias * factor)

    def shifted(self, shifts: Matrix) -> LinearHead:
        return LinearHead(self.weights, self.bias + shifts)


def solve_head(evidence: Evidence, multi_label: bool = False) -> LinearHead:
    """Logistic regression in which every class weighs the same. Its scores are on the scale of cosines."""
    whitener = _whitener(evidence)
    vectors = (evidence.vectors @ whitener).astype(np.float32)
    labels = evidence.labels.clip(min=0).astype(np.float32)
    balance = _sigmoid_balance if multi_label else _softmax_balance
    weights = balance(evidence).astype(np.float32)
    shape = (vectors.shape[1], labels.shape[1])

    def loss_and_gradient(flat: Matrix) -> tuple[float, Matrix]:
        head = flat.reshape(shape).astype(np.float32)
        scores = vectors @ head
        if multi_label:
            losses = np.logaddexp(0, scores) - labels * scores
            errors = expit(scores) - labels
        else:
            logarithms = log_softmax(scores, axis=1)
            losses = -labels * logarithms
            errors = np.exp(logarithms) - labels
        loss = (weights * losses).sum() + np.square(head).sum() / (2 * _INVERSE_PENALTY)
        gradient = vectors.T @ (weights * errors) + head / _INVERSE_PENALTY
        return float(loss), gradient.ravel().astype(np.float64)

    options = {"maxiter": _ITERATIONS, "maxcor": 5}
    found = minimize(loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options)
    return _as_cosines(whitener @ found.x.reshape(shape), evidence)


def prototype_head(evidence: Evidence) -> LinearHead:
    """A head that scores a text by its cosine with each class's mean."""
    means = evidence.class_means
    if len(means) > 1:
        means = means - means.mean(axis=0)
    return _as_cosines(means.T, evidence)


def out_of_fold_scores(
    rows: Evidence, extra: Evidence | None = None, multi_label: bool = False, groups: NDArray[np.intp] | None = None
) -> Matrix:
    """Each row's scores from a head that was solved on `extra` and on the rows of the other folds.

    Rows with the same number in `groups`, such as copies of one text, share a fold.
    """
    groups = np.arange(len(rows)) if groups is None else groups
    _, first_rows, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
    # Dealing the groups out class by class gives each fold its share of each class.
    by_class = np.argsort(rows.labels[first_rows].argmax(axis=1), kind="stable")
    count = _FOLDS_OF_FEW_ROWS if len(rows) <= _FEW_ROWS else _FOLDS
    folds = np.argsort(by_class)[group_of_row] % count
    scores = np.zeros(rows.labels.shape)
    for fold in np.unique(folds):
        held_out = folds == fold
        seen = rows[~held_out] if extra is None else rows[~held_out] + extra
        scores[held_out] = solve_head(seen, multi_label)(rows.vectors[held_out])
    return scores


def _as_cosines(weights: Matrix, evidence: Evidence) -> LinearHead:
    """Give each class a direction of unit length. A class that has no example gets the lowest score there is."""
    has_examples = evidence.members.sum(axis=0) > 0
    directions = weights / (np.linalg.norm(weights, axis=0) + _TINY)
    return LinearHead(directions * has_examples, np.where(has_examples, 0.0, -1.0))


def _whitener(evidence: Evidence) -> Matrix:
    """A matrix that shrinks the directions in which the rows of one class differ from each other."""
    labels = evidence.labels.clip(min=0)
    shares = labels / (labels.sum(axis=1, keepdims=True) + _TINY)
    residuals = evidence.vectors - shares @ evidence.class_means
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    relative = variances.clip(min=0) / (variances.mean() + _TINY)
    return (axes / np.sqrt(1 - _WHITENING + _WHITENING * relative)) @ axes.T


def _softmax_balance(evidence: Evidence) -> Matrix:
    """A column of row weights under which the classes weigh the same."""
    totals = evidence.members.sum(axis=0)
    return evidence.members @ (totals.mean() / (totals + _TINY))[:, None]


def _sigmoid_balance(evidence: Evidence) -> Matrix:
    """Rows by classes: weights under which a class's members weigh as much as its known non-members."""
    inside = evidence.members
    outside = (evidence.labels >= 0) * evidence.weights[:, None] - inside
    half = (inside + outside).sum(axis=0) / 2
    return inside * half / (inside.sum(axis=0) + _TINY) + outside * half / (outside.sum(axis=0) + _TINY)
