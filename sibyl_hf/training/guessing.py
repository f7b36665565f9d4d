"""Label unlabelled rows from a solved head, and keep the labels only if the user's own rows bear them out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sibyl_hf.data.columns import Text
from sibyl_hf.training.self_training import even_sample, most_sure
from sibyl_hf.training.solution import Solution
from sibyl_hf.training.solver import Evidence
from sibyl_hf.training.spreading import FROZEN_TRUST, TUNED_TRUST, spread_beliefs

ROWS_A_GUESS = 0.5
"""What a self-labelled row counts as, when a head is solved."""
_MOST_TO_SOLVE_ON = 5000


class Guesses(NamedTuple):
    """What became of some unlabelled texts.

    Attributes:
        chosen: For each class, the places of the texts that were given to it, surest first.
        frozen: A sample of those texts, as the encoder saw them before fine-tuning. None if none is to be used.
        remark: Why any texts were left out, for the log.
    """

    chosen: list[list[int]]
    frozen: Evidence | None
    remark: str = ""


def guess_labels(solution: Solution, texts: Sequence[Text], is_tuned: bool) -> Guesses:
    """Label the texts that are on the labelled rows' subject, with the encoder as it came or as it is tuned so far."""
    count = solution.classes.count
    frozen = solution.frozen_vectors(texts)
    kept = solution.on_the_subject(frozen)
    if not len(kept):
        return Guesses([], None, "all are unlike the labelled rows")

    if is_tuned:
        beliefs, vectors, tuned_rows = solution.tuned_beliefs([texts[place] for place in kept.tolist()])
        spread = spread_beliefs(vectors, beliefs, tuned_rows, TUNED_TRUST)
    else:
        beliefs = softmax(solution.frozen_head()(frozen[kept]), axis=1)
        spread = spread_beliefs(frozen[kept], beliefs, solution.frozen_evidence, FROZEN_TRUST)
    chosen = [kept[of_class].tolist() for of_class in most_sure(beliefs, spread, solution.counts)]
    if not any(chosen):
        return Guesses([], None, "most classes seem to have none")

    sample = np.array(even_sample(chosen, max(_MOST_TO_SOLVE_ON // count, 1)))
    evidence = Evidence(frozen[sample[:, 0]], np.eye(count)[sample[:, 1]], np.full(len(sample), ROWS_A_GUESS))
    if solution.is_harmed_by(evidence):
        return Guesses([], None, "they did harm under cross-validation on the labelled rows")
    left_out = len(texts) - len(kept)
    return Guesses(chosen, evidence, f"{left_out} are unlike the labelled rows" if left_out else "")
