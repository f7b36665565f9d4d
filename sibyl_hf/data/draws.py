"""Random draws that depend only on a seed, a transform and a row's place.

Each row gets a generator of its own, so its result does not depend on batches or workers. Seeding `random.Random`
for every row would take longer than most transforms do, so a generator here is one 64-bit number, and the next
number is its hash. A key is such a number that stands for a seed, a transform, a copy or an epoch.
"""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from hashlib import shake_128
from operator import itemgetter
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh64_intdigest as step

Item = TypeVar("Item")

MASK = 2**64 - 1
"""The largest key."""
_FLOAT_STEPS = 2**53
"""A float between 0 and 1 has 53 bits."""


def _random_array(seed: bytes, count: int, bytes_each: int) -> NDArray[np.unsignedinteger]:
    """Random numbers that are the same on every machine and in every version of NumPy."""
    return np.frombuffer(shake_128(seed).digest(bytes_each * count), f"<u{bytes_each}")


def _small_numbers(seed: bytes, count: int) -> array[int]:
    """Random numbers of 30 bits, the size on which Python's arithmetic is quickest."""
    return array("I", (_random_array(seed, count, 4) >> 2).astype(np.uintc).tobytes())


# Hashing once for each number is too slow where a row needs dozens. Those are a stretch of one fixed table of random
# numbers, from a drawn start. The sizes below keep the tables within a processor's cache.
_STARTS = 2**17
_LONGEST_STRETCH = 4096
_TABLE = _small_numbers(b"sibyl", _STARTS + _LONGEST_STRETCH)

_SHUFFLE_STARTS = 2**15
_RANKS = np.argsort(_TABLE[: _SHUFFLE_STARTS + _LONGEST_STRETCH], kind="stable").argsort()
"""The table without ties, so that any sorting algorithm gives one order. Sorting a stretch of it is a shuffle."""


def fold(key: int, salt: object) -> int:
    """A new key from an old one and a name, a number or a text."""
    return step(str(salt).encode("utf-8", "surrogatepass"), key)


def row_draws(key: int, place: int, text: str) -> Draws:
    """A row's generator. With its text folded in, mapping a transform twice does not repeat or undo its edits."""
    return Draws(step(text.encode("utf-8", "surrogatepass"), key ^ place))


def row_numbers(key: int, place: int, text: str, count: int) -> Sequence[int]:
    """A row's random numbers of 30 bits, all at once, for a transform that cannot afford a generator."""
    state = step(text.encode("utf-8", "surrogatepass"), key ^ place)
    if count > _LONGEST_STRETCH:
        return _small_numbers(state.to_bytes(8, "little"), count)
    start = state & (_STARTS - 1)
    return _TABLE[start : start + count]


class Draws:
    """One row's random generator.

    Examples:
        >>> Draws(7).shuffled("abc") == Draws(7).shuffled("abc")
        True
    """

    __slots__ = ("state",)

    def __init__(self, state: int) -> None:
        self.state = state

    def below(self, limit: int) -> int:
        """A whole number from 0 up to, but not including, `limit`."""
        self.state = step(b"", self.state)
        return self.state % limit

    def uniform(self) -> float:
        """A number from 0 up to, but not including, 1."""
        return self.below(_FLOAT_STEPS) / _FLOAT_STEPS

    def numbers(self, count: int) -> Sequence[int]:
        """Many numbers of 30 bits."""
        return row_numbers(self.below(MASK), 0, "", count)

    def choice(self, options: Sequence[Item]) -> Item:
        """One of the options."""
        return options[self.below(len(options))]

    def weighted(self, weights: Sequence[float]) -> int:
        """An index, drawn in proportion to weights that are not all zero."""
        mark = self.uniform() * sum(weights)
        for index, weight in enumerate(weights):
            mark -= weight
            if mark < 0:
                return index
        return weights.index(max(weights))  # Rounding left a little of the mark over.

    def shuffled(self, items: Sequence[Item]) -> list[Item]:
        """A new list of the items, in random order."""
        count = len(items)
        if count < 2:
            return list(items)
        if count > _LONGEST_STRETCH:
            order = _random_array(self.below(MASK).to_bytes(8, "little"), count, 8).argsort()
        else:
            start = self.below(_SHUFFLE_STARTS)
            order = _RANKS[start : start + count].argsort()
        return list(itemgetter(*order.tolist())(items))
