"""Mixture mutations: two rows become one, labelled by word share (Sibylvariance, section 3)."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from sibyl_hf.data.columns import find_label_column
from sibyl_hf.data.draws import Draws, row_draws
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import LabelColumn
from sibyl_hf.data.labels import Classes, Vector, top_class
from sibyl_hf.data.pool import Partners, Pool, TextColumn
from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.text.words import HIDDEN
from sibyl_hf.transforms.base import Effect, Transform
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.label_mixing import LabelMixing, label_mixing
from sibyl_hf.transforms.mapping.stream import StreamBuffer
from sibyl_hf.transforms.rows import PairWeights, Rows, Setting

if TYPE_CHECKING:
    from datasets import Dataset

ClassPair = tuple[str | int, str | int]
_UNIT = re.compile(r"\S+")
Viewer = Callable[[str], str]


def fair_shares(first: int, second: int, budget: int) -> tuple[int, int]:
    """How much of two lengths fits in a budget, when the longer is cut first."""
    kept = min(first, max(budget // 2, budget - second))
    return kept, min(second, budget - kept)


class Mixture(Transform, register=False):
    """Finds each row a partner from the whole split.

    Args:
        pool: The dataset to draw partners from. By default, the split being mapped.
        pairs: The class pairs to mix, as a list, or as a dict from pair to weight.
        max_words: The most words in a mixed text. The longer part is cut first.
        union: Of two classes, the one that a mixture has if either part has it, such as "toxic" or "spam".
            Multi-label rows always combine like that. Other labels are weighted by their words.
    """

    pool: Dataset | Sequence[str] | None = None
    pairs: Sequence[ClassPair] | Mapping[ClassPair, float] | None = None
    max_words: int = 300
    union: str | int | None = None

    effect = Effect.MIXES
    english = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.max_words, int) or self.max_words < 2:
            raise ValueError(f"max_words= must be a whole number of at least 2, not {self.max_words!r}.")
        if self.pool is not None and not (isinstance(self.pool, list | tuple) or hasattr(self.pool, "select")):
            raise ValueError(f"pool= takes one split as a Dataset, or a list of texts, not {type(self.pool).__name__}.")
        if self.pairs is not None:
            weighted = self.pairs.items() if isinstance(self.pairs, Mapping) else [(p, 1) for p in self.pairs]
            valid = all(isinstance(p, list | tuple) and len(p) == 2 and 0 <= w < float("inf") for p, w in weighted)
            if not valid or not any(weight for _, weight in weighted):
                raise ValueError("pairs= takes a list of class pairs, or a dict from pair to a positive weight.")
            self.pairs = {(first, second): weight for (first, second), weight in weighted}

    def pools(self) -> list[Dataset | Sequence[str]]:
        return [] if self.pool is None else [self.pool]

    def label_mixing(self, rows: Rows, setting: Setting) -> LabelMixing:
        """How two rows' labels combine. Raises where that is not known."""
        classes = None if rows.labels is None else setting.classes
        union = setting.union if self.union is None else self.union
        return label_mixing(self.name, classes, self.task or setting.task, union)

    def matches(self, rows: Rows, setting: Setting, key: int) -> Iterator[tuple[int, str, Vector | None, Draws]]:
        """For each row that has a partner: its position, the partner's text and label, and its draws."""
        partners = self._partners(rows, setting)
        weights = setting.pairs or self._weights(rows, setting.classes)
        labels = rows.labels
        for index, (text, place) in enumerate(zip(rows.texts, rows.places, strict=True)):
            label = labels[index] if labels else None
            if not text or text.isspace() or (labels and not label):
                continue
            draws = row_draws(key, place, text)
            of_class = None
            if weights and label:
                own = weights[top_class(label)]
                if draws.uniform() >= max(own):
                    continue
                of_class = draws.weighted(own)
            found = partners.draw(draws, of_class, place, rows.sources[index])
            if found:
                if rows.partners is not None:
                    rows.partners.setdefault(place, []).append(found[0])
                yield index, found[1], partners.label(found[0]), draws

    def _partners(self, rows: Rows, setting: Setting) -> Partners:
        if self.pool is not None:
            classes = None if rows.labels is None else setting.classes
            if classes not in self._pools:
                self._pools[classes] = self._read_pool(self.pool, classes, setting)
            return self._pools[classes]
        if setting.partners is None:
            raise ValueError(f"{self.name} cannot find a dataset to draw partners from. Pass pool=dataset.")
        partners = setting.partners()
        if isinstance(partners, StreamBuffer):
            partners.remember(rows)
        return partners

    def _read_pool(self, pool: Dataset | Sequence[str], classes: Classes | None, setting: Setting) -> Partners:
        text_column, label_column = setting.columns or (self.text_column, self.label_column)
        columns = getattr(pool, "column_names", ())
        found = find_label_column(columns, label_column) if classes and columns else None
        if classes and not found:
            raise ValueError(f"The rows have labels, so pool= must be a Dataset with a {label_column!r} column.")
        if isinstance(pool, list | tuple):
            return Partners(pool)
        labels = LabelColumn.read(pool, found, classes) if classes and found else None
        return Pool(TextColumn(pool, text_column if isinstance(text_column, str) else text_column[0]), labels)

    @cached_property
    def _pools(self) -> dict[Classes | None, Partners]:
        return {}

    def _weights(self, rows: Rows, classes: Classes | None) -> PairWeights | None:
        if self.pairs is None:
            return None
        if classes is None or rows.labels is None or classes.multi_label:
            raise InputError(Option("pairs"), " needs rows that have one class each.")
        assert isinstance(self.pairs, Mapping)
        try:
            return pair_weights({(classes.index(a), classes.index(b)): w for (a, b), w in self.pairs.items()}, classes)
        except ValueError as error:
            raise ValueError(f"In pairs=, {error}.") from None


