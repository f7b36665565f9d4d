"""Self-training: the model labels the unlabelled rows that it is most sure of."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from scipy.special import softmax

from sibyl_hf.data.columns import Text
from sibyl_hf.models.heads import encoder_of
from sibyl_hf.models.inference import Scores, run_batches, unit_rows
from sibyl_hf.models.inputs import tokenise
from sibyl_hf.models.shared import mean_pool
from sibyl_hf.training.contrastive import last_hidden_states

ROUNDS = (0.3, 0.6)
"""The points in training at which rows are labelled."""
BATCH_SHARE = 0.6
"""The share of training rows that are self-labelled, once there are any."""
MAX_SCORED = 20_000
_NEIGHBOURS = 10


def round_steps(max_steps: int) -> set[int]:
    return {max(int(max_steps * point), 1) for point in ROUNDS}


def self_label(
    model: Any, tokenizer: Any, texts: Sequence[Text], prior: Scores, progress: float, max_length: int
) -> list[list[int]]:
    """For each class, the rows to train on. More are taken as `progress` goes from 0 to 1."""
    count = len(prior)
    token_ids = tokenise(tokenizer, texts, max_length)

    def read(inputs: dict[str, torch.Tensor]) -> torch.Tensor:
        with last_hidden_states(model) as hidden:
            beliefs = model(**inputs).logits.float().softmax(-1)
        has_encoder = encoder_of(model) is not model
        return torch.cat(
            [
                beliefs,
                mean_pool(hidden[0][:, -inputs["attention_mask"].shape[1] :], inputs["attention_mask"])
                if has_encoder
                else beliefs,
            ],
            1,
        )

    outputs = run_batches(model, tokenizer, token_ids, read)
    return most_sure(_smoothed(outputs[:, :count], outputs[:, count:]), prior, 0.35 + 0.525 * progress)


def _smoothed(beliefs: Scores, embeddings: Scores) -> Scores:
    """Let each row's cluster and nearest neighbours correct the classifier's belief about it."""
    vectors = unit_rows(embeddings - embeddings.mean(axis=0)).astype(np.float32)
    closeness = vectors @ unit_rows(beliefs.T @ vectors).T
    beliefs = (beliefs + softmax(2 * closeness / (closeness.std() + 1e-9), axis=1)) / 2
    if len(vectors) <= 2 * _NEIGHBOURS * beliefs.shape[1]:
        return beliefs
    blocks = np.array_split(vectors, len(vectors) // 1000 + 1)
    near = np.concatenate([np.argpartition(-b @ vectors.T, _NEIGHBOURS)[:, : _NEIGHBOURS + 1].copy() for b in blocks])
    spread = beliefs
    for _ in range(4):
        spread = (beliefs + spread[near].mean(axis=1)) / 2
    return spread


def most_sure(beliefs: Scores, prior: Scores, share: float) -> list[list[int]]:
    """The surest `share` of each class's rows, and no more than its part of the whole under `prior`."""
    chosen = []
    for index, proportion in enumerate(prior):
        rows = np.flatnonzero(beliefs.argmax(axis=1) == index)
        quota = int(np.ceil(share * min(len(rows), proportion * len(beliefs))))
        chosen.append(rows[np.argsort(-beliefs[rows, index], kind="stable")[:quota]].tolist())
    return chosen
