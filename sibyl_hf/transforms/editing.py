"""Bases for transforms that edit spans of one text."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from sibyl_hf.data.draws import Draws, row_draws
from sibyl_hf.data.labels import Classes, Vector, blend, top_class
from sibyl_hf.text.edits import edit_count, splice
from sibyl_hf.text.opinions import evidence
from sibyl_hf.text.words import Edit
from sibyl_hf.transforms.base import Effect, Transform, check_share
from sibyl_hf.transforms.rows import Rows, Setting


class SpanTransform(Transform, register=False):
    """A transform that keeps the label. Subclasses write `edits`."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        """`(start, end, replacement)` edits that do not overlap. Protected characters are hidden in `text`."""
        raise NotImplementedError

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view, task, texts = self.viewer(setting), self.task or setting.task, rows.texts
        for index, place in enumerate(rows.places):
            text = texts[index]
            if text and (edits := self.edits(view(text), row_draws(key, place, text), task)):
                texts[index] = splice(text, edits)


class Rated(SpanTransform, register=False):
    """A transform that edits a share `rate` of the words, and at least one where it can."""

    rate: float = 0.1

    def __post_init__(self) -> None:
        super().__post_init__()
        check_share("rate", self.rate)

    def choose(self, text: str, candidates: Iterable[Sequence[Edit] | None]) -> list[Edit]:
        """Take candidates, each a group of edits, until the rate is met. One that overlaps is skipped."""
        wanted = edit_count(text, self.rate, text.count(" ") + 1)
        if not wanted:
            return []
        edits: list[Edit] = []
        taken: set[int] = set()
        for group in candidates:
            covered = {at for start, end, _ in group or () for at in range(start, max(end, start + 1))}
            if group and taken.isdisjoint(covered):
                taken |= covered
                edits += group
                wanted -= 1
                if not wanted:
                    break
        return edits


class Transmutation(SpanTransform, register=False):
    """A transform whose edits move a sentiment label, and keep a topic label."""

    effect = Effect.TRANSMUTES

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        """The edits to make under the sentiment task, and the label that they justify."""
        raise NotImplementedError

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        if (self.task or setting.task) != "sentiment":
            return super().transform_rows(rows, setting, key)
        view = self.viewer(setting)
        for index, place in enumerate(rows.places):
            if not (text := rows.texts[index]):
                continue
            label = rows.labels[index] if rows.labels else None
            if label and setting.fit:
                text = setting.fit(text, "")[0]
            edits, label = self.transmute(text, view(text), label, row_draws(key, place, text), setting)
            if edits:
                rows.texts[index] = splice(text, edits)
                if rows.labels:
                    rows.labels[index] = label
        return None


def leaning(label: Vector | None, classes: Classes | None) -> int | None:
    """1 for a positive label, -1 for a negative one, 0 for a neutral one, None where it is unknown."""
    if not (label and classes):
        return None
    top = top_class(label)
    if classes.mirror[top] == top:
        return 0
    return (1 if classes.polarity[top] > 0 else -1) if classes.polarity else None


def mirrored(label: Vector | None, classes: Classes | None, share: float) -> Vector | None:
    """The label once a share of the evidence for its leading side has changed sides."""
    if not (label and classes):
        return label
    top = top_class(label)
    scale = classes.polarity or [index - other for index, other in enumerate(classes.mirror)]
    opposite = [0.0] * classes.count
    for index, weight in enumerate(label):
        opposite[classes.mirror[index] if scale[index] * scale[top] > 0 else index] += weight
    return blend(label, opposite, share)


def pulled(label: Vector | None, classes: Classes | None, sign: int, weight: float, text: str) -> Vector | None:
    """The label once `text` has gained an opinion of this sign and weight."""
    if not (label and classes and sign):
        return label
    return blend(label, classes.one_hot(classes.pole(sign)), weight / (weight + evidence(text)))
