"""Random draws that depend only on a seed, a transform and a row's place."""

from __future__ import annotations

from collections.abc import Sequence
from hashlib import shake_128
from operator import itemgetter
from typing import TypeVar

import numpy as np
from xxhash import xxh64_intdigest as step

T = TypeVar("T")
MASK = 2**64 - 1
_LONGEST_RUN = 256
_TABLE = (np.frombuffer(shake_128(b"sibyl").digest(4 * (2**15 + 32 * _LONGEST_RUN)), "<u4") >> 2).tolist()
_LONGEST_SORT = 4096
_RANKS = np.argsort(_TABLE, kind="stable").argsort()
"""The table without ties, so that any sorting algorithm gives one order."""


def fold(key: int, salt: object) -> int:
    """A new 64-bit key from an old one and a name, number or text."""
    return step(str(salt).encode("utf-8", "surrogatepass"), key)


def row_draws(key: int, place: int, text: str) -> Draws:
    """A row's draws. With its text folded in, mapping a transform twice does not repeat or undo its edits."""
    return Draws(step(text.encode("utf-8", "surrogatepass"), key ^ place))


class Draws:
    """One row's random stream. Starting one is 50 times cheaper than seeding `random.Random`."""

    __slots__ = ("state",)

    def __init__(self, state: int) -> None:
        self.state = state

    def below(self, limit: int) -> int:
        self.state = state = step(b"", self.state)
        return state % limit

    def numbers(self, count: int) -> Sequence[int]:
        """Many 30-bit numbers at once: a run from a fixed table, from a drawn start and with a drawn step."""
        self.state = state = step(b"", self.state)
        if count > _LONGEST_RUN:
            return [self.below(2**30) for _ in range(count)]
        start, skip = state & 0x7FFF, (state >> 59) + 1
        return _TABLE[start : start + count * skip : skip]

    def uniform(self) -> float:
        return self.below(2**53) / 2**53

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def weighted(self, weights: Sequence[float]) -> int:
        """An index, drawn in proportion to weights that are not all zero."""
        mark = self.uniform() * sum(weights)
        for index, weight in enumerate(weights):
            mark -= weight
            if mark < 0:
                return index
        return max(range(len(weights)), key=weights.__getitem__)

    def shuffled(self, items: Sequence[T]) -> list[T]:
        count = len(items)
        if count < 2:
            return list(items)
        if count > _LONGEST_SORT:
            order = np.frombuffer(shake_128(self.below(MASK).to_bytes(8, "little")).digest(8 * count), "<u8").argsort()
        else:
            start = self.below(2**15)
            order = _RANKS[start : start + count].argsort()
        return list(itemgetter(*order.tolist())(items))
