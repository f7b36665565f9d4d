"""The words on which a label may hang, and which a label-keeping transform therefore spares."""

from __future__ import annotations

import re
import unicodedata
from functools import cache

from sibyl_hf.text import lexicon
from sibyl_hf.text.scripts import is_simply_spelled


@cache
def spared_words(task: str | None) -> frozenset[str]:
    """The words, in lower case, that may be neither touched nor brought in. A topic hangs on none of them.

    They are English opinions, abuse, contrasts and negations, and the common negations of other languages.
    """
    if task == "topic":
        return frozenset()
    pivots = lexicon.listed("words", "pivots", "negations of other languages")
    return frozenset([*lexicon.polarity(), *lexicon.table("offensive"), *pivots])


@cache
def spared_spellings(task: str | None) -> frozenset[str]:
    """`spared_words` in each letter case, and with accents written either way. That saves converting every word."""
    spellings = set()
    for word in spared_words(task):
        cases = [word, word.title(), word.upper()]
        if not word.isascii():
            cases.append(word.replace("i", "İ").upper())  # As Turkish writes capitals
            cases += [unicodedata.normalize("NFD", case) for case in cases]
        spellings.update(cases)
    return frozenset(spellings)


def carries_label(word: str, spared: frozenset[str]) -> bool:
    """Whether a word as a whole must stay: it is one of the `spared_spellings`, or has a negation inside it."""
    return word in spared or bool(spared and negations_inside(word))


def negations_inside(word: str) -> list[str]:
    """The negations that are part of a word, as in Chinese or Korean, each with the character on either side.

    Examples:
        >>> negations_inside("这部电影不好看")
        ['影不好']
    """
    return [] if is_simply_spelled(word) else _negation_inside().findall(word)


@cache
def _negation_inside() -> re.Pattern[str]:
    negations = sorted(lexicon.listed("words", "negations inside words"))
    return re.compile(f".?(?:{'|'.join(negations)}).?")
