"""Transmutations that turn opinions round: antonyms, and adding or removing negation."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from itertools import takewhile

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negating import negate_verb, remove_negation
from sibyl_hf.text.negating_opinions import negate_opinion
from sibyl_hf.text.negation import Negation, find_negations, has_cue
from sibyl_hf.text.opinions import Opinion, find_opinions
from sibyl_hf.text.words import HIDDEN, Edit, Words, word_set
from sibyl_hf.transforms.editing import Rated, Transmutation, leaning, mirrored
from sibyl_hf.transforms.rows import Setting
from sibyl_hf.transforms.swaps import RelationSwap

Flip = tuple[list[Edit], list[Opinion]]
"""Edits, and the opinions that they turn."""
_MANY_OPINIONS = 4
"""From this weight of opinions on, their count is a fair measure of a longer text, and a soft label will do."""
_JOINTS = g.CLAUSE_MARKS | g.SUBORDINATORS | word_set(", and & so that")
_CONCESSIONS = word_set("while yet despite although though still")
_ADJECTIVE_ENDINGS = ("ing", "ed", "ble", "ive", "ous", "ful", "less", "ic", "ly", "ish", "ant", "ent", "y")
_HEDGES = word_set("but however if only until sometimes bit little")


class _Reading:
    """A text's words, negations and opinions. Protected opinions count, though they cannot be edited."""

    def __init__(self, text: str, view: str) -> None:
        self.words, self.view = Words(text), view
        self.negations = find_negations(self.words)

    @cached_property
    def opinions(self) -> list[Opinion]:
        return find_opinions(self.words, self.negations)

    def allows(self, edits: list[Edit]) -> bool:
        view = self.view
        return not any(
            HIDDEN in view[start:end] or (start == end and view[start - 1 : end + 1] == HIDDEN * 2)
            for start, end, _ in edits
        )


class _OpinionFlip(Transmutation, Rated, register=False):
    """Under the sentiment task, turns every opinion that supports the label, whatever the `rate`.

    The label moves by the share of that support which was turned. Opinions that already point the
    other way are left alone, so no two flips can cancel.
    """

    def flips(self, reading: _Reading, wanted: list[Opinion], draws: Draws) -> Iterator[Flip]:
        raise NotImplementedError

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        if self.rate == 0:
            return [], label
        reading, side = _Reading(text, view), leaning(label, setting.classes)
        balance = sum(opinion.sign * opinion.weight for opinion in reading.opinions)
        if side is None and label and len({opinion.sign for opinion in reading.opinions if opinion.weight >= 1}) > 1:
            return [], label  # Without class names, nothing says which side a mixed text's label is on.
        side = (balance > 0) - (balance < 0) if side is None else side
        support = [opinion for opinion in reading.opinions if opinion.sign == side]
        edits: list[Edit] = []
        turned: dict[int, Opinion] = {}
        for group, opinions in self.flips(reading, support, draws):
            fresh = opinions and not any(opinion.words.start in turned for opinion in opinions)
            apart = all(end <= a or b <= start for start, end, _ in group for a, b, _ in edits[-8:])
            if fresh and apart and reading.allows(group) and all(opinion.sign == side for opinion in opinions):
                edits += group
                turned |= {opinion.words.start: opinion for opinion in opinions}
        if not edits:
            return [], label
        moved, total = (sum(opinion.weight for opinion in group) for group in (turned.values(), support))
        countable = total >= _MANY_OPINIONS and (moved == total or _count_sentences(reading.words) > 2)
        if not countable and not _is_clear(reading, side, moved, total, list(turned.values())):
            return [], label
        return edits, mirrored(label, setting.classes, moved / total)


def _count_sentences(words: Words) -> int:
    return sum(word in g.SENTENCE_ENDS for word in words.lower[:-1]) + 1


def _is_clear(reading: _Reading, side: int, moved: float, total: float, turned: list[Opinion]) -> bool:
    """Whether a text with few opinions surely changes sides.

    Words outside the lexicon carry sentiment too, so a long text needs more flips. Blame, above all,
    is often put without a polar word ("it died after a week"), so it is held to a stricter test.
    """
    words_a_flip = sum(map(reading.words.is_word, range(len(reading.words)))) / moved
    flipped = {index for opinion in turned for index in opinion.words}
    sure = any(opinion.weight >= 1 for opinion in turned)
    if not sure or _goes_on(reading.words, max(flipped) + 1) or _leaves_a_partner(reading.words, flipped):
        return False
    rest = [word for index, word in enumerate(reading.words.lower) if index not in flipped]
    if any(map(_may_be_opinion, rest)) or not _CONCESSIONS.isdisjoint(rest):
        return False
    if side > 0:
        return words_a_flip <= (20 if moved == total else 6 if moved > 0.6 * total else 0)
    unexplained = set(reading.negations) - {opinion.negation for opinion in turned}
    linked = reading.words[0] in ("but", "however")  # As an opening word, each contrasts with an earlier text.
    hedged = not _HEDGES.isdisjoint(reading.words.lower[linked:])
    return moved == total and words_a_flip <= 12 and not unexplained and not hedged


