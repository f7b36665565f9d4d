"""Perspective's attributes, and which of a model's labels gives each."""

from __future__ import annotations

import re

from sibyl_hf.toxicity.results import Result

TOXICITY = "TOXICITY"
_LABELS = {
    "SEVERE_TOXICITY": ("severe_toxic", "severe_toxicity"),
    "IDENTITY_ATTACK": ("identity_hate", "identity_attack"),
    "INSULT": ("insult",),
    "PROFANITY": ("obscene", "profanity"),
    "THREAT": ("threat",),
}
"""The names that models give each of the other attributes."""
_VARIANT = re.compile(r"(_EXPERIMENTAL)?(@[0-9]{1,9})?\Z")


def plain_name(attribute: str) -> str:
    """`TOXICITY` for `TOXICITY@6` and `TOXICITY_EXPERIMENTAL`, which were other models of the same thing."""
    return _VARIANT.sub("", attribute)


def attribute_scores(result: Result) -> dict[str, float]:
    """A result's scores under Perspective's names. An attribute that the model lacks is absent."""
    by_label = {label.lower(): score for label, score in result["attributes"].items()}
    scores = {TOXICITY: result["toxicity"]}
    for attribute, labels in _LABELS.items():
        for label in by_label.keys() & labels:
            scores[attribute] = by_label[label]
    return scores
