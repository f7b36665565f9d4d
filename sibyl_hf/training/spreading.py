"""Correct a classifier's beliefs about unlabelled rows by spreading them over the rows' neighbour graph."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from sibyl_hf.training.proportions import as_shares
from sibyl_hf.training.solver import Evidence, Matrix

MAX_UNLABELLED = 20_000
"""More unlabelled rows than this are sampled, which bounds the time and the memory."""
FROZEN_TRUST = 0.6
TUNED_TRUST = 0.85
"""The share of a row's belief that its neighbours decide. Before fine-tuning, they may share only its subject."""
_NEIGHBOURS = 10
_FEWEST_ROWS_A_CLASS = 7
"""With fewer, most of a row's neighbours would have to be of other classes."""
_ROUNDS = 12
_FALL_WITH_DISTANCE = 10.0
"""A neighbour whose cosine is 0.1 below the nearest one's counts for about a third as much."""
_ONE_WAY_LINK = 0.1
"""What a link counts for if only one of its rows chose the other. Such links cross between classes more often."""
_ROWS_A_BLOCK = 1000
_TINY = 1e-9


def spread_beliefs(vectors: Matrix, beliefs: Matrix, labelled: Evidence | None, trust: float) -> Matrix:
    """A classifier's beliefs about unlabelled rows, corrected by their nearest neighbours, labelled or not."""
    if len(vectors) < _FEWEST_ROWS_A_CLASS * beliefs.shape[1]:
        return beliefs
    if labelled is None:
        labelled = Evidence(vectors[:0], beliefs[:0], np.zeros(0))
    graph = _neighbour_graph(np.concatenate([vectors, labelled.vectors]).astype(np.float32))[: len(vectors)]
    fixed_part = trust * (graph[:, len(vectors) :] @ labelled.labels) + (1 - trust) * beliefs
    among_unlabelled = trust * graph[:, : len(vectors)]
    spread = beliefs
    for _ in range(_ROUNDS):
        spread = among_unlabelled @ spread + fixed_part
    # Averaging blurs beliefs, and squaring sharpens them again.
    return as_shares(np.square(spread))


def _neighbour_graph(vectors: Matrix) -> sparse.csr_array:
    """Links both ways between each row and its nearest ones. Each row's links sum to 1."""
    count = len(vectors)
    nearest = np.empty((count, _NEIGHBOURS), dtype=np.intp)
    distances = np.empty((count, _NEIGHBOURS), dtype=np.float32)
    for start in range(0, count, _ROWS_A_BLOCK):
        block = slice(start, start + _ROWS_A_BLOCK)
        to_all = -vectors[block] @ vectors.T
        np.fill_diagonal(to_all[:, block], np.inf)
        nearest[block] = np.argpartition(to_all, _NEIGHBOURS, axis=1)[:, :_NEIGHBOURS]
        distances[block] = np.take_along_axis(to_all, nearest[block], axis=1)
    strengths = np.exp(-_FALL_WITH_DISTANCE * (distances - distances.min(axis=1, keepdims=True)))
    sources = np.repeat(np.arange(count), _NEIGHBOURS)
    chosen = sparse.csr_array((strengths.ravel(), (sources, nearest.ravel())), shape=(count, count))
    links = chosen.minimum(chosen.T) + _ONE_WAY_LINK * (chosen + chosen.T)
    return sparse.csr_array(links.multiply(1 / (links.sum(axis=1)[:, None] + _TINY)))
