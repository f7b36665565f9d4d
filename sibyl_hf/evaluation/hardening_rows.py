"""Find the transforms under which a model fails, and make the rows that teach it better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from sibyl_hf.data.columns import Text
from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.labels import Vector
from sibyl_hf.evaluation.defects import are_right, is_defect, is_readable, show_their_label
from sibyl_hf.evaluation.edits import Edited, by_transform, can_move_labels, transforms_for
from sibyl_hf.evaluation.hardening_typos import MISSPELLINGS, Misspeller
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.subject import Subject
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.rows import Setting

_PROBE_RATE = 0.2
_ROWS_A_TEST = 0.25
"""The source rows that are probed, for each test. Fewer would let a handful of borderline rows decide."""
_FEWEST_PROBED_ROWS = 100
_WEAK_SHARE = 0.35
"""The share of the lessons that the weak transforms make."""
_MIXED_SHARE = 0.15
"""Mixtures find many defects on fresh rows but few on rows that a model was trained on, so they get a fixed share."""
_MISSPELT_SHARE_OF_EDITS = 0.4
_MISSPELT_SHARE_OF_ROWS = 0.75
"""The rest stay clean, so that nothing is forgotten."""
_DRAWS_A_LESSON = 20
"""A transform such as RemoveNegation changes few rows, so many more are tried than are needed."""


@dataclass(frozen=True)
class Lesson:
    """A row to train on.

    Attributes:
        text: What the model reads.
        label: Shares of the model's classes.
        originals: The clean rows that the text stands for: one, or both parts of a mixture. None is listed where an
            edit changed the meaning, as a negation does.
    """

    text: Text
    label: Vector
    originals: Sequence[int]


def _candidates(sources: Sources, setting: Setting) -> list[Transform]:
    found = transforms_for("INV", setting)
    if can_move_labels(sources, setting):
        found += transforms_for("SIB", setting)
    return [type(one)(task="topic", rate=_PROBE_RATE) if isinstance(one, MISSPELLINGS) else one for one in found]


def _edits(transform: Transform, sources: Sources, draws: int, setting: Setting, key: int) -> list[Edited]:
    """The usable results of a transform on some rows, drawn at random. Mixtures take partners from the same rows."""
    chosen = np.resize(np.random.default_rng(fold(key, transform.name)).permutation(len(sources)), draws).tolist()
    partners = sources.partners
    edits = by_transform(transform, sources, chosen, replace(setting, partners=lambda: partners), key)
    return [edit for edit in edits if edit.steps and is_readable(edit.steps, setting.task)]


def probes(sources: Sources, setting: Setting, count: int, key: int) -> list[Edited]:
    """Up to `count` distinct edits. Each transform is tried equally often, as in the suites."""
    if len(np.unique(sources.labels.argmax(axis=1))) < 2:
        raise InputError("The model gets too few of these rows right to be hardened. Train it on them first.")
    transforms = _candidates(sources, setting)
    draws = 3 * count // len(transforms) + 1  # About half of all tries change nothing.
    distinct = {edit.text: edit for one in transforms for edit in _edits(one, sources, draws, setting, key)}
    edits = list(distinct.values())
    return [edits[index] for index in np.random.default_rng(key).permutation(len(edits))[:count]]


def find_weaknesses(subject: Subject, sources: Sources, setting: Setting, tests: int, seed: int) -> Counter[str]:
    """The number of defects under each transform that has any."""
    rows = sources.sample(max(int(tests * _ROWS_A_TEST), _FEWEST_PROBED_ROWS), seed)
    rows = rows.select(np.flatnonzero(are_right(subject(rows.texts), rows) & show_their_label(rows, setting.task)))
    edits = probes(rows, setting, tests, fold(seed, "probing"))
    results = zip(edits, subject([edit.text for edit in edits]), strict=True)
    return Counter(edit.steps[0].name for edit, scores in results if is_defect(scores, edit.steps))


def lessons_for(sources: Sources, weaknesses: Counter[str], setting: Setting, count: int, seed: int) -> list[Lesson]:
    """About `count` rows: edits by the weak transforms, mixtures, misspelt rows and clean rows."""
    key = fold(seed, "teaching")
    generator = np.random.default_rng(key)
    misspelt = Misspeller(sources, key)
    lessons = []
    for transform, share in _shares(_candidates(sources, setting), weaknesses, sources.classes.count):
        for edit in _enough_edits(transform, sources, ceil(share * count), setting, key):
            keeps_meaning = bool(edit.partners) or edit.label == sources.labels[edit.source].tolist()
            originals = [edit.source, *edit.partners] if keeps_meaning else []
            text = misspelt(edit.text) if generator.random() < _MISSPELT_SHARE_OF_EDITS else edit.text
            lessons.append(Lesson(text, edit.label, originals))
    for row in np.resize(generator.permutation(len(sources)), max(count - len(lessons), 1)).tolist():
        text = misspelt(sources.texts[row]) if generator.random() < _MISSPELT_SHARE_OF_ROWS else sources.texts[row]
        lessons.append(Lesson(text, sources.labels[row].tolist(), [row]))
    return lessons


def _shares(transforms: list[Transform], weaknesses: Counter[str], classes: int) -> list[tuple[Transform, float]]:
    """The share of the lessons that each transform makes. The more defects it found, the more."""
    # The square root keeps one glaring weakness from crowding out the others.
    weights = np.sqrt([weaknesses[transform.name] for transform in transforms])
    shares = _WEAK_SHARE * weights / weights.sum()
    mixes = np.array([transform.mixes for transform in transforms])
    if classes > 2 and mixes.any():  # A mixture of two classes can only be given a wrong one if there is a third.
        shares[mixes] = np.maximum(shares[mixes], _MIXED_SHARE / mixes.sum())
    return [(transform, share) for transform, share in zip(transforms, shares.tolist(), strict=True) if share]


def _enough_edits(transform: Transform, sources: Sources, count: int, setting: Setting, key: int) -> list[Edited]:
    edits = _edits(transform, sources, count, setting, key)
    if len(edits) < count:
        draws = min(count * _DRAWS_A_LESSON, max(len(sources), count))
        edits = _edits(transform, sources, draws, setting, key)
    return edits[:count]
