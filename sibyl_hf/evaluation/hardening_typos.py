"""Misspell texts heavily, and mostly in the words that tell their class.

A transform makes one slip in a word that it picks at random, which seldom changes a prediction and so teaches little.
"""

from __future__ import annotations

from collections.abc import Callable
from random import Random
from string import digits, punctuation

import numpy as np
import regex
from sklearn.feature_extraction.text import CountVectorizer

from sibyl_hf.data.columns import Text
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.models.inputs import joined
from sibyl_hf.text.edits import splice
from sibyl_hf.text.protection import hide_defaults
from sibyl_hf.text.scripts import LETTERS, by_grapheme
from sibyl_hf.transforms import typos

MISSPELLINGS = (
    typos.RandomCharDel,
    typos.RandomCharInsert,
    typos.RandomCharMove,
    typos.RandomCharSubst,
    typos.RandomCharSwap,
    typos.RandomSwapQwerty,
    typos.HomoglyphSwap,
)
"""A reader sees through these, so here they may touch any word. Elsewhere, opinions and negations are spared."""

_WORD = regex.compile(LETTERS)
_FEWEST_LETTERS = 3
_SHARES_OF_WORDS = (0.15, 0.75)
"""Each text has a share of its words misspelt that is drawn from this range."""
_HIGHEST_CHANCE = 0.9
_SLIPS_A_WORD = {1: 0.5, 2: 0.3, 3: 0.15, 4: 0.05}
"""One slip teaches the model to read a word anyway. Several teach it that an unreadable word is no sign of a class."""
_RANDOM_BITS = 40
_ROWS_COUNTED = 20_000
_PRIOR_ROWS = 2
"""A word is counted as if it also stood in this many average rows, so that one row does not make it telling."""
_LEAST_WEIGHT = 0.1
_WEIGHT_OF_A_NEW_WORD = 0.4


def _digit_for_a_letter(word: str, number: int) -> str:
    return _with_one_of(digits, word, number)


def _mark_for_a_letter(word: str, number: int) -> str:
    return _with_one_of(punctuation, word, number)


def _with_one_of(characters: str, word: str, number: int) -> str:
    choice, at = divmod(number, len(word))
    return f"{word[:at]}{characters[choice % len(characters)]}{word[at + 1 :]}"


def _stray_space(word: str, number: int) -> str:
    at = 1 + number % (len(word) - 1)
    return f"{word[:at]} {word[at:]}"


_SLIPS: dict[Callable[[str, int], str | None], float] = {
    **{kind().change: 1.0 for kind in MISSPELLINGS},
    _digit_for_a_letter: 1.0,
    _mark_for_a_letter: 1.5,
    _stray_space: 0.5,
}
"""Each way to slip, and how often it is drawn. The last three split a word, as no transform does."""


def _word_weights(rows: Sources) -> dict[str, float]:
    """For each word, how far the classes of the rows that have it are from the classes of all rows."""
    words_by_row = [_WORD.findall(joined(text).lower()) for text in rows.texts]
    if not any(words_by_row):
        return {}
    counter = CountVectorizer(analyzer=set)
    class_counts = counter.fit_transform(words_by_row).T @ rows.labels
    usual_shares = rows.labels.mean(axis=0)
    class_counts += _PRIOR_ROWS * usual_shares
    shares = class_counts / class_counts.sum(axis=1, keepdims=True)
    distances = np.abs(shares - usual_shares).sum(axis=1)
    return dict(zip(counter.get_feature_names_out(), _LEAST_WEIGHT + distances, strict=True))


class Misspeller:
    """A function that misspells a text. Links, addresses and markup stay as they are.

    Args:
        rows: Labelled rows, which show what words tell a class.
        seed: Decides every draw.
    """

    def __init__(self, rows: Sources, seed: int) -> None:
        self._weights = _word_weights(rows.sample(_ROWS_COUNTED, seed))
        self._random = Random(seed)

    def __call__(self, text: Text) -> Text:
        return self._misspelt_text(text) if isinstance(text, str) else tuple(map(self._misspelt_text, text))

    def _misspelt_text(self, text: str) -> str:
        words = [word for word in _WORD.finditer(hide_defaults(text)) if len(word[0]) >= _FEWEST_LETTERS]
        if not words:
            return text
        weights = np.array([self._weights.get(word[0].lower(), _WEIGHT_OF_A_NEW_WORD) for word in words])
        share = self._random.uniform(*_SHARES_OF_WORDS)
        chances = np.minimum(share * weights / weights.mean(), _HIGHEST_CHANCE)
        chosen = [word for word, chance in zip(words, chances, strict=True) if self._random.random() < chance]
        return splice(text, [(word.start(), word.end(), self._misspelt_word(word[0])) for word in chosen])

    def _misspelt_word(self, word: str) -> str:
        [count] = self._random.choices(list(_SLIPS_A_WORD), list(_SLIPS_A_WORD.values()))
        for slip in self._random.choices(list(_SLIPS), list(_SLIPS.values()), k=count):
            letters = by_grapheme(word)
            if len(letters) >= _FEWEST_LETTERS:
                word = slip(letters, self._random.getrandbits(_RANDOM_BITS)) or word
        return word
