"""Classes, and labels as vectors over them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from numbers import Integral, Real

from sibyl_hf.data.errors import InputError, LabelError, Option
from sibyl_hf.data.label_values import (
    JOINERS,
    UNLABELLED,
    is_missing,
    plain,
    spelled_list,
    spelled_multi_hot,
    split_names,
    whole_number,
)
from sibyl_hf.data.polarity import sentiment_scale

TASKS = ("topic", "sentiment", "other")
UNKNOWN = float(UNLABELLED)
"""In a multi-label vector, a class that is not known to apply or not to."""

Vector = list[float]
ClassSpec = int | Sequence[str] | None

_PLACEHOLDER = re.compile(r"(?:label|class)?[_ ]?[+-]?\d+", re.IGNORECASE)
_SUM_TOLERANCE = 1e-3
"""Soft labels that were rounded to a few digits still count as summing to 1."""
_NAMES_SHOWN = 20


@dataclass(frozen=True)
class Classes:
    """The classes, and how a label column spells them.

    Attributes:
        count: How many there are.
        names: Their names in order, where known.
        multi_label: Whether a row may have any number of them.
        indexed: Whether numbers are indices even where a name is a number too, as under a `ClassLabel`.
        codes: The number that stands for each class, where that is neither its index nor its name.
        listed: Whether a list of whole numbers holds a row's classes, and is not a multi-hot vector.
        open_ended: Whether these are just the numbers that were seen, as of stars, so the scale may reach further.
    """

    count: int
    names: tuple[str, ...] | None = None
    multi_label: bool = False
    indexed: bool = False
    codes: tuple[int, ...] | None = None
    listed: bool = False
    open_ended: bool = False

    @classmethod
    def given(cls, spec: int | Iterable[str] | Classes) -> Classes:
        """Read a `classes=` argument."""
        if isinstance(spec, Classes):
            return spec
        if isinstance(spec, Integral) and int(spec) > 0:
            return cls(int(spec))
        if isinstance(spec, Iterable) and not isinstance(spec, str):
            names = tuple(map(str, spec))
            if names and len(set(names)) == len(names):
                return cls(len(names), names)
        raise InputError(Option("classes"), f" takes a positive number or a list of distinct names, not {spec!r}.")

    @property
    def named(self) -> bool:
        """Whether the names say something, unlike `LABEL_0` or `1`."""
        return self.names is not None and not all(map(_PLACEHOLDER.fullmatch, self.names))

    @property
    def spec(self) -> int | tuple[str, ...]:
        """These classes as a `classes=` argument."""
        return self.names or self.count

    def name(self, index: int) -> str:
        if self.names:
            return self.names[index]
        return str(index)

    def __str__(self) -> str:
        if self.names is None:
            return f"{self.count} classes"
        shown = list(self.names[:_NAMES_SHOWN])
        return f"{shown} and {self.count - len(shown)} more" if self.count > len(shown) else str(shown)

    @cached_property
    def numeric_names(self) -> dict[int, int]:
        """The classes whose names are whole numbers, by that number."""
        numbers = map(whole_number, self.names or ())
        return {number: index for index, number in enumerate(numbers) if number is not None}

    @cached_property
    def _by_number(self) -> dict[int, int]:
        if self.codes and not self.indexed:
            return {code: index for index, code in enumerate(self.codes)}
        if self.numeric_names and not self.indexed:
            return self.numeric_names
        return {index: index for index in range(self.count)}

    @cached_property
    def _by_name(self) -> dict[str, int]:
        exact = {name: index for index, name in enumerate(self.names or ())}
        return {name.strip().casefold(): index for name, index in exact.items()} | exact

    def find(self, label: object) -> int | None:
        """The position of a class that is given by name, number or boolean."""
        if isinstance(label, bool):
            label = str(label) if str(label).casefold() in self._by_name else int(label)
        if isinstance(label, str):
            for spelling in (label, label.strip().casefold()):
                if spelling in self._by_name:
                    return self._by_name[spelling]
            if self.multi_label and "," in label:
                return None  # `1,0` is two values here, and not a decimal.
        number = whole_number(label)
        return None if number is None else self._by_number.get(number)

    def index(self, label: object) -> int:
        """`find`, with an error for a label that is no class."""
        index = self.find(label)
        if index is None:
            raise ValueError(self._out_of_range(label))
        return index

    def _out_of_range(self, label: object) -> str:
        known = f"the classes are {self}" if self.names else f"the indices are 0 to {self.count - 1}"
        return f"the label {label!r:.80} is out of range: {known}"

    def one_hot(self, index: int) -> Vector:
        vector = [0.0] * self.count
        vector[index] = 1.0
        return vector

    def vector(self, label: object, row: int) -> Vector | None:
        """Any accepted form of label as one number a class, or None for an unlabelled row."""
        label = plain(label)
        if not isinstance(label, list | tuple):
            index = self.find(label)
            if index is not None:
                return self.one_hot(index)
            if self._means_no_label(label):
                return None
            label = spelled_list(label)
        if self.multi_label:
            return self._multi_label_vector(label, row)
        if isinstance(label, list | tuple):
            return self._soft_vector(label, row)
        raise LabelError(row, self._out_of_range(label))

    def _means_no_label(self, label: object) -> bool:
        several_values = self.multi_label and isinstance(label, str) and "," in label
        return is_missing(label, among_numbers=True) or (whole_number(label) == UNLABELLED and not several_values)

    def _soft_vector(self, shares: Sequence[object], row: int) -> Vector | None:
        if shares and all(share == UNLABELLED for share in shares):
            return None
        several = (". If a row may have several classes, pass ", Option("multi_label", True))
        vector = [float(share) for share in shares if isinstance(share, Real) and float(share) >= 0]
        if len(vector) != len(shares):
            raise LabelError(
                row, f"the soft label {shares!r:.80} must hold numbers that are not negative or NaN", *several
            )
        if len(vector) != self.count:
            raise LabelError(
                row, f"the soft label has length {len(vector)}, but there are {self.count} classes", *several
            )
        if abs(sum(vector) - 1) > _SUM_TOLERANCE:
            raise LabelError(
                row, f"the soft label {vector!r:.80} sums to {sum(vector):.4g}, but must sum to 1", *several
            )
        return vector

    def _multi_label_vector(self, label: object, row: int) -> Vector | None:
        if isinstance(label, str):
            values = None if self.listed else spelled_multi_hot(label)
            if values and len(values) == self.count:
                return self._multi_hot(values, row)
            return self._vector_of_members(self._names_in(label), row)
        if not isinstance(label, list | tuple):
            raise LabelError(row, self._out_of_range(label))
        lists_numbers = self.listed and not any(isinstance(value, float) for value in label)
        if lists_numbers or all(isinstance(value, str) for value in label):
            return self._vector_of_members(label, row)
        return self._multi_hot(label, row)

    def _names_in(self, cell: str) -> list[str]:
        """The names in a cell, cut at the first separator under which all are classes."""
        readings = [split_names(cell, separator) for separator in JOINERS]
        for names in readings:
            if all(self.find(name) is not None for name in names):
                return names
        return max(readings, key=len)

    def _vector_of_members(self, members: Sequence[object], row: int) -> Vector | None:
        vector = [0.0] * self.count
        for member in members:
            index = self.find(member)
            if index is not None:
                vector[index] = 1.0
            elif not self._means_no_label(member):
                raise LabelError(row, self._out_of_range(member))
        only_missing_values = bool(members) and not any(vector)
        return None if only_missing_values else vector

    def _multi_hot(self, values: Sequence[object], row: int) -> Vector | None:
        if len(values) != self.count:
            raise LabelError(row, f"the label has length {len(values)}, but there are {self.count} classes")
        vector = []
        for value in values:
            if is_missing(value) or value == UNLABELLED:
                vector.append(UNKNOWN)
            elif isinstance(value, Real) and 0 <= float(value) <= 1:
                vector.append(float(value))
            else:
                raise LabelError(row, f"a multi-hot label holds numbers from 0 to 1, or -1 for unknown, not {value!r}")
        return None if max(vector) == UNKNOWN else vector

    @cached_property
    def polarity(self) -> tuple[float, ...] | None:
        """Each class's place on the sentiment scale (negative below 0), if the names tell."""
        return None if self.multi_label else sentiment_scale(self.names or ())

    @cached_property
    def mirror(self) -> tuple[int, ...]:
        """For each class, the class at the other end of the sentiment scale."""
        scale = self.polarity or self._numbered_scale()
        return tuple(min(range(self.count), key=lambda other: abs(scale[other] + own)) for own in scale)

    def _numbered_scale(self) -> Sequence[float]:
        """A scale whose direction is unknown: two classes, or evenly spaced numbers such as stars."""
        if self.multi_label or self.count < 2 or (self.count > 2 and (self.named or self.open_ended)):
            raise self._no_direction()
        all_numeric = len(self.numeric_names) == self.count
        numbers = list(self.numeric_names) if all_numeric else list(range(self.count))
        gaps = {high - low for low, high in pairwise(sorted(numbers))}
        if len(gaps) > 1:
            raise self._no_direction()
        middle = (min(numbers) + max(numbers)) / 2
        return [number - middle for number in numbers]

    def pole(self, sign: int) -> int:
        """The most positive class for a sign of 1, or the most negative for -1."""
        scale = self.polarity
        if scale is None:
            raise self._no_direction()
        return max(range(self.count), key=lambda index: sign * scale[index])

    def _no_direction(self) -> InputError:
        if self.multi_label:
            return InputError("Multi-label rows have no sentiment to move. Pass ", Option("task", "topic"), ".")
        return InputError(
            f"The classes ({self}) do not say which is positive. Name them in label order, as in ",
            Option("classes", ["negative", "positive"]),
            ".",
        )


