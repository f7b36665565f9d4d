"""Spans that say why a window got its verdict. They come from scoring it again with a part left out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.toxicity.negations import left_out, negations_in
from sibyl_hf.toxicity.results import Span, Verdict, Window
from sibyl_hf.toxicity.scorers import ScoreBook, toxicity

MOST_TRIED = 4
"""A window with more negations has them all marked, which bounds the work of explaining it."""
DENIES = "a negation denies this abuse: the text is toxic without it"
MAKES_HOSTILE = "a negation makes this hostile: the text is harmless without it"
TOXIC_PASSAGE = "the model finds this passage toxic"


def negation_spans(windows: Sequence[Window], book: ScoreBook, threshold: float) -> list[list[Span]]:
    """For windows whose verdict turns on negation: the negations that turn it alone, or else all of them."""
    found = [negations_in(window) for window in windows]
    trials = [
        [left_out(window.text, [negation]) for negation in negations] if len(negations) <= MOST_TRIED else []
        for window, negations in zip(windows, found, strict=True)
    ]
    book.fetch([text for texts in trials for text in texts])
    spans = []
    for window, negations, texts in zip(windows, found, trials, strict=True):
        score = toxicity(book[window.text])
        is_toxic = score >= threshold
        turned = [(toxicity(book[text]) >= threshold) != is_toxic for text in texts]
        deciding = [negation for negation, turns in zip(negations, turned, strict=False) if turns] or negations
        reason = MAKES_HOSTILE if is_toxic else DENIES
        spans.append([Span(negation.start, negation.end, True, score, reason) for negation in deciding])
    return spans


def mark_toxic_passages(judged: Sequence[tuple[Window, Verdict]], book: ScoreBook, threshold: float) -> None:
    """In each toxic window, mark the sentences that are toxic by themselves, or else the worst one."""
    toxic = [(window, verdict) for window, verdict in judged if _needs_passage(verdict, threshold)]
    sentences = [sentence_spans(window.text) for window, _ in toxic]
    texts = [[window.text[a:b] for a, b in spans] for (window, _), spans in zip(toxic, sentences, strict=True)]
    book.fetch([text for several in texts if len(several) > 1 for text in several])
    for (window, verdict), spans, alone in zip(toxic, sentences, texts, strict=True):
        scores = [toxicity(book[text]) for text in alone] if len(alone) > 1 else [1.0] * len(alone)
        least = min(threshold, max(scores, default=0.0))
        worst = [span for span, score in zip(spans, scores, strict=True) if score >= least]
        passages = [Span(start, end, False, toxicity(verdict.scores), TOXIC_PASSAGE) for start, end in worst]
        verdict.spans = verdict.spans + _outside(passages, verdict.spans, window.text)


def _needs_passage(verdict: Verdict, threshold: float) -> bool:
    return toxicity(verdict.scores) >= threshold and not verdict.explained


def _outside(passages: list[Span], taken: list[Span], text: str) -> list[Span]:
    """The parts of the passages that no other span covers, and that hold more than punctuation."""
    for span in taken:
        before = [replace(passage, end=min(passage.end, span.start)) for passage in passages]
        after = [replace(passage, start=max(passage.start, span.end)) for passage in passages]
        passages = [part for part in before + after if any(map(str.isalnum, text[part.start : part.end]))]
    return passages
