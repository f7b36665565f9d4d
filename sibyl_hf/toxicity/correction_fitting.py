"""Fit a `Correction` by kernel logistic regression, on decisions and on anchors that hold the rest in place."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from sibyl_hf.models.correction import Correction, directions, likeness
from sibyl_hf.models.inference import Scores
from sibyl_hf.models.two_stage import TwoStageClassifier

# The numbers here were tuned on the two forums of benchmarks/toxicity_adaptation.py.
FREEDOM = 6.0
"""The size of shift, in logits, that is expected before any decision is seen."""
ANCHOR_WEIGHT = 0.05
"""What an anchor counts for, against a decision."""
FIRM_ANCHOR_WEIGHT = 0.7
"""The same for a threat or for hate. Allowing talk that merely sounds like them must not let them through."""
SAFELY_TOXIC = 1.5
"""A toxic anchor may sink to this logit at no cost. Holding it higher would hold up the allowed talk near it too."""
MOST_LANDMARKS = 800
"""More decisions all count in the fit, but only a sample of them become landmarks, which bounds time and size."""
ANCHOR_LANDMARKS = 200
"""The anchors nearest to the decisions are landmarks too, so that the correction can bend round them."""
_JITTER = 1e-3
_MOST_STEPS = 100


class Decisions(NamedTuple):
    """The windows of judged comments: their hidden states, logits of toxicity, comments' numbers, and verdicts."""

    states: Scores
    logits: Scores
    owners: NDArray[np.int64]
    removed: NDArray[np.bool_]

    def where(self, chosen: NDArray[np.bool_]) -> Decisions:
        return Decisions(self.states[chosen], self.logits[chosen], self.owners[chosen], self.removed[chosen])

    def telling(self) -> Decisions:
        """Every window of an allowed comment was allowed. A removed one was removed for its worst, presumably."""
        worst = np.full(self.owners.max() + 1, -np.inf)
        np.maximum.at(worst, self.owners, self.logits)
        return self.where(~self.removed | (self.logits == worst[self.owners]))


class Anchors(NamedTuple):
    """Training rows of every kind, which the model's folder holds as hidden states with their logits."""

    states: Scores
    logits: Scores
    is_firm: NDArray[np.bool_]

    @classmethod
    def of(cls, model: TwoStageClassifier) -> Anchors:
        stored = {name: tensor.numpy() for name, tensor in model.part("anchors").items()}
        states = stored["steps"] * stored["step_size"].astype(np.float64)
        shifts = sum(correction.shifts(states) for correction in model.corrections)
        logits = stored["logits"] * model.config.sharpness + shifts
        return cls(states, logits, stored["is_firm"])


def fit_correction(decisions: Decisions, anchors: Anchors, seed: int) -> Correction:
    """The smallest correction under which the decisions are likely, and the anchors keep their verdicts."""
    decisions = decisions.telling()
    origin = anchors.states.mean(axis=0)
    decided = directions(decisions.states, origin)
    anchored = directions(anchors.states, origin)
    sample = np.random.default_rng(seed).permutation(decided)[:MOST_LANDMARKS]
    nearest = np.argsort(-likeness(anchored, sample).max(axis=1))[:ANCHOR_LANDMARKS]
    landmarks = np.vstack([sample, anchored[nearest]])

    # In this basis, the size of a correction is the plain length of its coefficients.
    values, vectors = np.linalg.eigh(likeness(landmarks, landmarks))
    basis = FREEDOM * vectors / np.sqrt(np.maximum(values, 0) + _JITTER)
    features = likeness(np.vstack([decided, anchored]), landmarks) @ basis
    start = np.concatenate([decisions.logits, anchors.logits])
    targets = np.concatenate([decisions.removed, expit(np.minimum(anchors.logits, SAFELY_TOXIC))])
    is_safe = np.concatenate([np.zeros(len(decided), dtype=bool), anchors.logits > SAFELY_TOXIC])
    ceilings = np.where(is_safe, SAFELY_TOXIC, np.inf)
    weights = np.concatenate([np.ones(len(decided)), np.where(anchors.is_firm, FIRM_ANCHOR_WEIGHT, ANCHOR_WEIGHT)])

    def loss_and_gradient(coefficients: Scores) -> tuple[float, Scores]:
        logits = np.minimum(start + features @ coefficients, ceilings)
        loss = weights @ (np.logaddexp(0, logits) - targets * logits) + coefficients @ coefficients / 2
        return loss, features.T @ (weights * (expit(logits) - targets)) + coefficients

    options = {"maxiter": _MOST_STEPS}
    found = minimize(loss_and_gradient, np.zeros(len(landmarks)), jac=True, method="L-BFGS-B", options=options)
    return Correction(origin, landmarks, basis @ found.x)
