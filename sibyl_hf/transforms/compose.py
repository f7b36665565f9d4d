"""Transforms made of other transforms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from sibyl_hf.data.draws import Draws, fold
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import Classes, agreed_classes
from sibyl_hf.transforms.base import TRANSFORMS, Effect, Transform, check_share
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.mixtures import Mixture
from sibyl_hf.transforms.rows import Rows, Setting

if TYPE_CHECKING:
    from datasets import Dataset

KINDS = {"inv": ("INV", "INV"), "sib": ("SIB", "SIB"), "invsib": ("INV", "SIB")}


class _Composite(Transform, register=False):
    union: str | int | None = None

    def inner(self, setting: Setting) -> Setting:
        """The setting that the steps see."""
        return replace(
            setting,
            task=self.task or setting.task,
            protect=[*setting.protect, *self._protected],
            union=setting.union if self.union is None else self.union,
        )


class Compose(_Composite, register=False):
    """Applies transforms in order, each with its own draws.

    The task, the classes and the column names may be given here or on any step. `protect` and `union`
    given here cover every step, and on a step only that one.

    Examples:
        >>> from sibyl_hf import ExpandContractions, TextMix
        >>> Compose([ExpandContractions(), TextMix(pool=["So is the bus."])])("It's late.")
        'It is late. So is the bus.'
    """

    transforms: Sequence[Transform] = field(kw_only=False)

    def __post_init__(self) -> None:
        self.transforms = list(self.transforms)
        for step in self.transforms:
            if not isinstance(step, Transform):
                raise ValueError(f"Compose takes transform objects, such as SentMix(), not {step!r}.")
        everyone = [self, *self.transforms]
        for name in ("task", "text_column", "label_column", "multi_label"):
            values = {getattr(step, name) for step in everyone} - {getattr(Transform, name)}
            if len(values) > 1:
                raise ValueError(f"The steps of a Compose disagree on {name}=: {sorted(values, key=str)}.")
            setattr(self, name, values.pop() if values else getattr(Transform, name))
        classes = agreed_classes(*(Classes.given(step.classes) for step in everyone if step.classes))
        self.classes = classes.spec if classes else None
        super().__post_init__()

    @property
    def mixes(self) -> bool:
        return any(step.mixes for step in self.transforms)

    def pools(self) -> list[Dataset | Sequence[str]]:
        return [pool for step in self.transforms for pool in step.pools()]

    def may_move_label(self) -> bool:
        return any(step.may_move_label() for step in self.transforms)

    def moves_label(self, task: str | None) -> bool:
        # Every step is asked, since one that cannot run raises.
        answers = [step.moves_label(self.task or task) for step in self.transforms]
        return any(answers)

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        setting = self.inner(setting)
        for position, step in enumerate(self.transforms):
            step.apply(rows, setting, fold(key, position))


class Sample(_Composite, register=False):
    """Draws two transforms for each row: two INV, two SIB, or one of each (Sibylvariance, Table 2).

    Args:
        kind: "inv", "sib" or "invsib".
        pool: The dataset that mixtures draw partners from. By default, the split being mapped.
        rate: The share of words to edit, for the transforms that take one. By default, each has its own.
        generative: Also draw transforms that download a model.
        union: Handed to the mixtures. Under `task="other"` they need it, unless the rows are multi-label.

    Examples:
        >>> text = "The quarterly figures were published on Monday."
        >>> Sample("inv", task="topic", seed=1)(text) != text
        True
    """

    kind: str = field(kw_only=False)
    pool: Dataset | Sequence[str] | None = None
    rate: float | None = None
    generative: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rate is not None:
            check_share("rate", self.rate)
        self.kind = str(self.kind).lower()
        if self.kind not in KINDS:
            raise ValueError(f"Sample takes one of {list(KINDS)}, not {self.kind!r}.")

    @property
    def mixes(self) -> bool:
        return self.kind != "inv"

    def pools(self) -> list[Dataset | Sequence[str]]:
        return [] if self.pool is None else [self.pool]

    def may_move_label(self) -> bool:
        return self.mixes or self.task is None

    def moves_label(self, task: str | None) -> bool:
        if not (self.task or task):
            raise InputError("Which transforms keep a label depends on the task. Pass ", Option("task"), ".")
        return self.mixes

    def choices(self, variance: str, task: str | None, can_mix: bool = True) -> list[Transform]:
        """The transforms of one variance that can be drawn."""
        return [
            step
            for step in self._candidates
            if step.variance(task) == variance and (can_mix or not step.mixes)
            if task or variance == "SIB" or step.effect is not Effect.TRANSMUTES
        ]

    @cached_property
    def _candidates(self) -> list[Transform]:
        kinds = [
            kind
            for _, kind in sorted(TRANSFORMS.items())
            if kind.family not in (None, Family.BASELINES)
            if self.generative or not kind.uses_model
        ]
        return list(map(self._build, kinds))

    def _build(self, kind: type[Transform]) -> Transform:
        if issubclass(kind, Mixture):
            return kind(pool=self.pool)
        if issubclass(kind, Rated) and self.rate is not None:
            return kind(rate=self.rate)
        return kind()

    def _stages(self, setting: Setting) -> list[list[Transform]]:
        situation = (setting.task, self.pool is not None or setting.partners is not None)
        if situation not in self._known_stages:
            self._known_stages[situation] = [
                self.choices(variance, *situation) or self.choices(variance, setting.task)
                for variance in KINDS[self.kind]
            ]
        return self._known_stages[situation]

    @cached_property
    def _known_stages(self) -> dict[tuple[str | None, bool], list[list[Transform]]]:
        return {}

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        setting = self.inner(setting)
        stages = self._stages(setting)
        drawn = [_draw_two(stages, Draws(key ^ place)) for place in rows.places]
        for stage in range(2):
            groups: dict[Transform, list[int]] = {}
            for index, steps in enumerate(drawn):
                groups.setdefault(steps[stage], []).append(index)
            for step, indices in groups.items():
                group = rows.subset(indices)
                before = list(group.texts)
                step.apply(group, setting, fold(key, stage))
                rows.update(indices, group)
                _note_changes(step, group, before)


def _note_changes(step: Transform, rows: Rows, before: list[str]) -> None:
    if rows.applied is None:
        return
    for at, place in enumerate(rows.places):
        if rows.texts[at] != before[at]:
            label = rows.labels[at] if rows.labels else None
            rows.applied.setdefault(place, []).append((step.name, rows.texts[at], label))


def _draw_two(stages: list[list[Transform]], draws: Draws) -> tuple[Transform, Transform]:
    first = draws.choice(stages[0])
    second = draws.choice([step for step in stages[1] if step is not first])
    # A mixture goes last: an opinion edit cannot tell which half of a mixed label it belongs to.
    return (second, first) if first.mixes and not second.mixes else (first, second)
