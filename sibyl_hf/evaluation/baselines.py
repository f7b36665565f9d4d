"""Two other ways to learn from few labels, which `compare` runs beside the recipes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from tempfile import TemporaryDirectory
from typing import TypeAlias

import numpy as np
from datasets import Dataset
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from sibyl_hf.data.columns import Text
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.extras import require
from sibyl_hf.models.inference import Scores, embeddings, load, unit_rows
from sibyl_hf.models.inputs import joined
from sibyl_hf.training.examples import Examples

Predictor: TypeAlias = Callable[[Sequence[Text]], Scores]
"""Gives each text a probability for each class."""

_INVERSE_PENALTY = 100
"""scikit-learn's default of 1 is far too strict for vectors of unit length."""


def frozen_embedder(model: str, max_length: int) -> Callable[[Sequence[Text]], Scores]:
    encoder, tokenizer = load(model, "AutoModel")
    embed = partial(embeddings, encoder, tokenizer, max_length=max_length)
    return lambda texts: unit_rows(embed(texts))


def train_frozen(rows: Examples, embed: Callable[[Sequence[Text]], Scores]) -> Predictor:
    """scikit-learn's logistic regression on an encoder's normalised, mean-pooled embeddings."""
    head = LogisticRegression(C=_INVERSE_PENALTY, max_iter=1000)
    if rows.classes.multi_label:
        # Without balancing, a class that one row in thirty has is hardly ever predicted.
        head = OneVsRestClassifier(head.set_params(class_weight="balanced"))
    head.fit(embed([rows.text(row) for row in range(len(rows))]), _targets(rows))
    return lambda texts: _for_all_classes(head.predict_proba(embed(texts)), rows)


def train_setfit(rows: Examples, model: str, seed: int, max_steps: int = -1) -> Predictor:
    """The `setfit` package, at its defaults unless `max_steps` cuts it short."""
    setfit = require("setfit", "setfit")
    strategy = "one-vs-rest" if rows.classes.multi_label else None
    classifier = setfit.SetFitModel.from_pretrained(model, multi_target_strategy=strategy)
    texts = [joined(rows.text(row)) for row in range(len(rows))]
    dataset = Dataset.from_dict({"text": texts, "label": _targets(rows).tolist()})
    with TemporaryDirectory() as folder:
        quiet = {"save_strategy": "no", "show_progress_bar": False, "report_to": "none"}
        arguments = setfit.TrainingArguments(folder, seed=seed, max_steps=max_steps, **quiet)
        setfit.Trainer(classifier, arguments, dataset).train()
    return lambda texts: _for_all_classes(classifier.predict_proba(list(map(joined, texts)), as_numpy=True), rows)


def _targets(rows: Examples) -> np.ndarray:
    """Neither method takes soft labels or unknown values, so they get the top class, or 0 for unknown."""
    if rows.classes.multi_label:
        return (rows.schema.labels.matrix() >= APPLIES_FROM).astype(int)
    return rows.row_classes


def _for_all_classes(probabilities: Scores, rows: Examples) -> Scores:
    """scikit-learn gives no column to a class that has no rows."""
    if rows.classes.multi_label:
        return probabilities[:, -rows.classes.count :]
    full = np.zeros((len(probabilities), rows.classes.count))
    full[:, np.unique(rows.row_classes)] = probabilities
    return full
