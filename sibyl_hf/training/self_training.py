"""Self-training: the model labels the unlabelled rows that it is most sure of, and then trains on them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.data.columns import Text
from sibyl_hf.models.heads import encoder_of
from sibyl_hf.models.inference import run_batches, unit_rows
from sibyl_hf.models.inputs import tokenise
from sibyl_hf.training.contrastive import last_hidden_states, unit_vectors
from sibyl_hf.training.losses import logits_of
from sibyl_hf.training.proportions import (
    as_shares,
    class_proportions,
    counted_shares,
    share_put_down_to_bias,
    with_proportions,
)
from sibyl_hf.training.solver import Matrix

_BATCH_SHARE = 0.6
_ROWS_FOR_FULL_SHARE = 15
_ROUNDS = (0.3, 0.6)
"""The points in training at which rows are labelled."""
_ROUNDS_FROM_A_SOLUTION = (0.4,)
"""A solved head's first labels are good, and each round costs a pass over the rows."""
_NEGLIGIBLE = 0.02
_MOST_TIMES_THE_USUAL = 3
"""A class with far more self-labelled rows than the median class is learned better, and then takes others' texts."""


def round_steps(max_steps: int, solved: bool) -> set[int]:
    return {max(int(max_steps * point), 1) for point in (_ROUNDS_FROM_A_SOLUTION if solved else _ROUNDS)}


def share_taken(progress: float) -> float:
    """How many of a class's rows are trusted without a solved head: first a half, and then two thirds."""
    return 0.35 + 0.525 * progress


def batch_share(self_labelled: int) -> float:
    """The share of a class's training rows that are self-labelled. A mere handful must not drown the user's own."""
    return _BATCH_SHARE * min(self_labelled / _ROWS_FOR_FULL_SHARE, 1)


def model_beliefs(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, texts: Sequence[Text], max_length: int
) -> tuple[Matrix, Matrix]:
    """Any classifier's probabilities for some texts, and the vectors by which to find their neighbours."""
    count = model.config.num_labels
    has_encoder = encoder_of(model) is not model

    def read(inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        with last_hidden_states(model) as hidden:
            beliefs = logits_of(model(**inputs)).float().softmax(-1)
        return torch.cat([beliefs, unit_vectors(hidden[0], inputs) if has_encoder else beliefs], dim=1)

    outputs = run_batches(model, tokenizer, tokenise(tokenizer, texts, max_length), read)
    vectors = outputs[:, count:]
    return outputs[:, :count], unit_rows(vectors - vectors.mean(axis=0))


def most_sure(beliefs: Matrix, spread: Matrix, labelled_counts: Matrix, share: float | None = None) -> list[list[int]]:
    """For each class, the surest `share` of its rows. By default that is the share that the beliefs expect to be right.

    Where the classes seem to have about the labelled rows' proportions, the gap is taken for the classifier's bias,
    and is closed. Otherwise a class gets no more than its estimated part of the whole, so one that is rare among these
    rows, or absent, is not filled up with mistakes.

    Args:
        beliefs: A classifier's probabilities for the unlabelled rows.
        spread: The same, corrected by each row's neighbours.
        labelled_counts: The labelled rows of each class.
    """
    accuracy = float(beliefs.max(axis=1).mean())
    share = accuracy if share is None else share
    found = counted_shares(np.bincount(spread.argmax(axis=1), minlength=beliefs.shape[1]))
    expected = counted_shares(labelled_counts)
    bias = share_put_down_to_bias(found, expected, 1 - accuracy)
    if bias > _NEGLIGIBLE:
        spread = with_proportions(spread, as_shares(expected**bias * found ** (1 - bias)))
    proportions = bias * expected + (1 - bias) * class_proportions(beliefs)
    best = spread.argmax(axis=1)
    chosen = []
    for index, proportion in enumerate(proportions):
        rows = np.flatnonzero(best == index)
        quota = round(share * min(len(rows), proportion * len(beliefs)))
        chosen.append(rows[np.argsort(-spread[rows, index], kind="stable")[:quota]].tolist())
    usual = int(np.quantile([len(rows) for rows in chosen], 0.5, method="lower"))
    return [_thinned(rows, _MOST_TIMES_THE_USUAL * usual) for rows in chosen]


def even_sample(chosen: Sequence[Sequence[int]], count: int) -> list[tuple[int, int]]:
    """Up to `count` of each class's self-labelled rows, evenly from the surest to the least sure, with the class."""
    return [(row, index) for index, rows in enumerate(chosen) for row in _thinned(rows, count)]


def _thinned(rows: Sequence[int], count: int) -> list[int]:
    count = min(count, len(rows))
    return [rows[place * len(rows) // count] for place in range(count)]
