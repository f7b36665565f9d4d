"""From texts to results: cut each into windows, judge all the windows together, and put each text's back together."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from itertools import islice
from typing import cast, overload

from sibyl_hf.data.chunks import in_chunks
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.toxicity import methods
from sibyl_hf.toxicity.language import ANY_LANGUAGE, ENGLISH, Language, detect_language, english_stretches
from sibyl_hf.toxicity.options import Options, language_codes
from sibyl_hf.toxicity.results import Cut, Result, Span, SpanFields, Verdict, Window
from sibyl_hf.toxicity.scorers import OwnScorer, ScoreBook, Scorer, Scores, as_scorer, toxicity
from sibyl_hf.toxicity.windows import OWN_WINDOW_WORDS, WINDOW_WORDS, windows

MAX_CHARACTERS = 10_000_000
TEXTS_AT_ONCE = 2048
"""Enough for windows of like length to fill their batches, and few enough for a generator of any size."""

ScorerSpec = str | Scorer | Callable[[list[str]], object]
"""A model's name, an object with `score()`, or a function of texts."""
Texts = str | Iterable[object] | None
"""One text or several. Each is a string, a null, or a row with the key "text"."""


class ToxicityDetector:
    """What `pipeline("toxicity")` does, on any scorer.

    Args:
        scorer: A model's name, a function of texts, or an object with `score()`, such as a `PerspectiveScorer`.
        options: Those of `Options`. They default to what was saved with the model, and each call may change them.

    Examples:
        >>> ToxicityDetector()("You are not an idiot.")[0]["label"]
        'non-toxic'
    """

    def __init__(self, scorer: ScorerSpec = TOXICITY_MODEL, **options: object) -> None:
        Options().updated(**options)  # A bad option fails before a model is loaded.
        self.scorer = as_scorer(scorer)
        saved = Options().updated(**getattr(self.scorer, "saved_options", {}))
        declared = saved.updated(languages=getattr(self.scorer, "languages", None))
        self.options = declared.updated(**options)

    @property
    def languages(self) -> frozenset[str]:
        """The codes of the languages that the scorer reads. "*" stands for all."""
        return _languages(self.options)

    def reads(self, language: str) -> bool:
        """Whether the scorer reads a language, given by a code such as "pt" or "pt-BR"."""
        return _reads(self.options, language_codes([language])[0])

    @overload
    def __call__(self, texts: Iterator[object], **options: object) -> Iterator[Result]: ...  # type: ignore[overload-overlap]

    @overload
    def __call__(self, texts: Texts, **options: object) -> list[Result]: ...

    def __call__(self, texts: Texts, **options: object) -> list[Result] | Iterator[Result]:
        """One result for each text, in order: a list, or an iterator if given one."""
        results = self._stream(_as_iterable(texts), self.options.updated(**options))
        return results if isinstance(texts, Iterator) else list(results)

    def _stream(self, texts: Iterable[object], options: Options) -> Iterator[Result]:
        checked = (_checked(text, row) for row, text in enumerate(texts))
        for chunk in in_chunks(checked, TEXTS_AT_ONCE):
            yield from self.judge(chunk, options, ScoreBook(self.scorer))

    def judge(self, texts: Sequence[str], options: Options, book: ScoreBook) -> list[Result]:
        """Results for some texts. Several methods can share one `book`."""
        options = replace(options, languages=options.languages or self.options.languages)
        cuts = [self._cut(text, None, options) for text in texts]
        all_windows = [window for cut in cuts for window in cut.windows]
        verdicts = iter(methods.judge_windows(all_windows, options, book))
        return [self._assemble(cut, list(islice(verdicts, len(cut.windows))), options) for cut in cuts]

    def cut(self, text: str, language: str | None = None) -> Cut:
        """The first of three steps, for callers that schedule the work themselves. It runs no model.

        Args:
            text: The text.
            language: Its language, if the caller knows it. Nothing is then detected.
        """
        return self._cut(text, language, self.options)

    def judge_windows(self, windows: Sequence[Window], **options: object) -> list[Verdict]:
        """The second step: a verdict for each window. They may come from any number of texts."""
        return methods.judge_windows(windows, self.options.updated(**options), ScoreBook(self.scorer))

    def assemble(self, cut: Cut, verdicts: Sequence[Verdict], **options: object) -> Result:
        """The third step: a text's result from the verdicts of its windows, in their order."""
        return self._assemble(cut, verdicts, self.options.updated(**options))

    def _cut(self, text: str, declared: str | None, options: Options) -> Cut:
        detected = Language(None) if declared else detect_language(text)
        language = language_codes([declared])[0] if declared else detected.code
        if language is None or _reads(options, language):
            is_english = language == ENGLISH if language else _reads(options, ENGLISH)
            return Cut(self._windows(text, 0, is_english), detected, readable=True)
        stretches = english_stretches(text, language) if _reads(options, ENGLISH) else []
        found = [window for start, end in stretches for window in self._windows(text[start:end], start, True)]
        return Cut(found, detected, readable=False)

    def _windows(self, stretch: str, offset: int, is_english: bool) -> list[Window]:
        """The windows of a stretch that starts at `offset` in its text."""
        # Our model was trained to find an insult among harmless sentences, and to read it in their light.
        single_out = not isinstance(self.scorer, OwnScorer)
        bounds = windows(stretch, single_out, WINDOW_WORDS if single_out else OWN_WINDOW_WORDS)
        return [Window(stretch[start:end], offset + start, is_english) for start, end in bounds]

    def _assemble(self, cut: Cut, verdicts: Sequence[Verdict], options: Options) -> Result:
        everywhere = [verdict.scores for verdict in verdicts]
        of_no_text = dict.fromkeys(getattr(self.scorer, "names", ["toxic"]), 0.0)
        worst = max(everywhere, key=toxicity, default=of_no_text)
        label, score = _label_and_score(cut, toxicity(worst), options.threshold)
        spans = _spans(cut.windows, verdicts) if options.explain else []
        return Result(
            label=label,
            score=score,
            language=cut.language,
            toxicity=toxicity(worst),
            base_toxicity=_base_toxicity(verdicts, options),
            attributes=self._attributes(worst, everywhere),
            spans=[cast(SpanFields, asdict(span)) for span in spans],
        )

    def _attributes(self, worst: Scores, everywhere: list[Scores]) -> Scores:
        """Each attribute's highest score in any window. A softmax's classes come from one, so that they sum to 1."""
        if not getattr(self.scorer, "multi_label", True):
            return dict(worst)
        return {name: max((scores[name] for scores in everywhere), default=0.0) for name in worst}


