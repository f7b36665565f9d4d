"""Transforms that make a text say the opposite: antonyms, and adding or removing a negation.

Under the sentiment task they share one procedure, in `_OpinionFlip`. Under any other, each edits a share of the words.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text import grammar
from sibyl_hf.text.negation import Negation, find_negations, has_cue
from sibyl_hf.text.opinions import Opinion, find_opinions, prevailing_side, total_weight
from sibyl_hf.text.opinions.long_texts import is_long, long_text_move
from sibyl_hf.text.opinions.reversal import is_trustworthy
from sibyl_hf.text.protection import touches_hidden
from sibyl_hf.text.rewrites.affirm import remove_negation
from sibyl_hf.text.rewrites.negate_opinion import negate_opinion
from sibyl_hf.text.rewrites.negate_verb import negate_verb
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.transforms.editing import Rated, Transmutation
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.rows import Setting
from sibyl_hf.transforms.sentiment_labels import leaning, mirrored
from sibyl_hf.transforms.word_swaps import RelationSwap

_RECENT_EDITS = 8
"""Flips come in the text's order, so one can overlap only the last few edits. Checking all would be quadratic."""
_DENIED_BLAME = 0.5
"""How much of a complaint's weight "not" turns in a long text. "Not terrible" ends the blame, but is no praise."""


class _Flip(NamedTuple):
    """Edits, and the opinions that they turn round."""

    edits: list[Edit]
    opinions: list[Opinion]


class _Reading:
    """A text's words, negations and opinions. Protected opinions count too, though they cannot be edited."""

    def __init__(self, text: str) -> None:
        self.words = Words(text)
        self.negations = find_negations(self.words)
        self.opinions = find_opinions(self.words, self.negations)

    def takes_both_sides(self) -> bool:
        return {opinion.sign for opinion in self.opinions if opinion.is_sure} == {-1, 1}

    def opinions_in(self, scope: range) -> list[Opinion]:
        first = bisect_left(self.opinions, scope.start, key=_position)
        stop = bisect_left(self.opinions, scope.stop, key=_position)
        return self.opinions[first:stop]


def _position(opinion: Opinion) -> int:
    return opinion.words.start


class _OpinionFlip(Transmutation, Rated, register=False):
    """Under the sentiment task, turns every opinion that supports the label, at any `rate` above 0.

    The label moves by the share of that support which was turned. Opinions that already point the
    other way are left alone, so no two flips can cancel. A long text that would end up mixed is left unchanged.
    """

    def flips(self, reading: _Reading, support: list[Opinion], draws: Draws) -> Iterator[_Flip]:
        """Ways to turn the supporting opinions round, in the text's order."""
        raise NotImplementedError

    def strength(self, side: int) -> float:
        """How much of an opinion's weight a flip takes away from this side to the other, in a long text."""
        return 1.0

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        if self.rate == 0:
            return [], label
        reading = _Reading(text)
        side = leaning(label, setting.classes)
        if side is None:
            if label and reading.takes_both_sides():
                return [], label  # Without class names, nothing says which of the two the label is on.
            side = prevailing_side(reading.opinions)
        support = [opinion for opinion in reading.opinions if opinion.sign == side]
        edits, flipped = _combined(self.flips(reading, support, draws), side, view)
        if not (edits and is_trustworthy(reading.words, reading.negations, support, flipped)):
            return [], label
        turned = total_weight(flipped)
        if not is_long(reading.words):
            return edits, mirrored(label, setting.classes, turned / total_weight(support))
        share = long_text_move(reading.words, reading.opinions, support, turned * self.strength(side))
        if share is None:
            return [], label
        return edits, mirrored(label, setting.classes, share)


def _combined(flips: Iterable[_Flip], side: int, view: str) -> _Flip:
    """All the flips that can be made together, as one."""
    edits: list[Edit] = []
    flipped: dict[int, Opinion] = {}
    for flip in flips:
        turns_only_support = {opinion.sign for opinion in flip.opinions} == {side}
        turns_one_back = any(_position(opinion) in flipped for opinion in flip.opinions)
        if not turns_only_support or turns_one_back:
            continue
        if _overlap(flip.edits, edits[-_RECENT_EDITS:]) or any(touches_hidden(view, edit) for edit in flip.edits):
            continue
        edits += flip.edits
        flipped |= {_position(opinion): opinion for opinion in flip.opinions}
    return _Flip(edits, list(flipped.values()))


