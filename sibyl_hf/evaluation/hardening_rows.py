"""Find the transforms under which a model fails, and make the rows that teach it better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sibyl_hf.data.columns import Text
from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.labels import Vector
from sibyl_hf.evaluation.defects import are_right, is_defect, is_readable, show_their_label
from sibyl_hf.evaluation.edits import Edited, by_transform, can_move_labels, transforms_for
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.subject import Subject
from sibyl_hf.transforms import (
    HomoglyphSwap,
    RandomCharDel,
    RandomCharInsert,
    RandomCharMove,
    RandomCharSubst,
    RandomCharSwap,
    RandomSwapQwerty,
    Rated,
    Transform,
)
from sibyl_hf.transforms.rows import Rows, Setting

MISSPELLINGS = (
    RandomCharDel,
    RandomCharInsert,
    RandomCharMove,
    RandomCharSubst,
    RandomCharSwap,
    RandomSwapQwerty,
    HomoglyphSwap,
)
"""A reader sees through these, so here they may touch any word. Elsewhere, opinions and negations are spared."""
_PROBE_RATE = 0.2
_ROWS_A_TEST = 0.25
"""The source rows that are probed, for each test. Fewer would let a handful of borderline rows decide."""
_CLEAN_SHARE = 0.2
_MISSPELT_SHARE = 0.7
_MISSPELLING_ROUNDS = 3
_ROUND_RATE = 0.15
"""Three rounds touch about two words in five, some twice. A row with one typo would teach little."""
_DRAWS_A_LESSON = 20
"""A transform such as RemoveNegation changes few rows, so many more are tried than are needed."""


@dataclass(frozen=True)
class Lessons:
    """The rows to train on. Labels are shares of the model's classes."""

    texts: list[Text]
    labels: list[Vector]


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
    rows = sources.sample(max(int(tests * _ROWS_A_TEST), 100), seed)
    rows = rows.select(np.flatnonzero(are_right(subject(rows.texts), rows) & show_their_label(rows, setting.task)))
    edits = probes(rows, setting, tests, fold(seed, "probing"))
    results = zip(edits, subject([edit.text for edit in edits]), strict=True)
    return Counter(edit.steps[0].name for edit, scores in results if is_defect(scores, edit.steps))


def lessons_for(sources: Sources, weaknesses: Counter[str], setting: Setting, count: int, seed: int) -> Lessons:
    """About `count` rows: edits by the weak transforms, and clean rows so that nothing is forgotten."""
    key = fold(seed, "teaching")
    weak = [transform for transform in _candidates(sources, setting) if weaknesses[transform.name]]
    # The square root keeps one glaring weakness from crowding out the others.
    shares = np.sqrt([weaknesses[transform.name] for transform in weak])
    quotas = np.ceil(shares / shares.sum() * count * (1 - _CLEAN_SHARE)).astype(int).tolist()
    edits: list[Edited] = []
    for transform, quota in zip(weak, quotas, strict=True):
        found = _edits(transform, sources, quota, setting, key)
        if len(found) < quota:
            found = _edits(transform, sources, min(quota * _DRAWS_A_LESSON, max(len(sources), quota)), setting, key)
        edits += found[:quota]
    texts = _misspelt([edit.text for edit in edits], [one for one in weak if isinstance(one, MISSPELLINGS)], key)
    clean = sources.select(np.resize(np.random.default_rng(key).permutation(len(sources)), max(count - len(edits), 1)))
    return Lessons(texts + clean.texts, [edit.label for edit in edits] + clean.labels.tolist())


def _misspelt(texts: list[Text], misspellings: Sequence[Rated], key: int) -> list[Text]:
    """Most of the texts with more typos, of the kinds that the model fails under. A row then teaches two things."""
    if not misspellings:
        return texts
    generator = np.random.default_rng(key)
    rows = Rows(list(texts), None, range(len(texts)))
    is_chosen = generator.random(len(texts)) < _MISSPELT_SHARE
    for round_number in range(_MISSPELLING_ROUNDS):
        drawn = generator.integers(len(misspellings), size=len(texts))
        for index, misspelling in enumerate(misspellings):
            places = np.flatnonzero(is_chosen & (drawn == index)).tolist()
            group = rows.subset(places)
            replace(misspelling, rate=_ROUND_RATE).apply(group, Setting(), fold(key, round_number))
            rows.update(places, group)
    return rows.texts
