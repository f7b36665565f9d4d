"""Perspective's requests, responses and errors."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from sibyl_hf.text.sentences import sentence_spans

MAX_TEXT_BYTES = 20_480
ATTRIBUTES = {
    "TOXICITY": ("toxic", "toxicity"),
    "SEVERE_TOXICITY": ("severe_toxic", "severe_toxicity"),
    "IDENTITY_ATTACK": ("identity_hate", "identity_attack"),
    "INSULT": ("insult",),
    "PROFANITY": ("obscene", "profanity"),
    "THREAT": ("threat",),
}
"""Each attribute, and the names that models give it."""
_STATUS = {404: "NOT_FOUND", 405: "UNIMPLEMENTED", 429: "RESOURCE_EXHAUSTED", 500: "INTERNAL"}


class ApiError(Exception):
    def __init__(self, message: str, code: int = 400) -> None:
        self.code = code
        self.body = {"error": {"code": code, "message": message, "status": _STATUS.get(code, "INVALID_ARGUMENT")}}


class _Message(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class _Comment(_Message):
    text: str | None = None
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class _Wanted(_Message):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = Field(None, allow_inf_nan=False)


class Analysis(_Message):
    """A request. `context`, `doNotStore`, `sessionId` and `communityId` are accepted and ignored."""

    comment: _Comment = _Comment()
    requested_attributes: dict[str, _Wanted | None] = {}
    languages: list[str] | str | None = None
    span_annotations: bool | None = None
    client_token: str | None = None
    drop_unsupported_attributes: bool | None = None

    @classmethod
    def parse(cls, body: bytes, offered: Sequence[str]) -> Analysis:
        try:
            request = cls.model_validate_json(body)
        except ValidationError as error:
            first = error.errors()[0]
            raise ApiError(
                f"Invalid request at {'.'.join(map(str, first['loc'])) or 'the body'}: {first['msg']}"
            ) from None
        if not request.text:
            raise ApiError("Comment must be non-empty.")
        if len(request.text.encode()) > MAX_TEXT_BYTES:
            raise ApiError(f"Comment text was too many bytes. The limit is {MAX_TEXT_BYTES}.")
        if not request.requested_attributes:
            raise ApiError("Missing requested_attributes.")
        foreign = [code for code in request.language_list if code.lower().partition("-")[0] != "en"]
        for name in list(request.requested_attributes):
            if name in offered and not foreign:
                continue
            if not request.drop_unsupported_attributes:
                unsupported = f"Attribute {name} does not support request languages: {', '.join(foreign)}"
                raise ApiError(unsupported if name in offered else f"Unknown requested attribute: {name}")
            del request.requested_attributes[name]
        return request

    @property
    def text(self) -> str:
        return self.comment.text or ""

    @property
    def language_list(self) -> list[str]:
        return [self.languages] if isinstance(self.languages, str) else self.languages or ["en"]

    def spans(self) -> list[tuple[int, int]]:
        return sentence_spans(self.text) if self.span_annotations else []

    def response(self, results: list[dict[str, Any]]) -> dict[str, Any]:
        """The answer, from the pipeline's results for the comment and then for each of its spans."""
        offsets, found = _utf16(self.text, self.spans()), {}
        for name, wanted in self.requested_attributes.items():
            least = wanted.score_threshold or 0.0 if wanted else 0.0
            summary, *parts = (_value(result, name) for result in results)
            spans = [
                {"begin": begin, "end": end, "score": _score(value)}
                for (begin, end), value in zip(offsets, parts, strict=True)
                if value >= least
            ]
            entry = _filled({"spanScores": spans, "summaryScore": summary >= least and _score(summary)})
            found[name] = entry
        fields = {"languages": self.language_list, "clientToken": self.client_token, "detectedLanguages": ["en"]}
        return _filled({"attributeScores": _filled(found), **fields})


def offered_attributes(result: dict[str, Any]) -> list[str]:
    """The attributes that a model has, given any one of its results."""
    return [name for name in ATTRIBUTES if name == "TOXICITY" or _label(result, name)]


def _label(result: dict[str, Any], attribute: str) -> str | None:
    return next((label for label in result["attributes"] if label.lower() in ATTRIBUTES[attribute]), None)


def _value(result: dict[str, Any], attribute: str) -> float:
    return float(
        result["toxicity"] if attribute == "TOXICITY" else result["attributes"].get(_label(result, attribute), 0)
    )


def _score(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _filled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _utf16(text: str, spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    units, done, converted = 0, 0, []
    for offset in (offset for span in spans for offset in span):
        units += len(text[done:offset].encode("utf-16-le")) // 2
        done = offset
        converted.append(units)
    return list(zip(converted[::2], converted[1::2], strict=True))


def discovery_document(root_url: str) -> dict[str, Any]:
    """What Google's API clients read to build `comments().analyze`."""
    analyze = {
        "id": "commentanalyzer.comments.analyze",
        "path": "v1alpha1/comments:analyze",
        "httpMethod": "POST",
        "description": "Scores a comment for the requested attributes.",
        "parameters": {},
        "request": {"$ref": "AnalyzeCommentRequest"},
        "response": {"$ref": "AnalyzeCommentResponse"},
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": root_url,
        "baseUrl": root_url,
        "servicePath": "",
        "parameters": {"key": {"type": "string", "location": "query"}},
        "schemas": {
            name: {"id": name, "type": "object", "properties": {}}
            for name in ("AnalyzeCommentRequest", "AnalyzeCommentResponse")
        },
        "resources": {"comments": {"methods": {"analyze": analyze}}},
    }