def _may_be_opinion(word: str) -> bool:
    """Whether a word is unknown to the lexicon and shaped like an adjective, as "indigestible" is."""
    return len(word) > 7 and not g.tag(word) and word.endswith(_ADJECTIVE_ENDINGS)


def _leaves_a_partner(words: Words, flipped: set[int]) -> bool:
    """Whether "and" joins a flipped adjective to one that stays. The two nearly always pointed the same way."""
    for index in flipped:
        for step in (-1, 1):
            other = g.skip_adverbs(words, index + 2 * step, step)
            if (
                words[index + step] in ("and", "&")
                and other not in flipped
                and "a" in lexicon.parts_of_speech().get(words[other], "")
            ):
                return True
    return False


def _goes_on(words: Words, index: int) -> bool:
    """Whether a further clause follows the last flip in its sentence. It usually gives a reason for the old opinion."""
    rest = list(takewhile(lambda word: word not in g.SENTENCE_ENDS, words.lower[index:]))
    joint = next((at for at, word in enumerate(rest) if word in _JOINTS), len(rest))
    return "but" in rest or any(map(g.is_finite_verb, rest[joint:])) or sum(word.isalpha() for word in rest[joint:]) > 6


class ChangeAntonym(_OpinionFlip, RelationSwap):
    """Replaces words with their opposites."""

    relation = "antonyms"

    def kept(self, task: str | None) -> frozenset[str]:
        return frozenset()

    def flips(self, reading: _Reading, wanted: list[Opinion], draws: Draws) -> Iterator[Flip]:
        words, used = reading.words, set(reading.words.lower)
        for opinion in wanted:
            if opinion.opposites:
                new = draws.choice([word for word in opinion.opposites if word not in used] or opinion.opposites)
                used.add(new)
                yield words.replace(opinion.words.start, new, len(opinion.words)), [opinion]
            elif (denial := opinion.negation) and words[denial.cue.start] == "no":  # Its opposite is "some".
                yield from _affirm(reading, denial)


class AddNegation(_OpinionFlip):
    """Negates a clause."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        reading = _Reading(text, text)
        words, negated = reading.words, _negated_positions(reading.negations)
        verbs = [i for i, word in enumerate(words.lower) if g.may_be_finite(word) and i not in negated]
        # The first verb of a sentence is usually its main one.
        firsts = {g.sentence_start(words, index): index for index in reversed(verbs)}
        order = [*draws.shuffled(list(firsts.values())), *verbs]
        return self.choose(text, self._one_a_sentence(words, order))

    def _one_a_sentence(self, words: Words, order: list[int]) -> Iterator[list[Edit]]:
        done = set()
        for index in order:
            sentence = g.sentence_start(words, index)
            if sentence not in done and (edits := negate_verb(words, index)):
                done.add(sentence)
                yield edits

    def flips(self, reading: _Reading, wanted: list[Opinion], draws: Draws) -> Iterator[Flip]:
        negated = _negated_positions(reading.negations)
        for opinion in wanted:
            if opinion.words.start not in negated and (found := negate_opinion(reading.words, opinion)):
                edits, scope = found
                yield edits, _within(reading.opinions, scope)


class RemoveNegation(_OpinionFlip):
    """Makes a negated clause affirmative."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        if not has_cue(text):
            return []
        words = Words(text)
        return self.choose(text, (remove_negation(words, one) for one in draws.shuffled(find_negations(words))))

    def flips(self, reading: _Reading, wanted: list[Opinion], draws: Draws) -> Iterator[Flip]:
        for negation in dict.fromkeys(opinion.negation for opinion in wanted):
            if negation:
                yield from _affirm(reading, negation)


def _affirm(reading: _Reading, negation: Negation) -> Iterator[Flip]:
    if edits := remove_negation(reading.words, negation):
        yield edits, _within(reading.opinions, negation.scope)


def _within(opinions: list[Opinion], scope: range) -> list[Opinion]:
    first = bisect_left(opinions, scope.start, key=lambda opinion: opinion.words.start)
    return opinions[first : bisect_left(opinions, scope.stop, key=lambda opinion: opinion.words.start)]


def _negated_positions(negations: list[Negation]) -> set[int]:
    return {index for one in negations for index in range(one.clause_start, max(one.scope.stop, one.cue.stop))}
