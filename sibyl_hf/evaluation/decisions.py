"""Turn probabilities into classes, with a confidence. `evaluate` and `predict` both decide this way."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation.class_scores import Flags, Numbers
from sibyl_hf.evaluation.thresholds import DEFAULT_THRESHOLD
from sibyl_hf.transforms.base import check_share


@dataclass(frozen=True)
class Rule:
    """How to choose a row's classes.

    Attributes:
        classes: The model's classes.
        threshold: The probability from which a class applies. None picks the likeliest, or 0.5 for multi-label rows.
        positive: Of two classes, the index of the one that the threshold is about.
    """

    classes: Classes
    threshold: float | None = None
    positive: int | None = None

    @classmethod
    def given(cls, classes: Classes, threshold: float | None, positive: str | None) -> Rule:
        """Check the user's `threshold=` and `positive=`."""
        has_two_classes = classes.count == 2 and not classes.multi_label
        index = None if positive is None else classes.find(positive)
        if positive is not None and (index is None or not has_two_classes):
            raise InputError(Option("positive"), f" names one of two classes, but it is {positive!r}, among {classes}.")
        if threshold is not None:
            check_share("threshold", threshold)
            if not has_two_classes and not classes.multi_label:
                raise InputError(Option("threshold"), " needs a model with two classes, or a multi-label one.")
            if has_two_classes and index is None:
                raise InputError("Name the class that the threshold is about in ", Option("positive"), f": {classes}.")
        return cls(classes, threshold, index)

    def chosen(self, probabilities: Numbers) -> Flags:
        """Rows by classes: whether each is predicted."""
        if self.classes.multi_label:
            return probabilities >= self._cut
        top = probabilities.argmax(axis=1)
        if self.threshold is not None and self.positive is not None:
            top = np.where(probabilities[:, self.positive] >= self.threshold, self.positive, 1 - self.positive)
        return top[:, None] == np.arange(self.classes.count)

    def confidence(self, probabilities: Numbers) -> Numbers:
        """The predicted class's probability. For multi-label rows, that of the least sure yes or no."""
        chosen = self.chosen(probabilities)
        if self.classes.multi_label:
            return np.asarray(np.where(chosen, probabilities, 1 - probabilities).min(axis=1))
        return probabilities[chosen]

    def margin(self, probabilities: Numbers) -> Numbers:
        """How far each row is from getting another prediction. Near 0 is doubtful."""
        if self.classes.multi_label:
            return np.asarray(np.abs(probabilities - self._cut).min(axis=1))
        if self.threshold is not None and self.positive is not None:
            return np.asarray(np.abs(probabilities[:, self.positive] - self.threshold))
        top_two = np.partition(probabilities, -2, axis=1)[:, -2:]
        return np.asarray(top_two[:, 1] - top_two[:, 0])

    def names(self, chosen: Flags) -> list[str]:
        """The names of one row's classes."""
        return [self.classes.name(index) for index in np.flatnonzero(chosen).tolist()]

    @property
    def _cut(self) -> float:
        return DEFAULT_THRESHOLD if self.threshold is None else self.threshold
