"""Adapt our toxicity model to a forum's past decisions, without retraining it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.model_selection import KFold

from sibyl_hf.data.errors import InputError
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.models.correction import Correction
from sibyl_hf.models.inference import Scores
from sibyl_hf.models.two_stage import SAVED_FILES as SAVED_FILES
from sibyl_hf.models.two_stage import TwoStageClassifier, save_model
from sibyl_hf.toxicity.correction_fitting import Anchors, Decisions, fit_correction
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.scorers import SAVED_OPTIONS, OwnScorer

FOLDS = 5
MAX_DECISIONS = 50_000
THRESHOLD = 0.5
"""The correction is fitted as a probability of removal, so even odds make the fewest mistakes. Another threshold
would also move every text that the decisions say nothing about."""


@dataclass(frozen=True)
class Adapted:
    """An adapted model, and how well it follows the decisions.

    Attributes:
        before: Each comment's toxicity under the starting model.
        after: Its toxicity under a correction that was fitted without it, and without any copy of it.
        threshold: The toxicity from which the adapted model should flag a comment.
    """

    model: TwoStageClassifier
    correction: Correction
    before: Scores
    after: Scores
    threshold: float = THRESHOLD

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `SAVED_FILES`, which load wherever a toxicity model is taken. They hold no comment's text."""
        added = self.correction.tensors(number=len(self.model.corrections))
        config = deepcopy(self.model.config)
        setattr(config, SAVED_OPTIONS, getattr(config, SAVED_OPTIONS, {}) | {"threshold": self.threshold})
        save_model(Path(folder), config, self.model.stored | {f"correction.{key}": added[key] for key in added})


def adapt(texts: Sequence[str], removed: Sequence[bool], model: str = TOXICITY_MODEL, seed: int = 0) -> Adapted:
    """Fit a correction that follows moderators' decisions, and leaves texts unlike them as they were.

    Args:
        texts: The comments. Blank ones, and those in a language that the model cannot read, teach it nothing.
        removed: For each, whether the moderators found it toxic. All may be allowed, or all removed.
        model: Our model, or a folder that was saved or adapted from it.
        seed: Decides the folds of the cross-validation.

    Examples:
        >>> adapted = adapt(["I'll snipe you next round.", "Die, camper!"] * 5, [False] * 10)
        >>> adapted.save("runs/our-forum")
    """
    if len(texts) != len(removed):
        raise InputError(f"There are {len(texts)} comments, but {len(removed)} decisions.")
    if len(texts) > MAX_DECISIONS:
        raise InputError(f"There are {len(texts):,} decisions, past the limit of {MAX_DECISIONS:,}. Use the latest.")
    if not set(removed) <= {False, True}:
        raise InputError("Each decision must be True, for a comment that was removed, or False.")
    detector = ToxicityDetector(model)
    if not isinstance(detector.scorer, OwnScorer):
        raise InputError(f"Only the model {TOXICITY_MODEL!r} and those saved from it can be adapted, not {model!r}.")
    network = detector.scorer.model

    windows = [[window.text for window in detector.cut(text or "").windows] for text in texts]
    _, copy_groups = np.unique([" ".join(parts).lower() for parts in windows], return_inverse=True)
    owners = np.repeat(np.arange(len(texts)), [len(parts) for parts in windows])
    distinct = np.unique(copy_groups[owners])
    if len(distinct) < 2:
        raise InputError("Adapting needs decisions on at least two different comments in English.")
    logits, states = network.read([text for parts in windows for text in parts])
    decisions = Decisions(states, logits[:, 0], owners, np.asarray(removed, dtype=bool)[owners])
    anchors = Anchors.of(network)

    shifted = decisions.logits.copy()
    for _, left_out in KFold(min(FOLDS, len(distinct)), shuffle=True, random_state=seed).split(distinct):
        is_left_out = np.isin(copy_groups[owners], distinct[left_out])
        correction = fit_correction(decisions.where(~is_left_out), anchors, seed)
        shifted[is_left_out] += correction.shifts(states[is_left_out])
    before = _worst(decisions.logits, owners, len(texts))
    return Adapted(network, fit_correction(decisions, anchors, seed), before, _worst(shifted, owners, len(texts)))


def _worst(logits: Scores, owners: NDArray[np.int64], count: int) -> Scores:
    """Each comment's toxicity, which is that of its worst window, or 0 if it has none."""
    toxicity = np.zeros(count)
    np.maximum.at(toxicity, owners, expit(logits))
    return toxicity
