"""Bases for transforms that edit spans of one text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import ClassVar

from sibyl_hf.labels import Classes, Vector, blend, top_class
from sibyl_hf.language import lexicon
from sibyl_hf.language.opinions import evidence
from sibyl_hf.language.words import HIDDEN, LETTERS, WORD_END, Edit
from sibyl_hf.transforms.base import Effect, Transform, check_share
from sibyl_hf.transforms.draws import Draws, row_draws
from sibyl_hf.transforms.edits import edit_count, splice
from sibyl_hf.transforms.rows import Rows, Setting

_NOTHING: frozenset[str] = frozenset()
_OPENERS = str.maketrans(dict.fromkeys(f'\n\r\t\u00a0"“([{{{HIDDEN}', " "))


@cache
def _kept_spellings() -> frozenset[str]:
    """Listing each letter case saves lowering every word."""
    return frozenset(spelling for word in lexicon.label_words() for spelling in (word, word.title(), word.upper()))


def kept_words(task: str | None) -> frozenset[str]:
    """The words that a label-keeping transform may neither touch nor bring in."""
    return _NOTHING if task == "topic" else lexicon.label_words()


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
        wanted, edits = edit_count(text, self.rate), list[Edit]()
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


class WordEdit(Rated, register=False):
    """Rewrites words that it picks without reading the whole text, so that the cost is per edit."""

    pattern: ClassVar[re.Pattern[str]] = re.compile(f" ({LETTERS}{{2,}}+){WORD_END}")
    """Starts with a space, to which `re` skips quickly. `change` gets group 1, and no group may be a kept word."""
    english = False

    def change(self, word: str, number: int) -> str | None:
        """The replacement for a word, given 30 random bits, or None to pass."""
        raise NotImplementedError

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        wanted, kept = edit_count(text, self.rate), _NOTHING if task == "topic" else _kept_spellings()
        padded, search, change = f" {text}", self.pattern.search, self.change
        stride, stretch, done = len(text) // wanted or 1, 0, 0
        edits: list[Edit] = []
        # One draw in each stretch of the text lands just before a word.
        for number in draws.numbers(wanted):
            at = stretch + number % stride
            stretch += stride
            match = search(padded, at if at > done else done)
            while match:
                start, done = match.span(1)
                word = match[1]
                new = change(word, number >> 6)
                if new != word and new is not None and new not in kept and kept.isdisjoint(match.groups()):
                    edits.append((start - 1, done - 1, new))
                    break
                match = search(padded, start + 1)
            else:
                return self._made_up(text, edits, wanted, draws, kept)
        return edits

    def _made_up(self, text: str, edits: list[Edit], wanted: int, draws: Draws, kept: frozenset[str]) -> list[Edit]:
        """When the text runs out, take the first words that are still free."""
        exact = f" {text}"
        padded = exact.translate(_OPENERS) if "\n" in text or not edits else exact
        at = 0
        for start, end, _ in [*edits, (len(text), len(text), "")]:
            while (match := self.pattern.search(padded, at)) and match.end(1) <= start + 1:
                word, at = match[1], match.end(1)
                for number in draws.numbers(4) if kept.isdisjoint(match.groups()) else ():
                    new = self.change(word, number)
                    if new is not None and new != word and new not in kept and exact.startswith(word, match.start(1)):
                        edits.append((match.start(1) - 1, at - 1, new))
                        break
                if len(edits) == wanted:
                    return edits
            at = end + 1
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
