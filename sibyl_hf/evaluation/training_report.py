"""The report that ends a training run. It never scores a row with a model that was trained on it."""

from __future__ import annotations

import numpy as np

from sibyl_hf.evaluation.report import Report
from sibyl_hf.evaluation.scoring import evaluation_report
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.statistics import Interval, wilson
from sibyl_hf.evaluation.subject import Classifier
from sibyl_hf.evaluation.trained_rows import checksums
from sibyl_hf.training.trainer import SibylTrainer

MAX_SCORED = 20_000
_MISTAKES_LEFT_BY_EACH_GAIN = 0.88
"""The saved model has the rows that a fold lacks, and may have fine-tuning and unlabelled rows too. The interval allows
each of the three to take away an eighth of the mistakes. docs/results-testing.md shows how often that is enough."""


def unseen(held_out: Sources, trained: Sources) -> Sources:
    """The held-out rows whose text is not a training row's too."""
    return held_out.select(np.flatnonzero(~np.isin(checksums(held_out.texts), checksums(trained.texts))))


def set_aside(rows: Sources, one_in: int, seed: int) -> tuple[Sources, Sources]:
    """The rows to keep, and one in so many of each class to score on. A class with fewer keeps them all."""
    top_classes = rows.labels.argmax(axis=1)
    generator = np.random.default_rng(seed)
    is_aside = np.zeros(len(rows), dtype=bool)
    for index in np.unique(top_classes):
        members = generator.permutation(np.flatnonzero(top_classes == index))
        is_aside[members[one_in - 1 :: one_in]] = True
    # Copies of a text all go where the first of them goes, or the model would have seen it.
    _, first_copies, copy_groups = np.unique(checksums(rows.texts), return_index=True, return_inverse=True)
    is_aside = is_aside[first_copies[copy_groups]]
    return rows.select(np.flatnonzero(~is_aside)), rows.select(np.flatnonzero(is_aside))


def held_out_report(trainer: SibylTrainer, name: str, rows: Sources, which: str) -> Report:
    """The trained model's scores on rows that it was not trained on.

    Args:
        trainer: The trainer, after training.
        name: The model's name.
        rows: The rows, of which a large number is sampled.
        which: The end of a sentence that begins "Scored on 100 rows".
    """
    if len(rows) > MAX_SCORED:
        rows = rows.sample(MAX_SCORED, seed=0)
    probabilities = Classifier(trainer.model, trainer.processing_class).score_with_progress(rows.texts)
    return evaluation_report(name, rows, probabilities, f"Scored on {len(rows):,} rows {which}.")


def estimate_interval(right: int, rows: int, fine_tuned: bool = False, has_unlabelled: bool = False) -> Interval:
    """Where the saved model's accuracy should lie, given a cross-validation that leaves some of its gains out."""
    low, high = wilson(right, rows)
    gains = 1 + fine_tuned + has_unlabelled
    # A model that is mostly wrong has little to build on, and gains no more than a mostly right one.
    room = min(high, 1 - high)
    return low, high + room * (1 - _MISTAKES_LEFT_BY_EACH_GAIN**gains)


def cross_validated_report(trainer: SibylTrainer, name: str) -> Report | None:
    """An estimate from the training rows alone. None where the trainer solved no head, and so has no folds.

    Examples:
        >>> trainer = train_classifier(tickets)  # doctest: +SKIP
        >>> cross_validated_report(trainer, "router")["classes"]["billing"]["recall"]  # doctest: +SKIP
        0.9
    """
    folds = trainer.out_of_fold
    if folds is None:
        return None
    labelled = Sources.of(trainer.schema)
    rows = labelled.select(np.searchsorted(labelled.places, folds.rows))
    covers = f"Cross-validated on {len(rows):,} training rows, before any fine-tuning."
    covers += " The saved model usually does a little better, so the accuracy's interval reaches further up."
    report = evaluation_report(name, rows, folds.probabilities.astype(np.float64), covers)
    fine_tuned = trainer.state.global_step > 0
    has_unlabelled = trainer.batches is not None and trainer.batches.unlabelled is not None
    report["interval"] = estimate_interval(len(rows) - report["wrong"], len(rows), fine_tuned, has_unlabelled)
    report["cross_validated"] = True
    return report