def agreed_classes(*accounts: Classes | None) -> Classes | None:
    """The fullest of several accounts of the classes, the earliest first. They must not contradict."""
    known = [classes for classes in accounts if classes]
    if not known:
        return None
    best = max(known, key=lambda classes: (classes.named, classes.names is not None))
    for other in known:
        if _contradict(best, other):
            raise disagreement(best, other)
    return best


def _contradict(first: Classes, second: Classes) -> bool:
    """One list may rename the other's classes, but not move them."""
    if first.names and first.names == second.names:
        return False
    places = {name.casefold(): index for index, name in enumerate(first.names or ())}
    moved = any(places.get(name.casefold(), index) != index for index, name in enumerate(second.names or ()))
    flipped = any(a * b < 0 for a, b in zip(first.polarity or (), second.polarity or (), strict=False))
    return first.count != second.count or moved or flipped


def disagreement(first: Classes, second: Classes) -> InputError:
    return InputError(f"The classes disagree: {first} against {second}. Check ", Option("classes"), " and the labels.")


def checked_task(task: str | None) -> str | None:
    if task is not None and task not in TASKS:
        raise InputError(Option("task"), f" must be one of {list(TASKS)}, not {task!r}.")
    return task


def implied_task(task: str | None, classes: Classes | None) -> str | None:
    """The given task, or sentiment where the class names imply it."""
    return task or ("sentiment" if classes and classes.polarity else None)


def blend(first: Vector, second: Vector, share: float) -> Vector:
    """`first`, moved by `share` of the way to `second`."""
    return [a + (b - a) * share for a, b in zip(first, second, strict=False)]


def top_class(vector: Vector) -> int:
    return vector.index(max(vector))
