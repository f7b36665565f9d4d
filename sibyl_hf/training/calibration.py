"""Turn a head's scores into probabilities that match its accuracy, and give rare classes their due.

The constants were fitted on rows held out of the train splits of the benchmark's datasets.
"""

from __future__ import annotations

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.special import log_softmax, softmax

from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.training.solver import Matrix

_SCALES = (0.05, 100.0)
_DOUBT = 0.7
"""How far the logarithm of the best scale strays from that of `usual_scale`. It steadies a fit on 20 rows."""

_ERRORS_MENDED = 0.35
"""The share of the solved head's errors that a full fine-tuning mends."""
_FULL_GROWTH = 0.15
"""The growth in the training rows' margin at which fine-tuning counts as full."""
_FULL_SKILL = 0.4
"""The `skill` below which fine-tuning has ever less to build on."""

_USUAL_THRESHOLD = 0.3
"""For a class of multi-label data that has a name but no rows."""

_AMPLE_ROWS = 100
"""A class of this many rows is never rare."""
_RARE_RATIO = 20
"""A class is fully rare where the usual class has this many times its rows."""
_LEAD_GIVEN_BACK = 0.25
_GROWTH_GIVEN_BACK = 0.85


def usual_scale(classes: int) -> float:
    """What cosines are usually best multiplied by."""
    return float(4 + 4 * np.log(classes))


def fitted_scale(scores: Matrix, labels: Matrix, multi_label: bool = False) -> float:
    """The factor under which held-out scores predict their labels best."""
    usual = np.log(usual_scale(scores.shape[1]))

    def loss(log_scale: float) -> float:
        logits = np.exp(log_scale) * scores
        if multi_label:
            losses = (np.logaddexp(0, logits) - labels * logits)[labels >= 0]
        else:
            losses = -labels * log_softmax(logits, axis=1)
        return float(losses.sum() + ((log_scale - usual) / _DOUBT) ** 2 / 2)

    return float(np.exp(minimize_scalar(loss, bounds=np.log(_SCALES), method="bounded").x))


def scale_after_tuning(
    out_of_fold: Matrix, scale: float, growth: float, likeness: Matrix, new_shifts: Matrix, unlabelled: Matrix
) -> float:
    """The scale for a fine-tuned encoder. It has seen every labelled row, so none can be held out to fit one.

    Fine-tuning pulls any text towards the classes that it already leans to. This pulls the out-of-fold scores in the
    same way, as far as the training rows moved, and finds the scale at which they are as sure as they should be.

    Args:
        out_of_fold: The rows' out-of-fold scores before fine-tuning.
        scale: The scale that suits them.
        growth: How much the training rows' `margin` has grown.
        likeness: Classes by classes: the cosines between the head's directions.
        new_shifts: How much more each class's score is shifted than it was before fine-tuning.
        unlabelled: The fine-tuned scores of any unlabelled rows. They show the pull itself, but may be on another
            subject, so they have only half the say.
    """
    if not len(out_of_fold) or growth <= 0 or margin(likeness) <= 0:
        return scale
    leanings = softmax(2 * scale * out_of_fold, axis=1)
    pulled = out_of_fold + growth * leanings @ likeness / margin(likeness) + new_shifts
    before = _confidence(scale * out_of_fold)
    footing = min(skill(before, len(likeness)) / _FULL_SKILL, 1)
    mended = _ERRORS_MENDED * footing * min(growth / _FULL_GROWTH, 1)
    accuracy = before + mended * (1 - before)

    def excess(candidate: float) -> float:
        confidences = [_confidence(candidate * scores) for scores in (pulled, unlabelled) if len(scores)]
        return float(np.mean(confidences)) - accuracy

    if excess(_SCALES[0]) * excess(_SCALES[1]) >= 0:
        return scale
    return float(brentq(excess, *_SCALES))


def skill(accuracy: float, classes: int) -> float:
    """From 0 for an accuracy no better than chance, to 1 for a perfect one."""
    chance = 1 / classes
    return max(accuracy - chance, 0.0) / (1 - chance)


def _confidence(logits: Matrix) -> float:
    return float(softmax(logits, axis=1).max(axis=1).mean())


def margin(scores: Matrix) -> float:
    """How far a row's best score stands above its mean score, on average."""
    return float((scores.max(axis=1) - scores.mean(axis=1)).mean())


def rarity(counts: Matrix) -> Matrix:
    """For each class, from 0 where it has as many rows as most, to 1 where it has far fewer."""
    usual = min(np.square(counts).sum() / max(counts.sum(), 1), _AMPLE_ROWS)
    shortfall = np.log(max(usual, 1) / counts.clip(min=1)) / np.log(_RARE_RATIO)
    return np.square(shortfall.clip(0, 1))


def rare_class_shifts(counts: Matrix, before: Matrix, after: Matrix, labels: Matrix) -> Matrix:
    """What to add to each class's score, given the training rows' scores before and after fine-tuning.

    A class of few rows scores its unseen members low, since its direction is only roughly known. Fine-tuning then
    draws unseen texts towards the large classes, and hardly towards it. Most of that lead is given back.
    """
    first_lead = _lead(before, labels).clip(min=0)
    growth = (_lead(after, labels) - first_lead).clip(min=0)
    return rarity(counts) * (_LEAD_GIVEN_BACK * first_lead + _GROWTH_GIVEN_BACK * growth)


def _lead(scores: Matrix, labels: Matrix) -> Matrix:
    """For each class, how far the rows' own classes are ahead of it, on average."""
    own = (scores * labels).sum(axis=1, keepdims=True)
    return (own - scores).mean(axis=0)


def thresholds(scores: Matrix, labels: Matrix) -> Matrix:
    """For each class of multi-label data, the score that as many rows pass as have the class."""
    found = np.full(scores.shape[1], _USUAL_THRESHOLD)
    for index, (column, values) in enumerate(zip(scores.T, labels.T, strict=True)):
        known = values >= 0
        if (values >= APPLIES_FROM).any():
            found[index] = np.quantile(column[known], 1 - (values[known] >= APPLIES_FROM).mean())
    return found
