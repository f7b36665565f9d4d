"""Opinions that are no single polar word: set phrases, ratings, emoji, "too slow" and "will be back"."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.opinions.opinion import SURE, Opinion
from sibyl_hf.text.words import Words, word_set

_RETURN_VERBS = word_set("be go come return buy order purchase stay eat use visit")
_RETURNING = re.compile(
    r"(?:be (?:going |coming )?|go |come )back\b"  # "Will be back"
    r"|(?:be returning|return)(?= again| here| \W|$)"  # "Will return.", unlike "will return the phone"
    r"|(?:buy|order|purchase|stay|eat|use|visit) (?:\w+ ){0,3}again\b"  # "Would buy from them again"
)
_LONGEST_RETURNING = 5
"""The most words that `_RETURNING` matches."""
_PROMISING = word_set("will would won't wont wouldn't wo n't")
_SIGN_OF_STARS = dict.fromkeys(("1", "2", "one", "two", "zero"), -1) | dict.fromkeys(("4", "5", "four", "five"), 1)


class _SetPhrase(NamedTuple):
    words: list[str]
    sign: int
    opposite: str


def phrase_at(words: Words, index: int) -> Opinion | None:
    """The opinion that starts at a position, if it is of one of these kinds.

    An idiom such as "a great deal" gives an opinion of sign 0, so that its words are not taken for praise.
    """
    return (
        _promise_to_return(words, index)
        or _set_phrase(words, index)
        or _rating_or_emoji(words, index)
        or _excess(words, index)
    )


def opening_words() -> set[str]:
    """Every word at which `phrase_at` may find something."""
    return {*_RETURN_VERBS, *_set_phrases(), *_sign_of_score(), *lexicon.emoji_signs(), "star", "stars", "too"}


def _promise_to_return(words: Words, index: int) -> Opinion | None:
    """After "will" or "would", "be back" and "buy it again" say that the writer was satisfied."""
    if words[index] not in _RETURN_VERBS:
        return None
    auxiliary = words[grammar.before_adverbs(words, index)]
    is_promised = auxiliary in _PROMISING or auxiliary.endswith(("'ll", "'d"))
    match = _RETURNING.match(words.phrase(index, index + _LONGEST_RETURNING))
    if not (is_promised and match):
        return None
    return Opinion(range(index, index + len(match[0].split())), 1, SURE, part="v")


def _set_phrase(words: Words, index: int) -> Opinion | None:
    """A phrase from `opinions.txt`, such as "waste of money"."""
    for phrase in _set_phrases().get(words[index], ()):
        positions = range(index, index + len(phrase.words))
        if words.at(positions) != phrase.words:
            continue
        if phrase.opposite:
            return Opinion(positions, phrase.sign, SURE, [phrase.opposite], "phrase")
        return Opinion(positions, phrase.sign, SURE)
    return None


def _rating_or_emoji(words: Words, index: int) -> Opinion | None:
    """As in "five stars", "9/10" and "😍"."""
    word = words[index]
    if word in ("star", "stars"):
        sign = _SIGN_OF_STARS.get(words[index - 1])
    else:
        sign = _sign_of_score().get(word) or lexicon.emoji_signs().get(word)
    return Opinion(range(index, index + 1), sign, SURE) if sign else None


def _excess(words: Words, index: int) -> Opinion | None:
    """Too much of anything is blame: "too sweet", "too many"."""
    after = words[index + 1]
    if words[index] == "too" and (grammar.tag(after) in ("JJ", "VBN") or after in ("much", "many", "often")):
        return Opinion(range(index, index + 2), -1, SURE)
    return None


@cache
def _set_phrases() -> dict[str, list[_SetPhrase]]:
    """The listed phrases and idioms by their first word, longest first."""
    phrases = [_SetPhrase(idiom.split(), 0, "") for idiom in lexicon.listed_phrases("opinions", "idioms")]
    for line in lexicon.sections("opinions")["phrases"]:  # A line reads "- phrase > its opposite".
        mark, _, entry = line.partition(" ")
        phrase, _, opposite = entry.partition(" > ")
        phrases.append(_SetPhrase(phrase.split(), 1 if mark == "+" else -1, opposite))
    by_first_word: dict[str, list[_SetPhrase]] = {}
    for one in sorted(phrases, key=lambda one: len(one.words), reverse=True):
        by_first_word.setdefault(one.words[0], []).append(one)
    return by_first_word


@cache
def _sign_of_score() -> dict[str, int]:
    """Scores such as "9/10". The middling ones, 3/5, 5/10 and 6/10, take no side."""
    low = [f"{score}/5" for score in range(3)] + [f"{score}/10" for score in range(5)]
    high = ["4/5", "5/5"] + [f"{score}/10" for score in range(7, 11)]
    return dict.fromkeys(low, -1) | dict.fromkeys(high, 1)
