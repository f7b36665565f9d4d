"""The methods of Not-in-Perspective, sections 3.2 (m1) and 3.3 (m2)."""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import prod
from statistics import fmean

from sibyl_hf.text import lexicon
from sibyl_hf.text.edits import splice
from sibyl_hf.text.grammar import is_content_word
from sibyl_hf.text.negation import Negation, find_negations
from sibyl_hf.text.rewrites.affirm import without_cue
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.toxicity.results import Span, Steps, Verdict
from sibyl_hf.toxicity.scorers import Scores, toxicity

Paraphraser = Callable[[list[str]], Sequence[Sequence[str]]]
MAX_ANTONYMS = 5
MAX_COMBINATIONS = 25


@dataclass(frozen=True)
class _Scope:
    """A negated segment's offsets, and its text without the cue."""

    start: int
    end: int
    affirmed: str
    negation: Negation


def _scopes(words: Words) -> list[_Scope]:
    """As in the paper, every cue with a scope counts, whatever it does there."""
    found: list[_Scope] = []
    for negation in find_negations(words):
        first = negation.cue.start
        if negation.scope and not (found and words.start(first) < found[-1].end):
            end = words.end(negation.scope.stop - 1)
            affirmed = words.text[words.start(negation.scope.start) : end]
            found.append(_Scope(words.start(first), end, affirmed, negation))
    return found


def _between(text: str, scopes: list[_Scope]) -> list[str]:
    bounds = [0, *(offset for scope in scopes for offset in (scope.start, scope.end)), len(text)]
    pieces = (text[start:end].strip() for start, end in zip(bounds[::2], bounds[1::2], strict=True))
    return [piece for piece in pieces if any(map(str.isalnum, piece))]


def _clipped(base: Scores, value: Callable[[str], float]) -> Scores:
    return {name: min(max(value(name), 0.0), 1.0) for name in base}


def _inverted(score: float) -> float:
    return 1 - score if score > 0.5 else score


def _span(scope: _Scope, scores: Scores, invert: bool) -> Span:
    if invert and toxicity(scores) > 0.5:
        return Span(
            scope.start, scope.end, True, 1 - toxicity(scores), "this segment is negated, so its score is inverted"
        )
    return Span(scope.start, scope.end, True, toxicity(scores), "this segment is negated, and keeps its score")


def segment_sum(text: str, base: Scores, *, weighted: bool, invert: bool) -> Steps:
    """Equations 3 (m1.1), 1 (m1.2) and 4 (m1.3)."""
    scopes = _scopes(Words(text))
    if not scopes:
        return Verdict(base)
    segments = [text[scope.start : scope.end] for scope in scopes] + _between(text, scopes)
    scored = yield segments
    sizes = [len(segment.split()) for segment in segments]
    weights = [size / sum(sizes) if weighted else 1.0 for size in sizes]

    def total(name: str) -> float:
        values = [_inverted(s[name]) if invert and at < len(scopes) else s[name] for at, s in enumerate(scored)]
        return sum(weight * value for weight, value in zip(weights, values, strict=True))

    return Verdict(_clipped(base, total), [_span(*pair, invert) for pair in zip(scopes, scored, strict=False)])


def fitted_gain(text: str, base: Scores, *, scale_both: bool) -> Steps:
    """Equations 6 (m1.4) and 7 (m1.5). B is the text without its toxic negated segments, and C' those affirmed."""
    scopes = _scopes(Words(text))
    scored = yield [scope.affirmed for scope in scopes]
    spans = [_span(scope, scores, True) for scope, scores in zip(scopes, scored, strict=True)]
    toxic = [scope for scope, scores in zip(scopes, scored, strict=True) if toxicity(scores) > 0.5]
    if not toxic:
        return Verdict(base, spans)
    affirmed, rest = splice(text, [(s.start, s.end, s.affirmed) for s in toxic]), " ".join(_between(text, toxic))
    whole, phrase, *others = yield [affirmed, " ".join(scope.affirmed for scope in toxic), *filter(None, [rest])]

    def solved(name: str) -> float:
        a, b, c = whole[name], others[0][name] if others else 0.0, phrase[name]
        if scale_both:
            return a / (b + c) * (b + _inverted(c)) if b + c else a
        return b + (a - b) / c * _inverted(c) if c else b

    return Verdict(_clipped(base, solved), spans)


@dataclass(frozen=True)
class _Sense:
    """What `nltk.wsd.lesk` needs of a synset."""

    gloss: str
    antonyms: list[str]

    def definition(self) -> str:
        return self.gloss

    def __lt__(self, other: _Sense) -> bool:
        return False  # On a tie, the more frequent sense, which comes first, wins.


def _antonyms(words: Words, index: int, by_lesk: bool) -> list[str]:
    word = words[index]
    listed = [option for options in lexicon.relation("antonyms").get(word, {}).values() for option in options]
    listed += lexicon.table("insult_opposites").get(word, [])
    senses = [_Sense(*sense) for sense in lexicon.table("senses").get(word, ())]
    if by_lesk and senses:
        from nltk.wsd import lesk

        return list(lesk(words.lower, word, synsets=senses).antonyms[:MAX_ANTONYMS])
    return list(dict.fromkeys([*listed, *(antonym for sense in senses for antonym in sense.antonyms)]))[:MAX_ANTONYMS]


def substitution(text: str, base: Scores, *, by_lesk: bool, paraphraser: Paraphraser | None = None) -> Steps:
    """m2.1 and m2.2: drop each cue, put antonyms in its scope, and average over the combinations."""
    words = Words(text)
    fixed: list[Edit] = []
    slots, changed = [], []
    for scope in _scopes(words):
        content = [index for index in scope.negation.scope if is_content_word(words[index])]
        if found := [(index, options) for index in content if (options := _antonyms(words, index, by_lesk))]:
            slots += found
            fixed += without_cue(words, scope.negation)
            changed.append(scope)
    if not slots:
        return Verdict(base)
    total, generator = prod(len(options) for _, options in slots), random.Random(0)
    numbers = (
        range(total) if total <= MAX_COMBINATIONS else [generator.randrange(total) for _ in range(MAX_COMBINATIONS)]
    )
    variants = []
    for number in numbers:
        edits = list(fixed)
        for index, options in slots:
            number, choice = divmod(number, len(options))
            edits += words.replace(index, options[choice])
        variants.append(splice(text, edits))
    if paraphraser:
        variants = [one for group in paraphraser(variants) for one in group if one.strip()] or variants
    scored = yield variants
    scores = {name: fmean(one[name] for one in scored) for name in base}
    reason = "these negated words were replaced by their antonyms"
    return Verdict(scores, [Span(scope.start, scope.end, True, toxicity(scores), reason) for scope in changed])


def model_paraphraser(name: str, count: int = 3) -> Paraphraser:
    """Paraphrases by beam search from a seq2seq model."""

    def paraphrase(texts: list[str]) -> list[list[str]]:
        from sibyl_hf.models.inference import generate

        return generate(name, [f"paraphrase: {text}" for text in texts], 96, count)

    return paraphrase
