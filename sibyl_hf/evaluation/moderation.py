"""Moderators' decisions, read as two classes: toxic, and everything else."""

from __future__ import annotations

import numpy as np

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.toxicity.scorers import toxic_index

TOXIC = 1
"""The toxic class's index among the two."""
VERDICTS = Classes(2, ("non-toxic", "toxic"))


def as_decisions(labels: Numbers, classes: Classes, toxic_label: str | None) -> tuple[Numbers, Classes]:
    """Labels over any classes as labels over two, under the data's own names where it has just two.

    Args:
        labels: Rows by classes.
        classes: The data's classes.
        toxic_label: The class that means toxic. By default, the one whose name says so, or 1 among 0 and 1.
    """
    index = _toxic_class(classes, toxic_label)
    if index is None:
        is_toxic = np.zeros(len(labels), dtype=bool)
        names = (classes.name(0), toxic_label or VERDICTS.name(TOXIC))
    else:
        is_toxic = labels[:, index] >= APPLIES_FROM
        has_one_other = classes.count == 2 and not classes.multi_label
        names = (classes.name(1 - index) if has_one_other else f"not {classes.name(index)}", classes.name(index))
    return np.eye(2)[is_toxic.astype(int)], Classes(2, names)


def _toxic_class(classes: Classes, toxic_label: str | None) -> int | None:
    """None where every decision is of one other kind."""
    names = [classes.name(index) for index in range(classes.count)]
    if toxic_label is not None:
        index = classes.find(toxic_label)
        if index is None and classes.names is None and classes.count <= 2:
            index = Classes.given(["false", "true"]).find(toxic_label)  # A column of booleans has no names.
        if index is None and classes.count > 1:
            raise InputError(Option("toxic_label"), f" is {toxic_label!r}, but the data's classes are {classes}.")
        return index
    spelled = [name.casefold() for name in names]
    for harmless, toxic in (("0", "1"), ("false", "true")):
        if set(spelled) <= {harmless, toxic}:
            return spelled.index(toxic) if toxic in spelled else None
    if classes.count == 1:
        raise InputError(f"Every label is {names[0]!r}. Name the one that means toxic in ", Option("toxic_label"), ".")
    return toxic_index(names, None)
