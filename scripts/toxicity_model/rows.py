"""A training row, and the word lists that say which of its labels a source leaves open."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from datasets import Dataset

from sibyl_hf.data.labels import UNKNOWN
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES
from sibyl_hf.text import lexicon

HARMLESS = (0.0,) * len(TOXICITY_ATTRIBUTES)


class Row(NamedTuple):
    """A text, a probability or `UNKNOWN` for each attribute, and where it came from."""

    text: str
    labels: tuple[float, ...]
    source: str

    @property
    def toxic(self) -> float:
        return self.labels[0]

    @property
    def words(self) -> int:
        return len(self.text.split())


def as_dataset(rows: Sequence[Row]) -> Dataset:
    return Dataset.from_dict({"text": [row.text for row in rows], "label": [list(row.labels) for row in rows]})


def labels(**known: float) -> tuple[float, ...]:
    """A label vector in which every attribute that is not named is unknown."""
    return tuple(float(known.get(name, UNKNOWN)) for name in TOXICITY_ATTRIBUTES)


def words_of(text: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", text.lower().replace("'", "").replace("’", ""))


def has_any(text: str, *headings: str) -> bool:
    """Whether a text has a word from these lists of abuse.txt."""
    return not lexicon.listed("abuse", *headings).isdisjoint(words_of(text))


@cache
def plain_insults() -> frozenset[str]:
    return lexicon.listed("abuse", "insults") - lexicon.listed("abuse", "mild", "literal")


def is_rude(text: str) -> bool:
    """Whether a text may be toxic for its wording, whatever it says of a group."""
    return has_any(text, "expletives") or not plain_insults().isdisjoint(words_of(text))
