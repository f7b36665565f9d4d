"""What each attack may do to a word, and how close the result must stay."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from math import cos, pi
from typing import Any

import numpy as np

from sibyl_hf.data.draws import MASK, Draws
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.models.inference import embeddings, load_shared, unit_rows
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.words import Words
from sibyl_hf.transforms import HomoglyphSwap, RandomCharDel, RandomCharInsert, RandomCharSubst, RandomCharSwap

_WORD_COSINE = {"a": 0.36, "r": 0.45, "n": 0.55, "v": 0.6}
"""Nouns and verbs drift furthest from their sense, so they must embed closest."""
_TYPOS = (RandomCharSwap(), RandomCharSubst(), RandomCharDel(), RandomCharInsert())
_BUGS = (RandomCharDel(), RandomCharSwap(), HomoglyphSwap())


class Encoder:
    """A small sentence encoder, which remembers what it has seen."""

    def __init__(self, name: str = SMALL_ENCODER) -> None:
        self._name = name
        self._known: dict[str, Any] = {}

    def cosines(self, text: str, others: Sequence[str]) -> Any:
        if len(self._known) > 100_000:
            self._known.clear()
        if missing := [one for one in dict.fromkeys([text, *others]) if one not in self._known]:
            vectors = unit_rows(embeddings(*load_shared(self._name, "AutoModel"), missing)).astype(np.float32)
            self._known.update(zip(missing, vectors, strict=True))
        return np.array([self._known[other] @ self._known[text] for other in others])


def _neighbours(words: Words, index: int, encoder: Encoder, most: int) -> list[str]:
    entries = lexicon.relation("neighbours").get(words[index], {})
    part = g.part_of_speech(words, index) or {"NN": "n", "JJ": "a", "VB": "v", "RB": "r"}.get(g.tag(words[index])[:2])
    part = "a" if words[index] in lexicon.polarity() and "a" in entries else part
    options = [] if words.is_name(index) else entries.get(part or "") or next(iter(entries.values()), [])
    ranked = (
        sorted(zip(encoder.cosines(words[index], options).tolist(), options, strict=True), reverse=True)
        if options
        else []
    )
    return [option for cosine, option in ranked if cosine >= _WORD_COSINE[part or "v"]][:most]


def _textfooler(words: Words, index: int, draws: Draws, encoder: Encoder) -> list[str]:
    return _neighbours(words, index, encoder, 50)


def _deepwordbug(words: Words, index: int, draws: Draws, encoder: Encoder) -> list[str]:
    return [typo.change(words[index], draws.below(MASK)) or "" for typo in _TYPOS]


def _textbugger(words: Words, index: int, draws: Draws, encoder: Encoder) -> list[str]:
    word = words[index]
    inner, cut = word[1:-1], 1 + draws.below(len(word) - 1)
    changed = [bug.change(inner, draws.below(MASK)) for bug in _BUGS] if len(inner) > 1 else []
    bugs = [f"{word[0]}{new}{word[-1]}" for new in changed if new]
    return [f"{word[:cut]} {word[cut:]}", *bugs, *_neighbours(words, index, encoder, 5)]


@dataclass(frozen=True)
class AttackRecipe:
    """`blank` stands in for a word to measure its importance. `cosine` is the least similarity of an edit's context."""

    blank: str
    candidates: Callable[[Words, int, Draws, Encoder], list[str]]
    cosine: float | None = None
    max_edits: int = 1000


def _angular(similarity: float) -> float:
    return cos(pi * (1 - similarity))


RECIPES = {
    "textfooler": AttackRecipe("", _textfooler, _angular(0.75)),
    # A swap is two steps of Levenshtein distance, so 15 edits stay within the original's 30.
    "deepwordbug": AttackRecipe("[UNK]", _deepwordbug, max_edits=15),
    "textbugger": AttackRecipe("", _textbugger, _angular(0.75)),
}


@cache
def _unsafe() -> frozenset[str]:
    return lexicon.listed("words", "pivots") | lexicon.listed("abuse", "harms") | lexicon.listed("opinions", "neutral")


def keeps_label(old: str, new: str) -> bool:
    """Whether a replacement brings in no negation, no opposite and no opinion that was not there."""
    polarity, pivots = lexicon.polarity(), _unsafe()
    opposites = {word for options in lexicon.relation("antonyms").get(old, {}).values() for word in options}
    allowed = (0, polarity.get(old, 0))
    parts = new.split()
    return (
        bool(parts)
        and new != old
        and all(part not in pivots and part not in opposites and polarity.get(part, 0) in allowed for part in parts)
    )
