"""`evaluate`: how good is a classifier, and where does it fail?"""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from typing import TypedDict, Unpack

import numpy as np
from sklearn.metrics import f1_score

from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.data.labels import UNKNOWN
from sibyl_hf.evaluation.class_scores import (
    ClassScores,
    Flags,
    Numbers,
    automation,
    calibration,
    class_scores,
    confusions,
    macro_f1,
    safe_cut,
)
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.report import Kind, Report, check_report_folder
from sibyl_hf.evaluation.sources import Data, DataOptions, Sources, source_rows
from sibyl_hf.evaluation.statistics import wilson
from sibyl_hf.evaluation.subject import ModelLike, Subject, as_subject
from sibyl_hf.evaluation.thresholds import threshold_table
from sibyl_hf.evaluation.trained_rows import were_trained_on
from sibyl_hf.models.inputs import joined

MISTAKES_KEPT = 1000
_CHARACTERS_KEPT = 2000
_OVERLAP_WORTH_A_NOTE = 0.005
"""Any large test set repeats a few short training texts by chance."""


class Mistake(TypedDict):
    """`row` counts the rows of data from 1."""

    row: int
    text: str
    label: str
    prediction: str
    confidence: float


def evaluate(
    model: ModelLike,
    dataset: Data,
    out: str | PathLike[str] | None = None,
    threshold: float | None = None,
    positive: str | None = None,
    overwrite: bool = False,
    **data_options: Unpack[DataOptions],
) -> Report:
    """Score a classifier on labelled rows.

    Args:
        model: A name or folder, a pipeline, a `(model, tokenizer)` pair, or a function from texts to probabilities.
        dataset: Labelled rows. Of a `DatasetDict`, the test split.
        out: A folder for `report.json` and `report.html`.
        threshold: The probability from which a class applies, for two classes or a multi-label model.
        positive: Of two classes, the one that thresholds are about. By default, the table is about the rarer one.
        overwrite: Replace files in `out` that we did not write, or that were edited since.
        data_options: `text_column`, `label_column`, `classes` (the data's class names in the model's order),
            and `toxic_label` (the data's label for toxic rows, for a toxicity model).

    Examples:
        >>> from datasets import Dataset
        >>> rows = Dataset.from_dict({"text": ["Fine.", "Awful.", "Dire."], "label": [1, 0, 0]})
        >>> report = evaluate(lambda texts: [[1, 0] if "Awful" in text else [0, 1] for text in texts], rows)
        >>> report["classes"]["0"]["recall"]
        0.5
    """
    check_report_folder(out, overwrite)
    subject = as_subject(model, toxic_label=data_options.get("toxic_label"))
    sources = source_rows(subject, dataset, **data_options)
    rule = subject.rule(sources.classes, threshold, positive)
    probabilities = subject.score_with_progress(sources.texts)
    notes = _notes_on_training_rows(subject, sources, probabilities, rule)
    unreadable = sum(not subject.can_read(text) for text in sources.texts)
    if unreadable:
        notes.append(f"Rows in a language that the model cannot read, whose English alone is scored: {unreadable:,}.")
    at_threshold = "" if rule.threshold is None else f", at a threshold of {rule.threshold:g}"
    covers = f"Scored on {len(sources):,} labelled rows{at_threshold}."
    return evaluation_report(subject.name, sources, probabilities, covers, notes, rule).saved(out, overwrite)


def _notes_on_training_rows(subject: Subject, sources: Sources, probabilities: Numbers, rule: Rule) -> list[str]:
    seen = were_trained_on(subject, sources.texts)
    if seen.mean() < _OVERLAP_WORTH_A_NOTE:
        return []
    if seen.all():
        return ["The model was trained on all of these rows, so these scores say nothing about new text."]
    true, predicted = decided(sources, probabilities, rule)
    on_the_others = (true == predicted).all(axis=1)[~seen].mean()
    return [
        f"The model was trained on {seen.sum():,} of these rows, which flatters it. "
        f"On the other {(~seen).sum():,}, its accuracy is {on_the_others:.1%}."
    ]


