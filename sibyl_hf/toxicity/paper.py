"""The methods of Not-in-Perspective, sections 3.2 (m1) and 3.3 (m2).

The m1 methods score a text's negated segments apart from the rest, and combine the scores. The m2 methods rewrite the
text without its negations, and score that. Each is a generator that yields texts and is sent their scores (`Steps`).
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from statistics import fmean
from typing import NamedTuple

from sibyl_hf.text import lexicon
from sibyl_hf.text.edits import splice
from sibyl_hf.text.grammar import is_content_word
from sibyl_hf.text.negation import Negation, find_negations
from sibyl_hf.text.rewrites.affirm import without_cue
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.toxicity.results import Span, Steps, Verdict
from sibyl_hf.toxicity.scorers import Scores, toxicity

Paraphraser = Callable[[list[str]], Sequence[Sequence[str]]]
"""Gives some paraphrases of each text."""

MAX_ANTONYMS = 5
MAX_COMBINATIONS = 25
"""Each combination of antonyms costs a pass of the scorer, and their number multiplies with every negated word."""
_INVERTED_ABOVE = 0.5
"""The paper inverts only toxic segments. Otherwise "not changing" would become as toxic as "changing" is harmless."""
_PARAPHRASE_TOKENS = 96


@dataclass(frozen=True)
class _Segment:
    """A negated segment: in "You are not an idiot", the offsets of "not an idiot", and "an idiot" as `affirmed`."""

    start: int
    end: int
    affirmed: str
    negation: Negation

    def span(self, score: float, reason: str) -> Span:
        return Span(self.start, self.end, negated=True, toxicity=score, reason=reason)


def _negated_segments(words: Words) -> list[_Segment]:
    """As in the paper, every cue with a scope counts, whatever it does there."""
    segments: list[_Segment] = []
    for negation in find_negations(words):
        start = words.start(negation.cue.start)
        is_inside_the_last = bool(segments) and start < segments[-1].end
        if not negation.scope or is_inside_the_last:
            continue
        end = words.end(negation.scope.stop - 1)
        affirmed = words.text[words.start(negation.scope.start) : end]
        segments.append(_Segment(start, end, affirmed, negation))
    return segments


def _texts_around(text: str, segments: list[_Segment]) -> list[str]:
    """What stands before, between and after the segments, unless it is only punctuation."""
    starts = [0, *(segment.end for segment in segments)]
    ends = [*(segment.start for segment in segments), len(text)]
    pieces = (text[start:end].strip() for start, end in zip(starts, ends, strict=True))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _clipped(score: float) -> float:
    return min(max(score, 0.0), 1.0)


def _inverted(score: float) -> float:
    return 1 - score if score > _INVERTED_ABOVE else score


def _explained(segment: _Segment, scores: Scores, invert: bool) -> Span:
    score = toxicity(scores)
    if invert and score > _INVERTED_ABOVE:
        return segment.span(_inverted(score), "this segment is negated, so its score is inverted")
    return segment.span(score, "this segment is negated, and keeps its score")


def segment_sum(text: str, base: Scores, *, weighted: bool, invert: bool) -> Steps:
    """Equations 3 (m1.1), 1 (m1.2) and 4 (m1.3): the sum of the scores of the negated segments and of the rest.

    Args:
        text: The text.
        base: Its scores as a whole.
        weighted: Weigh each piece by its share of the words.
        invert: Invert the score of a toxic negated segment.
    """
    segments = _negated_segments(Words(text))
    if not segments:
        return Verdict(base)
    pieces = [text[segment.start : segment.end] for segment in segments] + _texts_around(text, segments)
    scored = yield pieces
    of_segments = scored[: len(segments)]
    of_the_rest = scored[len(segments) :]
    sizes = [len(piece.split()) for piece in pieces]
    weights = [size / sum(sizes) if weighted else 1.0 for size in sizes]

    def total(name: str) -> float:
        values = [_inverted(scores[name]) if invert else scores[name] for scores in of_segments]
        values += [scores[name] for scores in of_the_rest]
        return sum(weight * value for weight, value in zip(weights, values, strict=True))

    spans = [_explained(segment, scores, invert) for segment, scores in zip(segments, of_segments, strict=True)]
    return Verdict({name: _clipped(total(name)) for name in base}, spans)


def fitted_gain(text: str, base: Scores, *, scale_both: bool) -> Steps:
    """Equations 6 (m1.4) and 7 (m1.5): see how the scorer adds up the affirmed text, and add up the negated one alike.

    Of "Well, you are not an idiot", three texts are scored: the `whole` affirmed text "Well, you are an idiot" (the
    paper's A'), the `rest` "Well, you are" (B), and the `phrase` "an idiot" (C').

    Args:
        text: The text.
        base: Its scores as a whole.
        scale_both: Whether the gain applies to the rest too (Equation 7), and not to the phrase alone.
    """
    segments = _negated_segments(Words(text))
    scored = yield [segment.affirmed for segment in segments]
    judged = list(zip(segments, scored, strict=True))
    spans = [_explained(segment, scores, invert=True) for segment, scores in judged]
    toxic = [segment for segment, scores in judged if toxicity(scores) > _INVERTED_ABOVE]
    if not toxic:
        return Verdict(base, spans)

    whole_text = splice(text, [(segment.start, segment.end, segment.affirmed) for segment in toxic])
    phrase_text = " ".join(segment.affirmed for segment in toxic)
    rest_text = " ".join(_texts_around(text, toxic))
    if rest_text:
        whole, phrase, rest = yield [whole_text, phrase_text, rest_text]
    else:
        whole, phrase = yield [whole_text, phrase_text]
        rest = dict.fromkeys(base, 0.0)
    equation = _with_gain_on_both if scale_both else _with_gain_on_the_phrase
    return Verdict({name: _clipped(equation(whole[name], rest[name], phrase[name])) for name in base}, spans)


def _with_gain_on_the_phrase(whole: float, rest: float, phrase: float) -> float:
    """Solve `whole = rest + gain * phrase`, and put the inverted phrase in."""
    if not phrase:
        return rest
    gain = (whole - rest) / phrase
    return rest + gain * _inverted(phrase)


def _with_gain_on_both(whole: float, rest: float, phrase: float) -> float:
    """Solve `whole = gain * (rest + phrase)`, and put the inverted phrase in."""
    if not rest + phrase:
        return whole
    gain = whole / (rest + phrase)
    return gain * (rest + _inverted(phrase))


@dataclass(frozen=True)
class _Sense:
    """What `nltk.wsd.lesk` needs of a synset."""

    gloss: str
    antonyms: list[str]

    def definition(self) -> str:
        return self.gloss

    def __lt__(self, other: _Sense) -> bool:
        return False  # On a tie, the more frequent sense, which comes first, wins.


class _Slot(NamedTuple):
    """A negated word's position, and the antonyms that may take its place."""

    position: int
    antonyms: list[str]


def _antonyms(words: Words, position: int, by_lesk: bool) -> list[str]:
    """A word's antonyms in any sense or, by Lesk's algorithm, in the sense whose gloss best matches the text."""
    word = words[position]
    senses = [_Sense(*sense) for sense in lexicon.table("senses").get(word, ())]
    if by_lesk and senses:
        from nltk.wsd import lesk

        return list(lesk(words.lower, word, synsets=senses).antonyms[:MAX_ANTONYMS])
    by_part_of_speech = lexicon.relation("antonyms").get(word, {})
    found = [antonym for antonyms in by_part_of_speech.values() for antonym in antonyms]
    found += lexicon.table("insult_opposites").get(word, [])
    found += [antonym for sense in senses for antonym in sense.antonyms]
    return list(dict.fromkeys(found))[:MAX_ANTONYMS]


def _slots(words: Words, segment: _Segment, by_lesk: bool) -> list[_Slot]:
    content = [position for position in segment.negation.scope if is_content_word(words[position])]
    slots = [_Slot(position, _antonyms(words, position, by_lesk)) for position in content]
    return [slot for slot in slots if slot.antonyms]


def _combinations(words: Words, slots: list[_Slot]) -> Iterator[list[Edit]]:
    """Ways to put an antonym in every slot: all of them, or a fixed sample where there are too many."""
    total = prod(len(slot.antonyms) for slot in slots)
    numbers: Sequence[int] = range(total)
    if total > MAX_COMBINATIONS:
        generator = random.Random(0)
        numbers = [generator.randrange(total) for _ in range(MAX_COMBINATIONS)]
    for number in numbers:
        edits = []
        for slot in slots:  # The number has one digit for each slot.
            number, digit = divmod(number, len(slot.antonyms))
            edits += words.replace(slot.position, slot.antonyms[digit])
        yield edits


def substitution(text: str, base: Scores, *, by_lesk: bool, paraphraser: Paraphraser | None = None) -> Steps:
    """m2.1 and m2.2: drop each cue, put antonyms in its scope, and average over the combinations."""
    words = Words(text)
    slots: list[_Slot] = []
    changed: list[_Segment] = []
    for segment in _negated_segments(words):
        own_slots = _slots(words, segment, by_lesk)
        if own_slots:
            slots += own_slots
            changed.append(segment)
    if not slots:
        return Verdict(base)

    dropped_cues = [edit for segment in changed for edit in without_cue(words, segment.negation)]
    variants = [splice(text, dropped_cues + edits) for edits in _combinations(words, slots)]
    if paraphraser:
        paraphrases = [one for of_variant in paraphraser(variants) for one in of_variant if one.strip()]
        variants = paraphrases or variants
    scored = yield variants
    mean = {name: fmean(scores[name] for scores in scored) for name in base}
    reason = "these negated words were replaced by their antonyms"
    return Verdict(mean, [segment.span(toxicity(mean), reason) for segment in changed])


def model_paraphraser(name: str, count: int = 3) -> Paraphraser:
    """Paraphrases by beam search from a seq2seq model."""

    def paraphrase(texts: list[str]) -> list[list[str]]:
        from sibyl_hf.models.inference import generate

        return generate(name, [f"paraphrase: {text}" for text in texts], _PARAPHRASE_TOKENS, count)

    return paraphrase
