"""What each threshold on a probability catches and costs, and which one to use."""

from __future__ import annotations

from typing import TypedDict

from sklearn.metrics import roc_auc_score

from sibyl_hf.evaluation.class_scores import Flags, Numbers
from sibyl_hf.evaluation.statistics import wilson

DEFAULT_THRESHOLD = 0.5
THRESHOLDS = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)
"""Only round values are tried, since a finer choice would fit the noise in a few hundred rows."""
_LEAST_RECALL = 0.5
_LEAST_PRECISION = 0.5
_LEAST_LEAD = 0.3
"""By how much the recall must exceed the rate of false alarms. A coin's lead is 0."""


class Threshold(TypedDict):
    """What comes of flagging the rows whose probability is at least `threshold`."""

    threshold: float
    caught: int
    missed: int
    false_alarms: int
    precision: float
    recall: float
    false_alarm_rate: float
    f1: float


class ThresholdTable(TypedDict):
    """`recommended` is None where no threshold works. `positive` is None for all the classes of multi-label rows."""

    positive: str | None
    positives: int
    negatives: int
    auc: float | None
    table: list[Threshold]
    recommended: Threshold | None


def threshold_table(true: Flags, probability: Numbers, positive: str | None) -> ThresholdTable:
    """Every threshold's result for one class, and the one with the best F1 among those that work.

    Examples:
        >>> true = np.array([False] * 20 + [True] * 20)
        >>> threshold_table(true, np.where(true, 0.35, 0.1), "spam")["recommended"]["threshold"]
        0.3
    """
    positives = int(true.sum())
    negatives = len(true) - positives
    table = [_at(threshold, true, probability) for threshold in THRESHOLDS]
    best_first = sorted(table, key=lambda row: (-row["f1"], abs(row["threshold"] - DEFAULT_THRESHOLD)))
    return {
        "positive": positive,
        "positives": positives,
        "negatives": negatives,
        "auc": float(roc_auc_score(true, probability)) if positives and negatives else None,
        "table": table,
        "recommended": next((row for row in best_first if _works(row, positives, negatives)), None),
    }


def _at(threshold: float, true: Flags, probability: Numbers) -> Threshold:
    flagged = probability >= threshold
    caught = int((flagged & true).sum())
    missed = int(true.sum()) - caught
    false_alarms = int(flagged.sum()) - caught
    return {
        "threshold": threshold,
        "caught": caught,
        "missed": missed,
        "false_alarms": false_alarms,
        "precision": caught / max(caught + false_alarms, 1),
        "recall": caught / max(caught + missed, 1),
        "false_alarm_rate": false_alarms / max(int((~true).sum()), 1),
        "f1": 2 * caught / max(2 * caught + missed + false_alarms, 1),
    }


def _works(row: Threshold, positives: int, negatives: int) -> bool:
    """It finds most of the class, most of its flags are right, and luck would not explain that."""
    if row["recall"] < _LEAST_RECALL or row["precision"] < _LEAST_PRECISION:
        return False
    if row["recall"] - row["false_alarm_rate"] < _LEAST_LEAD:
        return False
    lowest_recall, _ = wilson(row["caught"], positives)
    _, highest_false_alarm_rate = wilson(row["false_alarms"], negatives)
    return lowest_recall > highest_false_alarm_rate
