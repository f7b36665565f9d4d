"""Edit source rows, and keep a note of what was done to each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sibyl_hf.data.columns import Text
from sibyl_hf.data.draws import fold
from sibyl_hf.data.labels import Vector
from sibyl_hf.evaluation.defects import Step
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.transforms import Sample, Transform
from sibyl_hf.transforms.rows import Rows, Setting

ORIGINAL = "ORIG"
INVARIANT = "INV"
_LABEL_MOVING_PIPELINES = ("SIB", "INVSIB", "TextMix", "SentMix", "WordMix")


@dataclass(frozen=True)
class Edited:
    """A source row after some transforms.

    Attributes:
        source: Its index among the source rows.
        text: The text now.
        label: The label now.
        steps: Each transform that changed it. Empty if the text is as it was.
        partners: The source rows that were mixed in.
    """

    source: int
    text: Text
    label: Vector
    steps: Sequence[Step] = ()
    partners: Sequence[int] = ()


def can_move_labels(sources: Sources, setting: Setting) -> bool:
    """Not on several text columns, nor under "other" unless the user says how the labels of a mixture combine."""
    return not sources.has_several_columns and (setting.task != "other" or setting.union is not None)


def pipelines_for(sources: Sources, setting: Setting) -> list[str]:
    """The paper's pipelines that can run on these rows."""
    return [ORIGINAL, INVARIANT, *(_LABEL_MOVING_PIPELINES if can_move_labels(sources, setting) else ())]


def transforms_for(variance: str, setting: Setting) -> list[Transform]:
    """The transforms that the INV or the SIB pipeline draws from."""
    return Sample("invsib").choices(variance, setting.task)


def by_pipeline(pipeline: str, sources: Sources, chosen: Sequence[int], setting: Setting, key: int) -> list[Edited]:
    """The chosen source rows after one of the paper's pipelines."""
    if pipeline == ORIGINAL:
        return [Edited(row, sources.texts[row], sources.labels[row].tolist()) for row in chosen]
    key = fold(key, pipeline)
    if pipeline == INVARIANT and sources.has_several_columns:
        # `Sample` does not say what it did to each of several columns, so one transform a row is drawn here.
        transforms = transforms_for(INVARIANT, setting)
        drawn = np.random.default_rng(key).integers(len(transforms), size=len(chosen))
        groups = [np.array(chosen)[drawn == index].tolist() for index in range(len(transforms))]
        pairs = zip(transforms, groups, strict=True)
        return [test for transform, rows in pairs for test in by_transform(transform, sources, rows, setting, key)]
    transform = named_entry(pipeline).transform
    assert isinstance(transform, Transform)
    return by_transform(transform, sources, chosen, setting, key)


def by_transform(
    transform: Transform, sources: Sources, chosen: Sequence[int], setting: Setting, key: int
) -> list[Edited]:
    """The chosen source rows after one transform. A row that is chosen twice gets two different draws."""
    if not chosen:
        return []
    partners: dict[int, list[int]] = {}
    applied: dict[int, list[tuple[str, str, Vector | None]]] = {}
    texts = [sources.texts[row] for row in chosen]
    rows = Rows(texts, sources.labels[list(chosen)].tolist(), range(len(chosen)), partners=partners, applied=applied)
    transform.apply(rows, setting, key)
    edited = []
    for place, (source, label) in enumerate(zip(chosen, rows.label_column(sources.classes), strict=True)):
        text = rows.texts[place]
        steps = [Step(name, after, own or label) for name, after, own in applied.get(place, ())]
        steps = steps or [Step(transform.name, text, label)]
        is_changed = text != sources.texts[source]
        edited.append(Edited(source, text, label, steps if is_changed else (), partners.get(place, ())))
    return edited
