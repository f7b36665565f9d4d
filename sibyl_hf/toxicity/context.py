"""The default method for a scorer that cannot read negation: our model corrects it where a negation decides."""

from __future__ import annotations

from collections.abc import Sequence

from sibyl_hf.toxicity.explanations import negation_spans
from sibyl_hf.toxicity.negations import left_out, negations_in
from sibyl_hf.toxicity.results import Verdict, Window
from sibyl_hf.toxicity.scorers import ScoreBook, Scores, toxicity

EVEN_ODDS = 0.5
"""Our model's own threshold. The user's applies to their scorer, whose scale may differ."""


def corrected(
    windows: Sequence[Window], theirs: Sequence[Scores], ours: ScoreBook, multi_label: bool, explain: bool
) -> list[Verdict]:
    """Each window's verdict: the other scorer's, unless ours changes when the negations are left out."""
    negations = {window: negations_in(window) for window in windows}
    affirmed = {window: left_out(window.text, negations[window]) for window in windows if negations[window]}
    ours.fetch([text for window, without in affirmed.items() for text in (window.text, without)])
    verdicts = [Verdict(scores) for scores in theirs]
    changed = []
    for window, verdict in zip(windows, verdicts, strict=True):
        if window not in affirmed:
            continue
        own = ours[window.text]
        is_toxic = toxicity(own) >= EVEN_ODDS
        turns_on_negation = is_toxic != (toxicity(ours[affirmed[window]]) >= EVEN_ODDS)
        goes_further = is_toxic == (toxicity(own) > toxicity(verdict.scores))
        if turns_on_negation and goes_further:
            verdict.scores = _moved(verdict.scores, own) if multi_label else _shared_out(verdict.scores, toxicity(own))
            changed.append((window, verdict))
    if explain:
        spans = negation_spans([window for window, _ in changed], ours, EVEN_ODDS)
        for (_, verdict), found in zip(changed, spans, strict=True):
            verdict.spans = found
            verdict.explained = True
    return verdicts


def _moved(theirs: Scores, ours: Scores) -> Scores:
    """Their attributes with our toxicity. All fall with it, and only those that we score too can rise."""
    toxic_name, *others = theirs
    if toxicity(ours) < toxicity(theirs):
        ratio = toxicity(ours) / toxicity(theirs)
        return {toxic_name: toxicity(ours)} | {name: theirs[name] * ratio for name in others}
    return {toxic_name: toxicity(ours)} | {name: max(theirs[name], ours.get(name, 0.0)) for name in others}


def _shared_out(theirs: Scores, new_toxicity: float) -> Scores:
    """A softmax's classes with a new toxicity. The others share the rest as before, so that all sum to 1."""
    toxic_name, *others = theirs
    total = sum(theirs[name] for name in others)
    shares = {name: theirs[name] / total if total else 1 / len(others) for name in others}
    return {toxic_name: new_toxicity} | {name: share * (1 - new_toxicity) for name, share in shares.items()}
