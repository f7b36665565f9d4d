"""Label unlabelled rows by spreading beliefs over their neighbour graph."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from sibyl_hf.training.solver import Evidence, Matrix

MAX_UNLABELLED = 20_000
"""More unlabelled rows than this are sampled, which bounds the time and the memory."""
_NEIGHBOURS = 7
_ROUNDS = 8
_FROM_NEIGHBOURS = 0.7
"""The share of a row's belief that its neighbours decide."""
_ROWS_A_BLOCK = 1000
_PROPORTION_ROUNDS = 20
_TINY = 1e-9


def class_proportions(beliefs: Matrix) -> Matrix:
    """The classes' shares of the rows, from beliefs that took all as equally common (Saerens et al., 2002)."""
    proportions = np.full(beliefs.shape[1], 1 / beliefs.shape[1], dtype=beliefs.dtype)
    for _ in range(_PROPORTION_ROUNDS):
        proportions = _as_shares(beliefs * proportions).mean(axis=0)
    return proportions


def spread_beliefs(vectors: Matrix, beliefs: Matrix, labelled: Evidence | None = None) -> Matrix:
    """A classifier's beliefs about unlabelled rows, corrected by their nearest neighbours, labelled or not."""
    if len(vectors) < _NEIGHBOURS * beliefs.shape[1]:
        return beliefs  # Most of a row's neighbours would have to be of other classes.
    if labelled is None:
        labelled = Evidence(vectors[:0], beliefs[:0], np.zeros(0))
    graph = _neighbour_graph(np.concatenate([vectors, labelled.vectors]).astype(np.float32))[: len(vectors)]
    from_labelled = graph[:, len(vectors) :] @ labelled.labels
    among_unlabelled = graph[:, : len(vectors)]
    spread = beliefs
    for _ in range(_ROUNDS):
        spread = _FROM_NEIGHBOURS * (among_unlabelled @ spread + from_labelled) + (1 - _FROM_NEIGHBOURS) * beliefs
    # Averaging blurs beliefs, and squaring sharpens them again.
    return _as_shares(np.square(spread))


def _neighbour_graph(vectors: Matrix) -> sparse.csr_array:
    """Links both ways between each row and its nearest ones. Each row's links sum to 1."""
    count = len(vectors)
    nearest = np.empty((count, _NEIGHBOURS), dtype=np.intp)
    for start in range(0, count, _ROWS_A_BLOCK):
        distances = -vectors[start : start + _ROWS_A_BLOCK] @ vectors.T
        np.fill_diagonal(distances[:, start : start + _ROWS_A_BLOCK], np.inf)
        nearest[start : start + _ROWS_A_BLOCK] = np.argpartition(distances, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
    sources = np.repeat(np.arange(count), _NEIGHBOURS)
    links = sparse.csr_array((np.ones(nearest.size, np.float32), (sources, nearest.ravel())), shape=(count, count))
    links = links + links.T
    return sparse.csr_array(links.multiply(1 / (links.sum(axis=1)[:, None] + _TINY)))


def _as_shares(weights: Matrix) -> Matrix:
    return weights / (weights.sum(axis=1, keepdims=True) + _TINY)
