"""A classifier's scores: by class, what it confuses, how well it knows itself, and how much can be automated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NotRequired, TypedDict

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import precision_recall_fscore_support

from sibyl_hf.evaluation.statistics import Interval, wilson

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]

CONFIDENCE_CUTS = (0.0, 0.3, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
TARGET_ACCURACY = 0.95
"""About what a second person agrees with, on labels such as a ticket's queue."""
_FEWEST_ROWS_TO_AUTOMATE = 10
_BAND_EDGES = (0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1.0)


class ClassScores(TypedDict):
    """As in scikit-learn, a precision or a recall with nothing to divide by is 0."""

    precision: float
    recall: float
    f1: float
    rows: int
    predicted: int
    precision_interval: Interval
    recall_interval: Interval
    threshold: NotRequired[float | None]


class Confusion(TypedDict):
    label: str
    prediction: str
    rows: int


class Band(TypedDict):
    """The rows whose confidence is from `low` to `high`."""

    low: float
    high: float
    rows: int
    confidence: float
    accuracy: float
    interval: Interval


class Cut(TypedDict):
    """The rows whose confidence is at least `confidence`."""

    confidence: float
    rows: int
    share: float
    accuracy: float
    interval: Interval


def class_scores(true: Flags, predicted: Flags) -> ClassScores:
    """The scores of one class, from whether each row has it and whether the model says so."""
    hits = int((true & predicted).sum())
    rows = int(true.sum())
    flagged = int(predicted.sum())
    precision = recall = f1 = 0.0
    if hits:
        # Rows that neither have the class nor were given it do not count, and are most of them.
        involved = true | predicted
        precision, recall, f1, _ = precision_recall_fscore_support(
            true[involved], predicted[involved], average="binary"
        )
    return {
        "precision": float(precision),
        "recall": float(recall),
        "f1": float(f1),
        "rows": rows,
        "predicted": flagged,
        "precision_interval": wilson(hits, flagged),
        "recall_interval": wilson(hits, rows),
    }


def macro_f1(by_class: Sequence[ClassScores]) -> float:
    """The mean F1 of the classes that a row has or was given."""
    present = [scores["f1"] for scores in by_class if scores["rows"] or scores["predicted"]]
    return float(np.mean(present)) if present else 0.0


def confusions(true: NDArray[np.integer], predicted: NDArray[np.integer], names: Sequence[str]) -> list[Confusion]:
    """Each kind of mistake, the most frequent first."""
    wrong = true != predicted
    pairs = Counter(sorted(zip(true[wrong].tolist(), predicted[wrong].tolist(), strict=True)))
    return [{"label": names[label], "prediction": names[taken], "rows": n} for (label, taken), n in pairs.most_common()]


def calibration(confidence: Numbers, right: Flags) -> list[Band]:
    """How often the model is right, in each band of confidence that has rows."""
    band_of_row = np.digitize(confidence, _BAND_EDGES[1:-1])
    bands: list[Band] = []
    for band in np.unique(band_of_row):
        inside = band_of_row == band
        bands.append(
            {
                "low": _BAND_EDGES[band],
                "high": _BAND_EDGES[band + 1],
                "rows": int(inside.sum()),
                "confidence": float(confidence[inside].mean()),
                "accuracy": float(right[inside].mean()),
                "interval": wilson(right[inside].sum(), inside.sum()),
            }
        )
    return bands


def automation(confidence: Numbers, right: Flags) -> list[Cut]:
    """What comes of trusting the model from each confidence up. A cut that changes nothing is left out."""
    cuts: list[Cut] = []
    for least in CONFIDENCE_CUTS:
        trusted = right[confidence >= least]
        is_like_the_last = bool(cuts) and cuts[-1]["rows"] == len(trusted)
        if len(trusted) and not is_like_the_last:
            cuts.append(
                {
                    "confidence": least,
                    "rows": len(trusted),
                    "share": len(trusted) / len(right),
                    "accuracy": float(trusted.mean()),
                    "interval": wilson(trusted.sum(), len(trusted)),
                }
            )
    return cuts


def safe_cut(cuts: Sequence[Cut]) -> Cut | None:
    """The lowest cut that reaches the target accuracy, on enough rows to mean something."""
    enough = [cut for cut in cuts if cut["rows"] >= _FEWEST_ROWS_TO_AUTOMATE]
    return next((cut for cut in enough if cut["accuracy"] >= TARGET_ACCURACY), None)
