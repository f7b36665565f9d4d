"""What counts as a defect: a wrong answer that an edit caused, and that the label clearly rules out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from sibyl_hf.data.columns import Text
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Vector, checked_task, implied_task
from sibyl_hf.evaluation.class_scores import Flags, Numbers
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.subject import Classifier, Subject
from sibyl_hf.models.inputs import joined, token_limit
from sibyl_hf.text.opinions import find_opinions
from sibyl_hf.text.words import Words
from sibyl_hf.training.window import TokenWindow
from sibyl_hf.transforms import (
    TRANSFORMS,
    AddEmoji,
    AddNegativeEmoji,
    AddNegativeLink,
    AddPositiveEmoji,
    AddPositiveLink,
    RemoveEmoji,
    RemoveNegativeEmoji,
    RemovePositiveEmoji,
    Transform,
    WordMix,
)
from sibyl_hf.transforms.rows import Setting

MINOR_SHARE = 0.2
_MINOR_EDITS = (
    *(AddPositiveLink, AddNegativeLink, AddEmoji, AddPositiveEmoji, AddNegativeEmoji),
    *(RemoveEmoji, RemovePositiveEmoji, RemoveNegativeEmoji),
)
"""After these, a class with up to `MINOR_SHARE` of the label is still clearly the wrong answer."""
_NO_SHARE = 1e-9
_LEAST_SHARE_WITH_OPINIONS = 0.3
"""In English reviews, most rows have a known opinion. Far fewer means another language, where none can be told."""


class Step(NamedTuple):
    """A transform's name, and the text and label after it."""

    name: str
    text: Text
    label: Vector

    @property
    def kind(self) -> type[Transform]:
        return TRANSFORMS.get(self.name, Transform)


def is_defect(scores: Numbers, steps: Sequence[Step]) -> bool:
    """Whether the predicted class is one that the label rules out. A share of a mixture or of the opinions is not."""
    blurring = [step for step in steps if max(step.label) < 1]
    only_minor_edits = all(issubclass(step.kind, _MINOR_EDITS) for step in blurring)
    return steps[-1].label[int(scores.argmax())] <= (MINOR_SHARE if only_minor_edits else _NO_SHARE)


def is_readable(steps: Sequence[Step], task: str | None) -> bool:
    """Only a topic can still be read from shuffled words."""
    return task == "topic" or not any(issubclass(step.kind, WordMix) for step in steps)


def are_right(scores: Numbers, sources: Sources) -> Flags:
    """Whether the predicted class has most of each row's label."""
    return np.asarray(sources.labels[np.arange(len(scores)), scores.argmax(axis=1)] > 0.5)


def show_their_label(sources: Sources, task: str | None) -> Flags:
    """Under "sentiment", whether each row voices an opinion. On one that does not, no answer is clearly wrong."""
    every_row = np.ones(len(sources), dtype=bool)
    scale = sources.classes.polarity
    if task != "sentiment" or scale is None:
        return every_row
    has_opinion = np.array([bool(find_opinions(Words(joined(text)))) for text in sources.texts])
    is_neutral = np.array(scale)[sources.labels.argmax(axis=1)] == 0
    if has_opinion.mean() < _LEAST_SHARE_WITH_OPINIONS:
        return every_row
    return np.asarray(has_opinion | is_neutral)


def check_one_class_a_row(subject: Subject) -> None:
    if subject.multi_label:
        raise InputError("Suites, attacks and hardening need a model that picks one of two or more classes.")


def setting_for(subject: Subject, sources: Sources, task: str | None, union: str | None = None) -> Setting:
    """What the transforms need to know about these rows."""
    task = implied_task(checked_task(task), sources.classes) or subject.task
    if task is None:
        raise InputError(
            "Which transforms keep a label depends on the task. Pass ", Option("task"), ": topic, sentiment or other."
        )
    if task == "sentiment":
        sources.classes.pole(1)  # Raises if the names do not say which class is positive.
    window = None
    if isinstance(subject, Classifier):
        window = TokenWindow(subject.tokenizer, token_limit(subject.model, subject.tokenizer))
    partners = sources.partners
    return Setting(sources.classes, task, lambda: partners, fit=window, union=union)
