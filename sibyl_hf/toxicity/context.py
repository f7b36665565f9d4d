"""The default method: judge the text whole, then correct for negation in both directions."""

from __future__ import annotations

import re

from sibyl_hf.text.edits import splice
from sibyl_hf.text.negation import find_negations, has_cue
from sibyl_hf.text.words import Words
from sibyl_hf.toxicity.contempt import find_contempt
from sibyl_hf.toxicity.denials import Denial, find_denial
from sibyl_hf.toxicity.results import Span, Steps, Verdict
from sibyl_hf.toxicity.scorers import Scores, toxicity
from sibyl_hf.toxicity.undercuts import insults_anyway

WORTH_CLEARING = 0.1
"""Below this, a denial has nothing left to clear, and the second scoring is saved."""
ABUSIVE = 0.5
_WORDING = re.compile(r"obscen|profan|severe|threat|sexual", re.IGNORECASE)
"""Attributes of the exact words, which saying a sentiment outright must not change."""


def in_context(text: str, base: Scores) -> Steps:
    if not has_cue(text):
        return Verdict(base)
    words = Words(text)
    negations = find_negations(words)
    denials = [found for one in negations if toxicity(base) > WORTH_CLEARING and (found := find_denial(words, one))]
    probes = [denial.probe for denial in denials if denial.probe]
    judged = dict(zip(probes, (yield probes), strict=True))
    denials = [denial for denial in denials if not denial.probe or toxicity(judged[denial.probe]) > ABUSIVE]
    denied = {index for denial in denials for index in denial.words}
    if denials and insults_anyway(words, denied):
        denials = []
    contempts = [hit for one in negations if one.cue.start not in denied and (hit := find_contempt(words, one))]
    rewritten = [_neutralised(words, denials)] if denials else []
    scored = yield rewritten + [contempt.outright for contempt in contempts]

    verdict = Verdict(base)
    if denials and toxicity(scored[0]) < toxicity(base):
        verdict.scores = scored[0]
        reason = "a negation denies this abuse, so the text was scored without it"
        verdict.spans += [Span(*_offsets(words, d.words), True, toxicity(scored[0]), reason) for d in denials]
    for contempt, scores in zip(contempts, scored[len(rewritten) :], strict=True):
        verdict.spans.append(Span(*_offsets(words, contempt.words), True, toxicity(scores), f"this {contempt.reason}"))
        if toxicity(scores) > toxicity(verdict.scores):
            verdict.explained = verdict.explained or toxicity(verdict.scores) < ABUSIVE
            kept = {name: value for name, value in verdict.scores.items() if _WORDING.search(name)}
            verdict.scores = scores | kept
    return verdict


def _offsets(words: Words, positions: range) -> tuple[int, int]:
    return words.start(positions.start), words.end(positions.stop - 1)


def _neutralised(words: Words, denials: list[Denial]) -> str:
    edits, done = [], 0
    for denial in denials:
        start, end = _offsets(words, denial.words)
        edits.append((max(start, done), max(end, done), "that is okay" if denial.whole_clause else "okay"))
        done = max(end, done)
    return splice(words.text, edits)