def decided(sources: Sources, probabilities: Numbers, rule: Rule) -> tuple[Flags, Flags]:
    """Rows by classes: which are true, and which are predicted. An unknown label counts as neither."""
    labels = sources.labels
    predicted = rule.chosen(probabilities)
    if sources.classes.multi_label:
        return labels >= APPLIES_FROM, predicted & (labels != UNKNOWN)
    # Where a soft label's largest shares are tied, the model is right with either.
    is_right = labels[predicted] == labels.max(axis=1)
    top = np.where(is_right, predicted.argmax(axis=1), labels.argmax(axis=1))
    return top[:, None] == np.arange(labels.shape[1]), predicted


def evaluation_report(
    name: str,
    sources: Sources,
    probabilities: Numbers,
    covers: str,
    notes: Sequence[str] = (),
    rule: Rule | None = None,
) -> Report:
    """The report on probabilities that are already known, such as those of a cross-validation.

    Args:
        name: The model's name.
        sources: The labelled rows.
        probabilities: Rows by classes.
        covers: A sentence that says which rows and which model the scores describe.
        notes: What a reader must know before trusting the scores.
        rule: How to choose classes. By default, the likeliest.
    """
    classes = sources.classes
    rule = rule or Rule(classes)
    names = [classes.name(index) for index in range(classes.count)]
    true, predicted = decided(sources, probabilities, rule)
    right = (true == predicted).all(axis=1)
    confidence = rule.confidence(probabilities)
    by_class = [class_scores(true[:, index], predicted[:, index]) for index in range(classes.count)]
    cuts = automation(confidence, right)
    results = {
        "covers": " ".join([covers, *sources.notes]),
        "notes": list(notes),
        "rows": len(sources),
        "multi_label": classes.multi_label,
        "threshold": rule.threshold,
        "accuracy": float(right.mean()),
        "interval": wilson(right.sum(), len(right)),
        "macro_f1": macro_f1(by_class),
        "classes": dict(zip(names, by_class, strict=True)),
        "mean_confidence": float(confidence.mean()),
        "automation": cuts,
        "safe_cut": safe_cut(cuts),
        "wrong": int((~right).sum()),
        "mistakes": _mistakes(sources, true, predicted, probabilities, rule),
    }
    if classes.multi_label:
        results |= _multi_label_results(sources, true, predicted, probabilities, by_class)
    else:
        results["confusions"] = confusions(true.argmax(axis=1), predicted.argmax(axis=1), names)
        results["calibration"] = calibration(confidence, right)
        results["thresholds"] = None
        if classes.count == 2:
            rarer = 0 if true[:, 0].sum() < true[:, 1].sum() else 1
            index = rarer if rule.positive is None else rule.positive
            results["thresholds"] = threshold_table(true[:, index], probabilities[:, index], names[index])
    return Report.of(Kind.EVALUATION, name, results)


def _multi_label_results(
    sources: Sources, true: Flags, predicted: Flags, probabilities: Numbers, by_class: list[ClassScores]
) -> dict[str, object]:
    """The scores over all of the yes-or-no decisions. Each class's scores also gain its own best threshold."""
    known = sources.labels != UNKNOWN
    for index, scores in enumerate(by_class):
        rows = known[:, index]
        best = threshold_table(true[rows, index], probabilities[rows, index], None)["recommended"]
        scores["threshold"] = best["threshold"] if best else None
    return {
        "micro_f1": float(f1_score(true[known], predicted[known], zero_division=0.0)),
        "confusions": [],
        "calibration": calibration(probabilities[known], true[known]),
        "thresholds": threshold_table(true[known], probabilities[known], None),
    }


def _mistakes(sources: Sources, true: Flags, predicted: Flags, probabilities: Numbers, rule: Rule) -> list[Mistake]:
    """The wrong rows, surest first. A multi-label row is as sure as its surest wrong decision."""
    differs = true != predicted
    sureness = rule.confidence(probabilities)
    if sources.classes.multi_label:
        sureness = np.where(differs, np.abs(true - probabilities), 0).max(axis=1)
    wrong = np.flatnonzero(differs.any(axis=1))
    surest_first = wrong[np.argsort(-sureness[wrong], kind="stable")]
    return [
        {
            "row": int(sources.places[row]) + 1,
            "text": joined(sources.texts[row])[:_CHARACTERS_KEPT],
            "label": "; ".join(rule.names(true[row])),
            "prediction": "; ".join(rule.names(predicted[row])),
            "confidence": float(sureness[row]),
        }
        for row in surest_first[:MISTAKES_KEPT]
    ]
