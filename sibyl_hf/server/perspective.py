"""Perspective's `comments:analyze`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from sibyl_hf.server.attributes import attribute_scores, plain_name
from sibyl_hf.server.errors import ApiError, Json, Problem
from sibyl_hf.server.languages import Languages, detected
from sibyl_hf.server.messages import Message, Text, quotable
from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.toxicity.results import Result

MAX_TEXT_BYTES = 20_480
"""Perspective's own limit."""
MAX_BODY_BYTES = 256 * 1024
"""Room for the longest comment with every character escaped, and for its context."""
MAX_ATTRIBUTES = 64
"""Perspective had about 25. Each one repeats every span in the answer."""
MAX_LANGUAGES = 64


def _as_list(value: object) -> object:
    """Google's APIs take a single value, or null, for a list."""
    return [value] if isinstance(value, str) else value or []


class Comment(Message):
    text: Text | None = None
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class CommentRequest(Message):
    """The fields that both of Perspective's methods take. `context`, `sessionId` and `communityId` are ignored."""

    comment: Comment = Comment()
    languages: Annotated[list[Text], Field(max_length=MAX_LANGUAGES), BeforeValidator(_as_list)] = []
    client_token: Text | None = None

    @property
    def text(self) -> str:
        return self.comment.text or ""

    def check_text(self) -> None:
        if not self.text:
            raise ApiError(Problem.COMMENT_EMPTY, "Comment must be non-empty.")
        if len(self.text.encode()) > MAX_TEXT_BYTES:
            message = f"Comment text was too many bytes. The limit is {MAX_TEXT_BYTES}."
            raise ApiError(Problem.COMMENT_TOO_LONG, message)


class AttributeParameters(Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = Field(default=None, allow_inf_nan=False)


class AnalyzeRequest(CommentRequest):
    requested_attributes: dict[Text, AttributeParameters | None] = Field(default={}, max_length=MAX_ATTRIBUTES)
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None


class Analysis:
    """A checked request: the texts to score, and how their results become the answer.

    Args:
        request: What the client sent.
        offered: The attributes that the model has.
        drop_unsupported: Whether the operator has other attributes left out. The request can ask for that too.
    """

    def __init__(self, request: AnalyzeRequest, offered: Collection[str], drop_unsupported: bool) -> None:
        request.check_text()
        self._request = request
        self._least_scores = _least_scores(request, offered, drop_unsupported)
        self._spans = sentence_spans(request.text) if request.span_annotations else []

    @property
    def texts(self) -> list[str]:
        """The comment, and then each of its spans."""
        text = self._request.text
        return [text, *(text[start:end] for start, end in self._spans)]

    def answer(self, results: Sequence[Result], languages: Languages) -> Json:
        whole, *sentences = results
        fields: Json = {"clientToken": self._request.client_token, "detectedLanguages": detected(whole)}
        if not languages.is_checked(whole):
            if self._request.drop_unsupported_attributes:
                return without_empty(fields)
            raise self._language_error(whole, languages)
        offsets = _in_utf16(self._request.text, self._spans)
        spans = {
            span: attribute_scores(sentence)
            for span, sentence in zip(offsets, sentences, strict=True)
            if languages.is_checked(sentence)
        }
        summary = attribute_scores(whole)
        entries: Json = {name: self._entry(name, summary, spans) for name in self._least_scores}
        scored = {"attributeScores": without_empty(entries), "languages": languages.scored_as(whole)}
        return without_empty(scored | fields)

    def _entry(self, name: str, summary: dict[str, float], spans: dict[tuple[int, int], dict[str, float]]) -> Json:
        """One attribute's scores, without those below its `scoreThreshold`."""
        least = self._least_scores[name]
        attribute = plain_name(name)
        span_scores = [
            {"begin": begin, "end": end, "score": _probability(scores[attribute])}
            for (begin, end), scores in spans.items()
            if scores[attribute] >= least
        ]
        summary_score = _probability(summary[attribute]) if summary[attribute] >= least else None
        return without_empty({"spanScores": span_scores, "summaryScore": summary_score})

    def _language_error(self, result: Result, languages: Languages) -> ApiError:
        attribute = next(iter(self._least_scores))
        codes = ", ".join(map(quotable, languages.unsupported(result)))
        detail: Json = {
            "detectedLanguages": detected(result),
            "requestedLanguages": list(map(quotable, languages.named)),
            "attribute": attribute,
        }
        return ApiError(
            Problem.LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE,
            f"Attribute {attribute} does not support request languages: {codes}",
            {"languageNotSupportedByAttributeError": without_empty(detail)},
        )


def _least_scores(request: AnalyzeRequest, offered: Collection[str], drop_unsupported: bool) -> dict[str, float]:
    """The requested attributes that the model has, each with the score from which it is reported."""
    if not request.requested_attributes:
        raise ApiError(Problem.MISSING_ATTRIBUTES, "Missing requested_attributes.")
    least_scores = {}
    lacking = []
    for name, parameters in request.requested_attributes.items():
        if plain_name(name) in offered:
            least_scores[name] = (parameters or AttributeParameters()).score_threshold or 0.0
        else:
            lacking.append(name)
    # A client that did not ask for dropping would read an answer without any score as "below the threshold".
    may_drop = request.drop_unsupported_attributes or (drop_unsupported and least_scores)
    if lacking and not may_drop:
        message = f"Unknown requested attribute: {quotable(lacking[0])}. This model scores {', '.join(offered)}."
        raise ApiError(Problem.UNKNOWN_ATTRIBUTE, message)
    return least_scores


def _probability(value: float) -> Json:
    return {"value": value, "type": "PROBABILITY"}


def without_empty(fields: Json) -> Json:
    """Google's APIs leave out a field that is empty."""
    return {name: value for name, value in fields.items() if value}


def _in_utf16(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Ordered spans in the offsets that Perspective and JavaScript use, where most emoji count twice."""
    converted = []
    units_done = characters_done = 0
    for start, end in spans:
        begin = units_done + _utf16_length(text[characters_done:start])
        units_done = begin + _utf16_length(text[start:end])
        characters_done = end
        converted.append((begin, units_done))
    return converted


def _utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2