def pair_weights(pairs: Mapping[tuple[int, int], float], classes: Classes) -> PairWeights:
    """A symmetric matrix whose largest weight is 1. A row is mixed with its class's largest weight as chance."""
    matrix = [[0.0] * classes.count for _ in range(classes.count)]
    for (a, b), weight in pairs.items():
        matrix[a][b] = matrix[b][a] = max(matrix[a][b], weight / max(pairs.values()))
    return matrix


class _TextMixture(Mixture, register=False):
    hides_links = False  # Texts are cut only at spaces, and a link holds none.

    def join(self, texts: tuple[str, str], words: list[str], view: Viewer, draws: Draws) -> str:
        raise NotImplementedError

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view = self.viewer(setting)
        mixing = self.label_mixing(rows, setting)
        for index, partner, partner_label, draws in self.matches(rows, setting, key):
            whole = rows.texts[index]
            label = rows.labels[index] if rows.labels else None
            text, other = setting.fit(whole, partner) if setting.fit else (whole, partner)
            own = text.split(None, self.max_words)
            added = other.split(None, self.max_words)
            if len(own) + len(added) > self.max_words:
                keep, take = fair_shares(len(own), len(added), self.max_words)
                text = _trim(text, own, keep, view)
                other = _trim(other, added, take, view)
            if not (own and added):
                continue
            if label and partner_label and rows.labels:
                own_label_holds = text == whole or mixing.survives_a_cut(label)
                partner_label_holds = other == partner or mixing.survives_a_cut(partner_label)
                if not (own_label_holds and partner_label_holds):
                    continue
                rows.labels[index] = mixing.combine(label, partner_label, len(added) / (len(own) + len(added)))
            rows.texts[index] = self.join((text, other), own + added, view, draws)


def _trim(text: str, words: list[str], count: int, view: Viewer) -> str:
    """The first `count` words of a text, without half a protected span. Cuts `words` to match."""
    if len(words) <= count:
        return text
    cut = len(text[: -len(text.split(None, count)[-1])].rstrip())
    hidden = view(text)
    if hidden[cut] == HIDDEN:
        cut = len(hidden[:cut].rstrip(HIDDEN).rstrip())
        words[:] = text[:cut].split()
    del words[count:]
    return text[:cut]


class TextMix(_TextMixture):
    """Joins a row and another row, one after the other.

    Examples:
        >>> TextMix(pool=["The soup was cold. We left."])("The room was clean. We slept.")
        'The room was clean. We slept. The soup was cold. We left.'
    """

    family = Family.MIXTURES
    example = "The room was clean. We saw a movie."

    def join(self, texts: tuple[str, str], words: list[str], view: Viewer, draws: Draws) -> str:
        return " ".join(texts)


class SentMix(_TextMixture):
    """Shuffles together the sentences of a row and another row.

    Examples:
        >>> SentMix(pool=["The soup was cold. We left."])("The room was clean. We slept.")
        'The soup was cold. We left. We slept. The room was clean.'
    """

    family = Family.MIXTURES
    example = "The room was clean. We saw a movie."

    def join(self, texts: tuple[str, str], words: list[str], view: Viewer, draws: Draws) -> str:
        sentences = [text[start:end] for text in texts for start, end in sentence_spans(view(text))]
        return " ".join(draws.shuffled(sentences))


class WordMix(_TextMixture):
    """Shuffles together the words of a row and another row.

    Examples:
        >>> WordMix(pool=["The soup was cold. We left."])("The room was clean. We slept.")
        'The We was room The clean. was cold. left. slept. soup We'
    """

    family = Family.MIXTURES
    example = "The room was clean. We saw a movie."

    def join(self, texts: tuple[str, str], words: list[str], view: Viewer, draws: Draws) -> str:
        both = " ".join(texts)
        if HIDDEN in (hidden := view(both)):  # A protected span moves as one piece.
            words = [both[slice(*match.span())] for match in _UNIT.finditer(hidden)]
        return " ".join(draws.shuffled(words))
