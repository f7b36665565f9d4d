"""Judge whether turning some of a text's opinions round gives a text whose label can be trusted.

Much sentiment is put without a listed word. "The phone is terrible, it died after a week" is no praise once
"terrible" has become "great". The rules here refuse such flips, at the price of leaving many texts alone.

The limits were tuned on the train splits of three sets of reviews, for a classifier's agreement with the new labels.
After changing one, run `benchmarks/label_quality.py`, which shows both that agreement and how many rows change.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from sibyl_hf.text import grammar
from sibyl_hf.text.negation import Negation
from sibyl_hf.text.opinions.opinion import Opinion, total_weight
from sibyl_hf.text.words import Words, word_set

_MANY_OPINIONS = 4
"""From this weight of opinions on, their count is a fair measure of a text, and a soft label will do."""
_SEVERAL_SENTENCES = 3
"""In fewer sentences, an opinion that stays contradicts a flipped one. In more, they read as a mixed review."""

# The more words a text has for each flipped opinion, the likelier it is that some of them still take the old side.
_WORDS_A_FLIP_OF_ALL_PRAISE = 20
_WORDS_A_FLIP_OF_MOST_PRAISE = 6
_WORDS_A_FLIP_OF_BLAME = 12
"""Lower than for praise, since blame is more often put as a plain fact."""
_MOST = 0.6
"""The share of its praise that a text must lose, at least. Two opinions of three are enough, and one of two is not."""

_LONGEST_AFTERTHOUGHT = 6
"""More words than this after a comma or "and" make a statement of their own, even if no verb is recognised."""
_SHORTEST_RARE_ADJECTIVE = 8
"""Shorter unknown words are mostly names and typos."""

_JOINTS = grammar.CLAUSE_MARKS | grammar.SUBORDINATORS | word_set(", and & so that")
_CONCESSIONS = word_set("while yet despite although though still")
"""These set one opinion against another, and make no sense once both point the same way."""
_HEDGES = word_set("but however if only until sometimes bit little")
"""These go with a complaint: "a bit great" is no praise."""
_ADJECTIVE_ENDINGS = ("ing", "ed", "ble", "ive", "ous", "ful", "less", "ic", "ly", "ish", "ant", "ent", "y")


def is_trustworthy(
    words: Words, negations: Sequence[Negation], support: Sequence[Opinion], flipped: Sequence[Opinion]
) -> bool:
    """Whether the label can follow a flip.

    Args:
        words: The text before the flip.
        negations: Its negations.
        support: Its opinions that take the label's side.
        flipped: Those among them that are turned round. There is at least one.
    """
    share = total_weight(flipped) / total_weight(support)
    if total_weight(support) >= _MANY_OPINIONS and (share == 1 or _count_sentences(words) >= _SEVERAL_SENTENCES):
        return True
    if not any(opinion.is_sure for opinion in flipped) or _old_side_lingers(words, flipped):
        return False
    words_a_flip = words.word_count / total_weight(flipped)
    was_praise = flipped[0].sign > 0
    if was_praise and share == 1:
        return words_a_flip <= _WORDS_A_FLIP_OF_ALL_PRAISE
    if was_praise:
        return share > _MOST and words_a_flip <= _WORDS_A_FLIP_OF_MOST_PRAISE
    return share == 1 and words_a_flip <= _WORDS_A_FLIP_OF_BLAME and not _still_complains(words, negations, flipped)


def _count_sentences(words: Words) -> int:
    return 1 + sum(word in grammar.SENTENCE_ENDS for word in words.lower[:-1])


def _old_side_lingers(words: Words, flipped: Sequence[Opinion]) -> bool:
    positions = {index for opinion in flipped for index in opinion.words}
    rest = [word for index, word in enumerate(words.lower) if index not in positions]
    return (
        _gives_a_reason(words, after=max(positions))
        or any(_is_paired_with_one_that_stays(words, index, positions) for index in positions)
        or any(word in _CONCESSIONS or _may_be_unlisted_opinion(word) for word in rest)
    )


def _gives_a_reason(words: Words, after: int) -> bool:
    """Whether the sentence goes on with another clause, which usually backs the old opinion: "bad, it broke"."""
    rest = list(takewhile(lambda word: word not in grammar.SENTENCE_ENDS, words.lower[after + 1 :]))
    joint = next((index for index, word in enumerate(rest) if word in _JOINTS), len(rest))
    afterthought = rest[joint:]
    is_long = sum(word.isalpha() for word in afterthought) > _LONGEST_AFTERTHOUGHT
    return is_long or "but" in afterthought or any(map(grammar.is_finite_verb, afterthought))


def _is_paired_with_one_that_stays(words: Words, index: int, flipped: set[int]) -> bool:
    """Adjectives joined by "and" nearly always point the same way: "boring and long"."""
    for direction in (-1, 1):
        other = grammar.skip_adverbs(words, index + 2 * direction, direction)
        if words[index + direction] in ("and", "&") and other not in flipped and grammar.may_be(words[other], "a"):
            return True
    return False


def _may_be_unlisted_opinion(word: str) -> bool:
    """Whether a word is unknown to the lexicon and shaped like an adjective, as "indigestible" is."""
    return len(word) >= _SHORTEST_RARE_ADJECTIVE and not grammar.tag(word) and word.endswith(_ADJECTIVE_ENDINGS)


def _still_complains(words: Words, negations: Sequence[Negation], flipped: Sequence[Opinion]) -> bool:
    """Whether a negation or a hedge is left over: "Awful. Never again."."""
    if set(negations) - {opinion.negation for opinion in flipped}:
        return True
    # An opening "but" or "however" contrasts with some earlier text, and hedges nothing in this one.
    own_words = words.lower[1:] if words[0] in ("but", "however") else words.lower
    return not _HEDGES.isdisjoint(own_words)
