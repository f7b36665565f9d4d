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
from sibyl_hf.training.solver import Matrix
from sibyl_hf.training.spreading import class_proportions, spread_beliefs

_BATCH_SHARE = 0.6
_ROWS_FOR_FULL_SHARE = 15
_ROUNDS = (0.3, 0.6)
"""The points in training at which rows are labelled."""
_ROUNDS_FROM_A_SOLUTION = (0.4,)
"""A solved head's first labels are good, and each round costs a pass over the rows."""


def round_steps(max_steps: int, solved: bool) -> set[int]:
    return {max(int(max_steps * point), 1) for point in (_ROUNDS_FROM_A_SOLUTION if solved else _ROUNDS)}


def share_taken(progress: float, solved: bool) -> float:
    """How many of a class's rows are trusted: three quarters, or first a half and then two thirds."""
    return 0.75 if solved else 0.35 + 0.525 * progress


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


def most_sure(beliefs: Matrix, vectors: Matrix, share: float) -> list[list[int]]:
    """For each class, the surest `share` of its rows.

    A class gets no more than its estimated part of the whole, so one that is rare among these rows, or absent, is not
    filled up with mistakes.
    """
    proportions = class_proportions(beliefs)
    spread = spread_beliefs(vectors, beliefs)
    best = spread.argmax(axis=1)
    chosen = []
    for index, proportion in enumerate(proportions):
        rows = np.flatnonzero(best == index)
        quota = round(share * min(len(rows), proportion * len(beliefs)))
        chosen.append(rows[np.argsort(-spread[rows, index], kind="stable")[:quota]].tolist())
    return chosen
