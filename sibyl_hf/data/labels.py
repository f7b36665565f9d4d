"""Label vectors, class names and tasks."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from typing import Any

TASKS = ("topic", "sentiment", "other")
UNLABELLED = -1
MAX_CLASSES = 100_000

Vector = list[float]
ClassSpec = int | Sequence[str] | None

_POLARITY = {
    **dict.fromkeys(("neg", "negative", "bad", "unfavorable", "unfavourable", "rotten"), -1.0),
    **dict.fromkeys(("neu", "neutral", "mixed"), 0.0),
    **dict.fromkeys(("pos", "positive", "good", "favorable", "favourable", "fresh"), 1.0),
}
_DEGREE = {"": 1.0, "very": 2.0, "strongly": 2.0, "somewhat": 0.5, "slightly": 0.5, "weakly": 0.5}
_PLACEHOLDER = re.compile(r"(?:label|class)?[_ ]?\d+", re.IGNORECASE)


@dataclass(frozen=True)
class Classes:
    """How many classes there are and, where known, their names in order."""

    count: int
    names: tuple[str, ...] | None = None
    counted_from_one: bool = field(default=False, compare=False)
    """Whether these were inferred from integers without a 0, such as stars, so that class 0 may not exist."""

    @classmethod
    def given(cls, spec: int | Iterable[str]) -> Classes:
        """Read a `classes=` argument."""
        if isinstance(spec, Integral) and int(spec) > 0:
            return cls(int(spec))
        if isinstance(spec, Iterable) and not isinstance(spec, str):
            names = tuple(map(str, spec))
            if names and len(set(names)) == len(names):
                return cls(len(names), names)
        raise ValueError(f"classes= takes a positive number or a list of distinct names, not {spec!r}.")

    @classmethod
    def seen_in(cls, labels: Iterable[Any]) -> Classes:
        """Infer the classes from all of a column's values."""
        values = [label for label in labels if not is_unlabelled(label)]
        if not values:
            raise ValueError("No row has a label, so the classes are unknown. Pass classes=.")
        first = values[0]
        if isinstance(first, str):
            return cls.given(sorted(set(values)))
        if isinstance(first, bool):
            return cls(2)
        if not isinstance(first, Real):
            return cls(len(first))
        if not max(values) < MAX_CLASSES:
            raise ValueError(f"The label {max(values)} is too large for a class index.")
        return cls(max(int(max(values)), 0) + 1, counted_from_one=min(values) > 0)

    @cached_property
    def _indices(self) -> dict[Any, int]:
        indices: dict[Any, int] = {index: index for index in range(self.count)}
        return indices | {name: index for index, name in enumerate(self.names or ())}

    @property
    def named(self) -> bool:
        """Whether the names say something, unlike `LABEL_0` or `1`."""
        return self.names is not None and not all(map(_PLACEHOLDER.fullmatch, self.names))

    @property
    def spec(self) -> int | tuple[str, ...]:
        """These classes as a `classes=` argument."""
        return self.names or self.count

    def name(self, index: int) -> str:
        return self.names[index] if self.names else str(index)

    def index(self, label: Any) -> int:
        """The position of a class that is given by index, name or boolean."""
        try:
            return self._indices[label]
        except (KeyError, TypeError):
            expected = f"the indices are 0 to {self.count - 1}"
            names = f" and the names are {list(self.names)}" if self.names else " and no names are known"
            raise ValueError(f"the label {label!r} is out of range: {expected}{names}") from None

    def one_hot(self, index: int) -> Vector:
        vector = [0.0] * self.count
        vector[index] = 1.0
        return vector

    def vector(self, label: Any, row: int) -> Vector | None:
        """Any accepted form of label as a probability vector, or None for an unlabelled row."""
        if type(label) is int and 0 <= label < self.count:
            return self.one_hot(label)
        label = label.tolist() if hasattr(label, "tolist") else label
        if is_unlabelled(label):
            return None
        try:
            if isinstance(label, list | tuple):
                return self._checked(label)
            return self.one_hot(self.index(label))
        except ValueError as error:
            raise ValueError(f"Row {row}: {error}.") from None

    def _checked(self, soft: Sequence[Any]) -> Vector:
        if len(soft) != self.count:
            raise ValueError(f"the soft label has length {len(soft)}, but there are {self.count} classes")
        if not all(isinstance(share, Real) and float(share) >= 0 for share in soft):
            raise ValueError(f"the soft label {list(soft)} must hold numbers that are not negative or NaN")
        if abs(sum(soft) - 1) > 1e-3:
            raise ValueError(f"the soft label {list(soft)} sums to {sum(soft):.4g}, but must sum to 1")
        return [float(share) for share in soft]

    @cached_property
    def polarity(self) -> tuple[float, ...] | None:
        """Each class's place on the sentiment scale (negative below 0), if the names tell."""
        names = [re.sub(r"[\s_-]+", " ", name.lower()).strip() for name in self.names or ()]
        stars = [re.fullmatch(r"(\d+) ?stars?", name) for name in names]
        if len(stars) > 1 and all(stars):
            counts = [int(match[1]) for match in stars if match]
            return tuple(count - (min(counts) + max(counts)) / 2 for count in counts)
        parts = [name.rpartition(" ") for name in names]
        if not all(degree in _DEGREE and word in _POLARITY for degree, _, word in parts):
            return None
        scale = tuple(_DEGREE[degree] * _POLARITY[word] for degree, _, word in parts)
        return scale if scale and min(scale) < 0 < max(scale) else None

    @cached_property
    def mirror(self) -> tuple[int, ...]:
        """For each class, the class at the other end of the sentiment scale."""
        if scale := self.polarity:
            return tuple(min(range(self.count), key=lambda other: abs(scale[other] + own)) for own in scale)
        if self.count < 2 or (self.count > 2 and (self.named or self.counted_from_one)):
            raise self._no_direction()
        order = sorted(range(self.count), key=lambda index: (len(self.name(index)), self.name(index)))
        opposite = dict(zip(order, reversed(order), strict=True))
        return tuple(opposite[index] for index in range(self.count))

    def pole(self, sign: int) -> int:
        """The most positive class for a sign of 1, or the most negative for -1."""
        scale = self.polarity
        if scale is None:
            raise self._no_direction()
        return max(range(self.count), key=lambda index: sign * scale[index])

    def _no_direction(self) -> ValueError:
        return ValueError(
            f"The classes {list(self.names or range(self.count))} do not say which is positive. "
            'Pass classes= with names in label order, such as classes=["negative", "positive"].'
        )