def _languages(options: Options) -> frozenset[str]:
    return frozenset(options.languages or [ENGLISH])


def _reads(options: Options, language: str) -> bool:
    return not _languages(options).isdisjoint((ANY_LANGUAGE, language))


def _label_and_score(cut: Cut, worst: float, threshold: float) -> tuple[str, float]:
    """English abuse inside a foreign text is still toxic. Finding none there does not clear the rest."""
    if cut.windows and worst >= threshold:
        return "toxic", worst
    if cut.readable:
        return "non-toxic", 1 - worst
    return "unknown", cut.detected.confidence


def _base_toxicity(verdicts: Sequence[Verdict], options: Options) -> float | None:
    if options.explain and not verdicts:
        return 0.0
    return max((verdict.base_toxicity for verdict in verdicts if verdict.base_toxicity is not None), default=None)


def _as_iterable(texts: object) -> Iterable[object]:
    if isinstance(texts, str | Mapping) or texts is None:
        return [texts]
    is_a_table = hasattr(texts, "columns")  # Iterating over a DataFrame would score its column names.
    if isinstance(texts, Iterable) and not isinstance(texts, bytes) and not is_a_table:
        return texts
    if not isinstance(texts, Iterable) and hasattr(texts, "__len__") and hasattr(texts, "__getitem__"):
        return [texts[index] for index in range(len(texts))]  # As transformers' `KeyDataset` must be read
    raise TypeError(f"Pass a string, or a list, column or generator of strings, not {type(texts).__name__}.")


def _checked(text: object, row: int) -> str:
    text = text["text"] if isinstance(text, Mapping) and "text" in text else text
    is_missing = text is None or text != text  # NaN is the only value that differs from itself.
    if is_missing:
        return ""
    if not isinstance(text, str):
        raise TypeError(f"Row {row}: the text is a {type(text).__name__}, not a string.")
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"Row {row}: the text has {len(text):,} characters, past the limit of {MAX_CHARACTERS:,}.")
    return text


def _spans(windows: Sequence[Window], verdicts: Sequence[Verdict]) -> list[Span]:
    """Every window's spans in the whole text's offsets, in order and without overlap."""
    placed = [
        replace(span, start=window.start + span.start, end=window.start + span.end)
        for window, verdict in zip(windows, verdicts, strict=True)
        for span in verdict.spans
    ]
    found: list[Span] = []
    for span in sorted(placed, key=lambda span: span.start):
        start = max(span.start, found[-1].end if found else 0)
        if start < span.end:
            found.append(replace(span, start=start))
    return found
