"""What each attack may do to a word, and how close the result must stay."""

from __future__ import annotations

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import cache
from math import cos, pi

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.data.draws import MASK, Draws
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.models.inference import embeddings, load_shared, unit_rows
from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.words import Words
from sibyl_hf.transforms import HomoglyphSwap, RandomCharDel, RandomCharInsert, RandomCharSubst, RandomCharSwap

_LEAST_COSINE_BY_PART = {"a": 0.36, "r": 0.45, "n": 0.55, "v": 0.6}
"""For adjectives, adverbs, nouns and verbs. The last two drift furthest from their sense, so must embed closest."""
_PART_BY_TAG = {"JJ": "a", "RB": "r", "NN": "n", "VB": "v"}
_STRICTEST_PART = "v"
_TEXTFOOLER_NEIGHBOURS = 50
_TEXTBUGGER_NEIGHBOURS = 5
_CONTEXT_ANGULAR_SIMILARITY = 0.75
_CONTEXT_COSINE = cos(pi * (1 - _CONTEXT_ANGULAR_SIMILARITY))
_DEEPWORDBUG_EDITS = 15
"""A swap is two steps of Levenshtein distance, so this many edits stay within the original recipe's 30."""
_DEEPWORDBUG_TYPOS = (RandomCharSwap(), RandomCharSubst(), RandomCharDel(), RandomCharInsert())
_TEXTBUGGER_TYPOS = (RandomCharDel(), RandomCharSwap(), HomoglyphSwap())
_TEXTS_REMEMBERED = 100_000
_NO_OPINION = 0


class Encoder:
    """A small sentence encoder, which remembers what it has seen."""

    def __init__(self, name: str = SMALL_ENCODER) -> None:
        self._name = name
        self._known: dict[str, NDArray[np.float32]] = {}

    def cosines(self, text: str, others: Sequence[str]) -> NDArray[np.float32]:
        """How close each of the others is to the text."""
        if len(self._known) > _TEXTS_REMEMBERED:
            self._known.clear()
        missing = [one for one in dict.fromkeys([text, *others]) if one not in self._known]
        if missing:
            model, tokenizer = load_shared(self._name, "AutoModel")
            vectors = unit_rows(embeddings(model, tokenizer, missing)).astype(np.float32)
            self._known.update(zip(missing, vectors, strict=True))
        return np.array([self._known[other] @ self._known[text] for other in others])


def _part_of_speech(words: Words, index: int, listed_parts: Container[str]) -> str | None:
    """An opinion that can be an adjective is one. Otherwise the context decides, or else the word's usual tag."""
    word = words[index]
    if word in lexicon.polarity() and "a" in listed_parts:
        return "a"
    return grammar.part_of_speech(words, index) or _PART_BY_TAG.get(grammar.tag(word)[:2])


def _neighbours(words: Words, index: int, encoder: Encoder, most: int) -> list[str]:
    """Words of nearly the same meaning, the closest first. A name has none."""
    by_part = lexicon.relation("neighbours").get(words[index])
    if not by_part or words.is_name(index):
        return []
    part = _part_of_speech(words, index, by_part)
    first_listed = next(iter(by_part.values()))
    options = by_part.get(part or "") or first_listed
    cosines = encoder.cosines(words[index], options).tolist()
    least_cosine = _LEAST_COSINE_BY_PART[part or _STRICTEST_PART]
    ranked = sorted(zip(cosines, options, strict=True), reverse=True)
    return [option for cosine, option in ranked if cosine >= least_cosine][:most]


def _textfooler(words: Words, index: int, draws: Draws, encoder: Encoder) -> list[str]:
    return _neighbours(words, index, encoder, _TEXTFOOLER_NEIGHBOURS)


def _deepwordbug(words: Words, index: int, draws: Draws, encoder: Encoder) -> list[str]:
    return [typo.change(words[index], draws.below(MASK)) or "" for typo in _DEEPWORDBUG_TYPOS]


def _textbugger(words: Words, index: int, draws: Draws, encoder: Encoder) -> list[str]:
    """The word with a space in it, with typos that spare its first and last letters, and its closest neighbours."""
    word = words[index]
    cut = 1 + draws.below(len(word) - 1)
    candidates = [f"{word[:cut]} {word[cut:]}"]
    inner = word[1:-1]
    if len(inner) > 1:
        changed = [typo.change(inner, draws.below(MASK)) for typo in _TEXTBUGGER_TYPOS]
        candidates += [f"{word[0]}{new}{word[-1]}" for new in changed if new]
    return candidates + _neighbours(words, index, encoder, _TEXTBUGGER_NEIGHBOURS)


@dataclass(frozen=True)
class AttackRecipe:
    """What an attack may do.

    Attributes:
        blank: What stands in for a word, to measure its importance.
        candidates: Gives the replacements to try for the word at an index.
        cosine: The least similarity of an edit's context to the original's, if there is such a limit.
        max_edits: The most words to change.
    """

    blank: str
    candidates: Callable[[Words, int, Draws, Encoder], list[str]]
    cosine: float | None = None
    max_edits: int = 1000


RECIPES = {
    "textfooler": AttackRecipe(blank="", candidates=_textfooler, cosine=_CONTEXT_COSINE),
    "deepwordbug": AttackRecipe(blank="[UNK]", candidates=_deepwordbug, max_edits=_DEEPWORDBUG_EDITS),
    "textbugger": AttackRecipe(blank="", candidates=_textbugger, cosine=_CONTEXT_COSINE),
}


@cache
def _label_changing_words() -> frozenset[str]:
    """Negations and contrasts, words of harm, and words that make an opinion neutral."""
    return lexicon.listed("words", "pivots") | lexicon.listed("abuse", "harms") | lexicon.listed("opinions", "neutral")


def keeps_label(old: str, new: str) -> bool:
    """Whether a replacement brings in no negation, no opposite and no opinion that was not there."""
    if new == old or not new.strip():
        return False
    polarity = lexicon.polarity()
    opposites = {word for options in lexicon.relation("antonyms").get(old, {}).values() for word in options}

    def is_safe(word: str) -> bool:
        adds_no_opinion = polarity.get(word, _NO_OPINION) in (_NO_OPINION, polarity.get(old))
        return adds_no_opinion and word not in opposites and word not in _label_changing_words()

    return all(map(is_safe, new.split()))
