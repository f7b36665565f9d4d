"""Find a text's opinions, and read each in its context."""

from __future__ import annotations

from dataclasses import replace
from functools import cache

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.negation import Kind, Negation, find_negations
from sibyl_hf.text.opinions.opinion import FAINT, SURE, WEAK, Opinion
from sibyl_hf.text.opinions.phrases import opening_words, phrase_at
from sibyl_hf.text.opinions.single_words import word_at
from sibyl_hf.text.words import Words, word_set

_TAKEN_FOR_GRANTED = word_set("work works worked working buy fit last function")
"""Words that give an opinion only when they are denied: "it doesn't work"."""
_SUPPOSING = word_set("if wish unless hoped hoping hope expected expecting supposed whether tries trying wants")
_UNREAL = word_set("could should might")
_LESSENING = ("lack of", "short on", "devoid of", "less than")
_BRIDGES = word_set("to be been too that all at as much a an the think it is was 's one of any so")
"""Words that do not weaken the tie between a cue and an opinion: "I don't think it is all that good"."""

_REACH = 6
"""How many words back a negation or a "wish" still colours an opinion. "Don't think it is all that good" takes six."""
WORDS_WORTH_AN_OPINION = 50
"""Words outside the lexicon carry some sentiment too, so a long text is harder to sway than a short one."""


def find_opinions(words: Words, negations: list[Negation] | None = None) -> list[Opinion]:
    """Every opinion in a text, in order. Pass its negations if they are known already.

    Examples:
        >>> words = Words("The view is lovely, but the beds are not comfortable.")
        >>> [(words.at(opinion.words), opinion.sign) for opinion in find_opinions(words)]
        [(['lovely'], 1), (['comfortable'], -1)]
    """
    if negations is None:
        negations = find_negations(words)
    governing = {index: negation for negation in negations for index in negation.scope}
    found = []
    read_up_to = 0
    for index in words.positions_of(_opening_words()):
        if index < read_up_to:
            continue
        opinion = phrase_at(words, index) or word_at(words, index)
        if opinion is None and words[index] in _TAKEN_FOR_GRANTED and index in governing:
            opinion = Opinion(range(index, index + 1), 1, WEAK)
        if opinion is None:
            continue
        read_up_to = opinion.words.stop
        if opinion.sign:
            found.append(_in_context(words, opinion, governing.get(index)))
    return found


@cache
def _opening_words() -> frozenset[str]:
    return frozenset([*opening_words(), *lexicon.polarity(), *_TAKEN_FOR_GRANTED])


def _in_context(words: Words, opinion: Opinion, negation: Negation | None) -> Opinion:
    """Apply negation, and set aside what is only wished for or supposed."""
    index = opinion.words.start
    if _is_supposed(words, index, is_negated=negation is not None):
        return replace(opinion, weight=FAINT, opposites=())
    if words[index - 1] in ("less", "least") or words.phrase(index - 2, index) in _LESSENING:  # "A lack of charm"
        return replace(opinion, sign=-opinion.sign, opposites=())
    if negation is None or negation.kind in (Kind.IDIOM, Kind.ANSWER):
        return opinion
    if negation.kind in (Kind.DENIAL, Kind.COMMAND) and index - negation.cue.stop < _REACH:
        return _denied(words, opinion, negation)
    return replace(opinion, weight=WEAK, opposites=())  # In a question or far from the cue, it may point either way.


def _is_supposed(words: Words, index: int, is_negated: bool) -> bool:
    """As in "I wish it were good", "it could be good" and "it would have been good"."""
    for back in range(index - 1, index - 1 - _REACH, -1):
        word = words[back]
        if word in grammar.CLAUSE_MARKS or word in (",", "but"):
            return False
        is_unreal = word in _UNREAL and not is_negated  # "I could not enjoy it" is a fact.
        if is_unreal or word in _SUPPOSING or words.phrase(back, back + 2) == "would have":
            return True
    return False


def _denied(words: Words, opinion: Opinion, negation: Negation) -> Opinion:
    """An opinion with its sign turned by a negation. It is a sure one if the cue bears directly on it."""
    index = opinion.words.start
    between = words.between(negation.cue.stop, index)
    full_words = [word for word in between if word not in _BRIDGES and not grammar.is_adverb(word)]
    is_direct = len(full_words) <= 1  # There is room for one verb: "does not look good".
    # "Not the worst" is no praise, so "not the best" is not its opposite.
    is_compared = words[index].endswith("est") or any(word in ("as", "most", "quite") for word in between)
    return replace(
        opinion,
        sign=-opinion.sign,
        weight=SURE if is_direct else opinion.weight,
        opposites=opinion.opposites if is_direct and not is_compared else (),
        negation=negation,
    )


def evidence(text: str) -> float:
    """Roughly how much a text already says for its label, counted in opinions. It says at least one."""
    words = text.lower().split()
    polar = lexicon.polarity()
    opinions = sum(word.strip(".,!?;:\"'()") in polar for word in words)
    return max(1.0, opinions) + len(words) / WORDS_WORTH_AN_OPINION
