"""Train a copy of a classifier further, keeping its head, its classes and the meaning of its confidence."""

from __future__ import annotations

from copy import deepcopy
from math import ceil
from tempfile import gettempdir

import numpy as np
import torch
from datasets import Dataset
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from torch import nn
from transformers import PreTrainedModel

from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.evaluation.defects import are_right
from sibyl_hf.evaluation.hardening_rows import Lessons
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.step_bar import StepBar
from sibyl_hf.evaluation.subject import Classifier
from sibyl_hf.models.heads import head_layers
from sibyl_hf.models.inputs import TEXT_COLUMNS_KEY, token_limit
from sibyl_hf.training.quick import quick_arguments, usual_learning_rate
from sibyl_hf.training.readout import MEAN_LAYER_KEY, encoder_layers
from sibyl_hf.training.trainer import SibylTrainer

_BATCH = 16
_MOST_TOKENS = 256
_WARM_UP = 0.08
_SMOOTHING = 0.04
"""Some edits leave a text that nobody could label, and the model should not be pushed to be sure of those."""
_KEPT_SHARES = (1.0, 0.8, 0.6, 0.4)
_ACCURACY_TO_SPARE = 0.005
"""Half of what `harden` allows, since these rows both choose the blend and judge it."""
_SCALES = (0.25, 4.0)


def train_on_lessons(original: Classifier, lessons: Lessons, learning_rate: float | None, seed: int) -> SibylTrainer:
    """One pass over the lessons, on a copy of the model."""
    model = deepcopy(original.model).float()
    for part in _fixed_parts(model):
        part.requires_grad_(False)
    for module in model.modules():
        if isinstance(module, nn.Dropout):
            module.p = 0.0  # The edits are noise enough, and on a CPU dropout is slow.
    parts = [text if isinstance(text, tuple) else (text,) for text in lessons.texts]
    names = original.text_columns or ()
    if len(names) != len(parts[0]):
        names = tuple(f"text {number + 1}" for number in range(len(parts[0])))
    texts = dict(zip(names, zip(*parts, strict=True), strict=True))
    arguments = quick_arguments(
        gettempdir(),  # `Trainer` wants a folder, and writes nothing there.
        ceil(len(parts) / _BATCH),
        _BATCH,
        learning_rate or usual_learning_rate(model),
        seed,
        warmup_steps=_WARM_UP,
        label_smoothing_factor=_SMOOTHING,
        train_sampling_strategy="group_by_length",
    )
    trainer = SibylTrainer(
        model,
        arguments,
        train_dataset=Dataset.from_dict(texts | {"label": lessons.labels}),
        processing_class=original.tokenizer,
        transform=False,
        classes=original.classes.names,
        text_column=list(texts),
        max_length=min(token_limit(model, original.tokenizer), _MOST_TOKENS),
    )
    StepBar.replace_output_of(trainer)
    trainer.train()
    setattr(model.config, TEXT_COLUMNS_KEY, original.text_columns)
    return trainer


def _fixed_parts(model: PreTrainedModel) -> list[nn.Module]:
    """The head and, in a model of ours, the layer that averages the tokens."""
    parts: list[nn.Module] = list(head_layers(model))
    layers = encoder_layers(model) if getattr(model.config, MEAN_LAYER_KEY, False) else None
    return [*parts, layers[-1]] if layers else parts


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