def _overlap(edits: list[Edit], others: list[Edit]) -> bool:
    return any(
        start < other_end and other_start < end for start, end, _ in edits for other_start, other_end, _ in others
    )


class ChangeAntonym(_OpinionFlip, RelationSwap):
    """Replaces words with their opposites.

    Examples:
        >>> ChangeAntonym(classes=["negative", "positive"])({"text": "The room was clean.", "label": 1})
        {'text': 'The room was filthy.', 'label': [1.0, 0.0]}
    """

    family = Family.OPINION_FLIPS
    example = "The room was clean and the staff were friendly."
    relation = "antonyms"

    def spared(self, task: str | None) -> frozenset[str]:
        return frozenset()

    def flips(self, reading: _Reading, support: list[Opinion], draws: Draws) -> Iterator[_Flip]:
        words = reading.words
        used = set(words.lower)
        for opinion in support:
            if opinion.opposites:
                unused = [word for word in opinion.opposites if word not in used]
                new = draws.choice(unused or opinion.opposites)
                used.add(new)
                yield _Flip(words.replace(opinion.words.start, new, count=len(opinion.words)), [opinion])
            elif opinion.negation and words[opinion.negation.cue.start] == "no":
                yield from _affirmed(reading, opinion.negation)  # The opposite of "no problems" is "some problems".


class AddNegation(_OpinionFlip):
    """Adds "not" to a statement, and mends the grammar around it.

    Examples:
        >>> AddNegation()("She bought some tea.")
        'She did not buy any tea.'
        >>> AddNegation(classes=["negative", "positive"])({"text": "I loved this film.", "label": 1})
        {'text': 'I did not love this film.', 'label': [1.0, 0.0]}
    """

    family = Family.OPINION_FLIPS
    example = "I loved this film."

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words = Words(text)
        negated = _negated_positions(find_negations(words))
        verbs = [
            index for index, word in enumerate(words.lower) if grammar.may_be_finite(word) and index not in negated
        ]
        # The first verb of a sentence is usually its main one, so those are tried before the others.
        first_verbs = {grammar.sentence_start(words, index): index for index in reversed(verbs)}
        return self.choose(text, _negate_one_a_sentence(words, draws.shuffled(list(first_verbs.values())) + verbs))

    def flips(self, reading: _Reading, support: list[Opinion], draws: Draws) -> Iterator[_Flip]:
        already_negated = _negated_positions(reading.negations)
        for opinion in support:
            if _position(opinion) in already_negated:
                continue
            negated = negate_opinion(reading.words, opinion)
            if negated:
                yield _Flip(negated.edits, reading.opinions_in(negated.scope))

    def strength(self, side: int) -> float:
        return _DENIED_BLAME if side < 0 else 1.0


def _negate_one_a_sentence(words: Words, verbs: list[int]) -> Iterator[list[Edit]]:
    done = set()
    for index in verbs:
        sentence = grammar.sentence_start(words, index)
        edits = None if sentence in done else negate_verb(words, index)
        if edits:
            done.add(sentence)
            yield edits


def _negated_positions(negations: list[Negation]) -> set[int]:
    """Every position in a clause that has a negation."""
    return {index for negation in negations for index in range(negation.clause_start, negation.scope.stop)}


class RemoveNegation(_OpinionFlip):
    """Takes "not" out of a statement, and mends the grammar around it.

    Examples:
        >>> RemoveNegation(classes=["negative", "positive"])({"text": "I did not like it.", "label": 0})
        {'text': 'I liked it.', 'label': [0.0, 1.0]}
    """

    family = Family.OPINION_FLIPS
    example = "The journey was not bad at all."

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        if not has_cue(text):
            return []
        words = Words(text)
        negations = draws.shuffled(find_negations(words))
        return self.choose(text, (remove_negation(words, negation) for negation in negations))

    def flips(self, reading: _Reading, support: list[Opinion], draws: Draws) -> Iterator[_Flip]:
        negations = [opinion.negation for opinion in support if opinion.negation]
        for negation in dict.fromkeys(negations):  # Each once, in order
            yield from _affirmed(reading, negation)


def _affirmed(reading: _Reading, negation: Negation) -> Iterator[_Flip]:
    edits = remove_negation(reading.words, negation)
    if edits:
        yield _Flip(edits, reading.opinions_in(negation.scope))