def is_unlabelled(label: Any) -> bool:
    """Whether a label is null, -1 or a vector of -1."""
    if isinstance(label, list | tuple):
        return bool(label) and all(share == UNLABELLED for share in label)
    return label is None or label == UNLABELLED or label == "-1" or label != label


def agreed_classes(*opinions: Classes | None) -> Classes | None:
    """The fullest of several accounts of the classes, the earliest first. They must not contradict."""
    known = [classes for classes in opinions if classes]
    best = max(known, key=lambda classes: (classes.named, classes.names is not None), default=None)
    for other in known:
        assert best is not None
        own, theirs = ([name.casefold() for name in classes.names or ()] for classes in (best, other))
        reordered = own != theirs and set(own) == set(theirs)
        reordered = reordered or any(a * b < 0 for a, b in zip(best.polarity or (), other.polarity or (), strict=False))
        if best.count != other.count or reordered:
            first, second = (list(c.names) if c.names else f"{c.count} classes" for c in (best, other))
            raise ValueError(f"The classes disagree: {first} against {second}. Check classes= and the label column.")
    return best


def checked_task(task: str | None) -> str | None:
    if task is not None and task not in TASKS:
        raise ValueError(f"task= must be one of {list(TASKS)}, not {task!r}.")
    return task


def implied_task(task: str | None, classes: Classes | None) -> str | None:
    """The given task, or sentiment where the class names imply it."""
    return task or ("sentiment" if classes and classes.polarity else None)


def blend(first: Vector, second: Vector, share: float) -> Vector:
    """`first`, moved by `share` of the way to `second`."""
    return [a + (b - a) * share for a, b in zip(first, second, strict=False)]


def top_class(vector: Vector) -> int:
    return vector.index(max(vector))
