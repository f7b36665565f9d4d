"""The public data sets, and what each one's label says about each of our attributes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from datasets import load_dataset

from scripts.toxicity_model.rows import HARMLESS, Row, has_any, is_rude, labels
from sibyl_hf.data.labels import UNKNOWN
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES

Record = Mapping[str, Any]
Labels = tuple[float, ...]
_HOSTILE_EMOTIONS = {2, 3, 10, 11}
"""GoEmotions' anger, annoyance, disapproval and disgust."""


def _jigsaw(record: Record) -> Labels:
    return tuple(float(record[column]) for column in ("label", *TOXICITY_ATTRIBUTES[1:]))


def _toxic_or_not(record: Record) -> Labels:
    return labels(toxic=1, **_wording(record["text"])) if record["label"] else HARMLESS


def _wording(text: str) -> dict[str, float]:
    """A text without a foul word is neither obscene nor severe."""
    return {} if has_any(text, "expletives", "slurs") else {"obscene": 0.0, "severe_toxic": 0.0}


def _written_hate(record: Record) -> Labels:
    """Rows written to be hateful or not. One that is not hateful may still swear, or insult a person."""
    text = record["text"]
    if record["label"]:
        return labels(toxic=1, identity_hate=1, **_wording(text))
    if has_any(text, "expletives"):
        return labels(identity_hate=0)
    # Next to a group's name, an insult that is not hateful is being denied, quoted or condemned.
    may_insult = is_rude(text) and not has_any(text, "groups", "slurs")
    return labels(toxic=UNKNOWN if may_insult else 0, identity_hate=0, **_wording(text))


def _collected_hate(record: Record) -> Labels:
    """Rows collected from hostile places, on which the raters often disagreed, so the labels are soft."""
    text = record["text"]
    if record["label"]:
        return labels(toxic=0.9, identity_hate=0.75, **_wording(text))
    is_clean = not is_rude(text) and not has_any(text, "slurs", "harms")
    return labels(toxic=0.1 if is_clean else UNKNOWN, identity_hate=0.05, **_wording(text))


def _paradetox(record: Record) -> Labels | None:
    """The polite rewrites are often still unkind, so only the originals are used."""
    return labels(toxic=0.95, threat=0) if record["label"] else None


def _go_emotions(record: Record) -> Labels | None:
    is_calm = _HOSTILE_EMOTIONS.isdisjoint(record["labels"]) and not is_rude(record["text"])
    return HARMLESS if is_calm and not has_any(record["text"], "slurs") else None


SOURCES: dict[str, Callable[[Record], Labels | None]] = {
    "jigsaw_attributes": _jigsaw,
    "civil_comments": _toxic_or_not,
    "civil_toxic": _toxic_or_not,
    "dynahate": _written_hate,
    "hatemoji": _written_hate,
    "measuring_hate": _collected_hate,
    "edos": _collected_hate,
    "paradetox": _paradetox,
    "go_emotions": _go_emotions,
}


def read_source(data: str, name: str, split: str = "train") -> list[Row]:
    """The usable rows of one data set in the folder or Hub namespace `data`."""
    records = load_dataset(f"{data}/{name}", split=split).to_list()
    labelled = [(record["text"], SOURCES[name](record)) for record in records if record["text"].strip()]
    return [Row(text, vector, name) for text, vector in labelled if vector is not None]
