"""Run a method over the windows of many texts, in shared batches."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any

from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.text.words import Words
from sibyl_hf.toxicity import paper
from sibyl_hf.toxicity.context import in_context
from sibyl_hf.toxicity.results import Span, Steps, Verdict
from sibyl_hf.toxicity.scorers import ScoreBook, Scores, as_scorer, toxicity
from sibyl_hf.toxicity.windows import windows
from sibyl_hf.toxicity.word_classes import is_hostile

MAX_CHARACTERS = 10_000_000
TEXTS_AT_ONCE = 2048


def _unchanged(text: str, base: Scores) -> Steps:
    yield []
    return Verdict(base)


METHODS: dict[str, Callable[..., Steps]] = {
    "context": in_context,
    "base": _unchanged,
    "m1.1": partial(paper.segment_sum, weighted=False, invert=True),
    "m1.2": partial(paper.segment_sum, weighted=True, invert=True),
    "m1.3": partial(paper.segment_sum, weighted=True, invert=False),
    "m1.4": partial(paper.fitted_gain, scale_both=False),
    "m1.5": partial(paper.fitted_gain, scale_both=True),
    "m2.1": partial(paper.substitution, by_lesk=False),
    "m2.2": partial(paper.substitution, by_lesk=True),
}


@dataclass(frozen=True)
class Options:
    """How to judge texts.

    Args:
        method: "context", "base", or one of the paper's, "m1.1" to "m2.2".
        threshold: The toxicity from which a text is labelled toxic.
        paraphraser: For the m2 methods, a seq2seq model's name, or a function from texts to lists of paraphrases.
    """

    method: str = "context"
    threshold: float = 0.5
    paraphraser: str | paper.Paraphraser | None = None

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise ValueError(f"method= must be one of {list(METHODS)}, not {self.method!r}.")
        if not isinstance(self.threshold, Real) or not 0 <= self.threshold <= 1:
            raise ValueError(f"threshold= must be between 0 and 1, not {self.threshold!r}.")

    def start(self, text: str, base: Scores) -> Steps:
        if not self.method.startswith("m2"):
            return METHODS[self.method](text, base)
        given = self.paraphraser
        return METHODS[self.method](
            text, base, paraphraser=paper.model_paraphraser(given) if isinstance(given, str) else given
        )


class ToxicityDetector:
    """What `pipeline("toxicity")` does, on any scorer: a model's name, a function or a `PerspectiveScorer`."""

    def __init__(self, scorer: Any = TOXICITY_MODEL, **options: Any) -> None:
        self.options = Options(**options)
        self.scorer = as_scorer(scorer)

    def __call__(self, texts: Any, **options: Any) -> Any:
        """One result for each text, in order: a list, or an iterator if given one."""
        if isinstance(texts, str | Mapping) or texts is None:
            texts = [texts]
        if not isinstance(texts, Iterable) and hasattr(texts, "__len__"):
            texts = [texts[index] for index in range(len(texts))]
        if not isinstance(texts, Iterable) or isinstance(texts, bytes) or hasattr(texts, "columns"):
            raise TypeError(f"Pass a string, or a list, column or generator of strings, not {type(texts).__name__}.")
        results = self._stream(texts, replace(self.options, **options))
        return results if isinstance(texts, Iterator) else list(results)

    def _stream(self, texts: Iterable[Any], options: Options) -> Iterator[dict[str, Any]]:
        checked = (_checked(text, row) for row, text in enumerate(texts))
        while chunk := list(islice(checked, TEXTS_AT_ONCE)):
            yield from self.judge(chunk, options, ScoreBook(self.scorer))

    def judge(self, texts: list[str], options: Options, book: ScoreBook) -> list[dict[str, Any]]:
        """Results for some texts. Several methods can share one `book`."""
        cuts = [windows(text) for text in texts]
        distinct = list(dict.fromkeys(text[a:b] for text, spans in zip(texts, cuts, strict=True) for a, b in spans))
        book.fetch(distinct)
        verdicts = _finish({window: options.start(window, book[window]) for window in distinct}, book)
        names = book[distinct[0]] if distinct else getattr(self.scorer, "names", ["toxic"])
        results = []
        for text, spans in zip(texts, cuts, strict=True):
            parts = [(start, text[start:end]) for start, end in spans]
            scores = max((verdicts[part].scores for _, part in parts), key=toxicity, default=dict.fromkeys(names, 0.0))
            toxic = bool(parts) and toxicity(scores) >= options.threshold
            results.append(
                {
                    "label": "toxic" if toxic else "non-toxic",
                    "score": toxicity(scores) if toxic else 1 - toxicity(scores),
                    "toxicity": toxicity(scores),
                    "base_toxicity": max((toxicity(book[part]) for _, part in parts), default=0.0),
                    "attributes": self._attributes(scores, [verdicts[part].scores for _, part in parts]),
                    "spans": _spans([(start, part, verdicts[part]) for start, part in parts], options.threshold),
                }
            )
        return results

    def _attributes(self, worst: Scores, everywhere: list[Scores]) -> Scores:
        """Each attribute's highest score in any window. A softmax's classes come from one, so that they sum to 1."""
        if not getattr(self.scorer, "multi_label", True):
            return dict(worst)
        return {name: max((scores[name] for scores in everywhere), default=0.0) for name in worst}


def _checked(text: Any, row: int) -> str:
    text = text["text"] if isinstance(text, Mapping) and "text" in text else text
    if text is None or text != text:
        return ""
    if not isinstance(text, str):
        raise TypeError(f"Row {row}: the text is a {type(text).__name__}, not a string.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"Row {row}: the text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}.")
    return text


def _finish(running: dict[str, Steps], book: ScoreBook) -> dict[str, Verdict]:
    """Advance every window's method in step, scoring all that they ask for at once."""
    verdicts: dict[str, Verdict] = {}
    asked: dict[str, Any] = dict.fromkeys(running)
    while asked:
        waiting = {}
        for window, texts in asked.items():
            try:
                waiting[window] = running[window].send(texts and [book[text] for text in texts])
            except StopIteration as finished:
                verdicts[window] = finished.value
        book.fetch([text for texts in waiting.values() for text in texts])
        asked = waiting
    return verdicts


def _spans(parts: list[tuple[int, str, Verdict]], threshold: float) -> list[dict[str, Any]]:
    """Every window's spans in the whole text's offsets, in order and without overlap."""
    found: list[Span] = []
    for offset, window, verdict in parts:
        spans = verdict.spans + _toxic_spans(window, verdict, threshold)
        for span in sorted(spans, key=lambda span: span.start):
            start = max(offset + span.start, found[-1].end if found else 0)
            if start < offset + span.end:
                found.append(replace(span, start=start, end=offset + span.end))
    return list(map(asdict, found))


def _toxic_spans(window: str, verdict: Verdict, threshold: float) -> list[Span]:
    """The sentences of a toxic window that hold a hostile word, or all of it if none does."""
    score = toxicity(verdict.scores)
    if score < threshold or verdict.explained:
        return []
    pieces = sentence_spans(window)
    for span in verdict.spans:
        pieces = [cut for a, b in pieces for cut in ((a, min(b, span.start)), (max(a, span.end), b))]
        pieces = [(a, b) for a, b in pieces if any(map(str.isalnum, window[a:b]))]
    hostile = [(a, b) for a, b in pieces if any(map(is_hostile, Words(window[a:b]).lower))]
    return [Span(a, b, False, score, "the model finds this passage toxic") for a, b in hostile or pieces]
