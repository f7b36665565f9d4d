"""After hardening, keep a model's accuracy on clean rows and the meaning of its confidence."""

from __future__ import annotations

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from transformers import PreTrainedModel

from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.evaluation.defects import are_right
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.subject import Classifier
from sibyl_hf.models.heads import head_layers

_KEPT_SHARES = (1.0, 0.8, 0.6, 0.4)
_ACCURACY_TO_SPARE = 0.005
"""Half of what `harden` allows, since these rows both choose the blend and judge it."""
_SCALES = (0.25, 4.0)


def blend_back(model: PreTrainedModel, original: Classifier, rows: Sources) -> tuple[Classifier, float]:
    """Move the weights back towards the original's until accuracy on clean rows holds (Wortsman et al., 2022).

    Returns:
        The model, changed in place, and the share of its training that it kept.
    """
    wanted = are_right(original(rows.texts), rows).mean() - _ACCURACY_TO_SPARE
    kept = 1.0
    for share in _KEPT_SHARES:
        with torch.no_grad():
            for new, old in zip(model.parameters(), original.model.parameters(), strict=True):
                new.lerp_(old.to(new), 1 - share / kept)
        kept = share
        blended = Classifier(model, original.tokenizer)
        if are_right(blended(rows.texts), rows).mean() >= wanted:
            break
    return blended, kept


def keep_confidence(model: PreTrainedModel, probabilities: Numbers, wanted_mean: float) -> None:
    """Scale the logits so that the mean confidence on some rows is the one wanted. No prediction changes."""
    logits = np.log(probabilities.clip(min=np.finfo(np.float32).tiny))

    def miss(scale: float) -> float:
        return abs(float(softmax(scale * logits, axis=1).max(axis=1).mean()) - wanted_mean)

    layers = head_layers(model)
    if not layers or layers[-1].out_features != probabilities.shape[1]:
        return
    scale = minimize_scalar(miss, bounds=_SCALES, method="bounded").x
    with torch.no_grad():
        for parameter in layers[-1].parameters():
            parameter.mul_(scale)
