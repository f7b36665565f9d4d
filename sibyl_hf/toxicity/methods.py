"""The methods by name, and how each is run over many windows in shared batches."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from sibyl_hf.toxicity import paper
from sibyl_hf.toxicity.context import corrected
from sibyl_hf.toxicity.explanations import mark_toxic_passages, negation_spans
from sibyl_hf.toxicity.negations import left_out, negations_in
from sibyl_hf.toxicity.results import Steps, Verdict, Window
from sibyl_hf.toxicity.scorers import OwnScorer, ScoreBook, Scores, SharedOwnScorer, toxicity

if TYPE_CHECKING:
    from sibyl_hf.toxicity.options import Options

_SUMS: dict[str, Callable[[str, Scores], Steps]] = {
    "m1.1": partial(paper.segment_sum, weighted=False, invert=True),
    "m1.2": partial(paper.segment_sum, weighted=True, invert=True),
    "m1.3": partial(paper.segment_sum, weighted=True, invert=False),
    "m1.4": partial(paper.fitted_gain, scale_both=False),
    "m1.5": partial(paper.fitted_gain, scale_both=True),
}
_SUBSTITUTIONS: dict[str, Callable[..., Steps]] = {
    "m2.1": partial(paper.substitution, by_lesk=False),
    "m2.2": partial(paper.substitution, by_lesk=True),
}
METHODS = ("context", "base", *_SUMS, *_SUBSTITUTIONS)


def judge_windows(windows: Sequence[Window], options: Options, book: ScoreBook) -> list[Verdict]:
    """A verdict for each window, from the scorer whose scores `book` keeps."""
    reads_negation = isinstance(book.scorer, OwnScorer)
    needs_base = options.explain or options.method == "base"
    base_texts = [
        left_out(window.text, negations_in(window)) if reads_negation and needs_base else window.text
        for window in windows
    ]
    texts = base_texts if options.method == "base" else [window.text for window in windows]
    book.fetch(texts + base_texts)
    scores = [book[text] for text in texts]

    if options.method == "context" and not reads_negation:
        multi_label = getattr(book.scorer, "multi_label", True)
        verdicts = corrected(windows, scores, ScoreBook(SharedOwnScorer()), multi_label, options.explain)
    elif options.method in ("context", "base"):
        verdicts = [Verdict(one) for one in scores]
    else:
        verdicts = _by_the_paper(windows, options, book)

    if options.explain:
        for verdict, text in zip(verdicts, base_texts, strict=True):
            verdict.base_toxicity = toxicity(book[text])
        judged = list(zip(windows, verdicts, strict=True))
        if reads_negation and options.method == "context":
            _mark_negations(judged, book, options.threshold)
        # To find a sentence within a window, our small network is enough.
        locator = ScoreBook(book.scorer.quick()) if isinstance(book.scorer, OwnScorer) else book
        mark_toxic_passages(judged, locator, options.threshold)
    return verdicts


def _mark_negations(judged: list[tuple[Window, Verdict]], book: ScoreBook, threshold: float) -> None:
    turned = [
        (window, verdict)
        for window, verdict in judged
        if (toxicity(verdict.scores) >= threshold) != ((verdict.base_toxicity or 0.0) >= threshold)
    ]
    spans = negation_spans([window for window, _ in turned], book, threshold)
    for (_, verdict), found in zip(turned, spans, strict=True):
        verdict.spans = found
        verdict.explained = True


def _by_the_paper(windows: Sequence[Window], options: Options, book: ScoreBook) -> list[Verdict]:
    if options.method in _SUMS:
        start = _SUMS[options.method]
    else:
        given = options.paraphraser
        paraphraser = paper.model_paraphraser(given) if isinstance(given, str) else given
        start = partial(_SUBSTITUTIONS[options.method], paraphraser=paraphraser)
    running = {index: start(window.text, book[window.text]) for index, window in enumerate(windows) if window.english}
    finished = _finish(running, book)
    return [finished.get(index) or Verdict(book[window.text]) for index, window in enumerate(windows)]


def _finish(running: dict[int, Steps], book: ScoreBook) -> dict[int, Verdict]:
    """Advance every window's method in step, scoring all that they ask for at once."""
    verdicts = {}
    asked: dict[int, list[str] | None] = dict.fromkeys(running)
    while asked:
        waiting = {}
        for index, texts in asked.items():
            steps = running[index]
            try:
                waiting[index] = next(steps) if texts is None else steps.send([book[text] for text in texts])
            except StopIteration as finished:
                verdicts[index] = finished.value
        book.fetch([text for texts in waiting.values() for text in texts])
        asked = dict(waiting)
    return verdicts
