"""OpenAI's `POST /v1/moderations`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal
from uuid import uuid4

from pydantic import Field, field_validator

from sibyl_hf.server.attributes import TOXICITY, attribute_scores
from sibyl_hf.server.errors import ApiError, Json, Problem
from sibyl_hf.server.messages import Message, Text
from sibyl_hf.toxicity.results import Result

MAX_BODY_BYTES = 1024 * 1024
MAX_INPUTS = 2048
MAX_INPUT_BYTES = 128 * 1024
"""About 32,000 tokens. A text is cut into windows in one go, and other comments wait meanwhile."""

CATEGORIES = {
    "harassment": (TOXICITY,),
    "harassment/threatening": ("THREAT",),
    "hate": ("IDENTITY_ATTACK",),
    "hate/threatening": ("IDENTITY_ATTACK", "THREAT"),
    "illicit": (),
    "illicit/violent": (),
    "self-harm": (),
    "self-harm/instructions": (),
    "self-harm/intent": (),
    "sexual": (),
    "sexual/minors": (),
    # OpenAI's "violence" takes in every depiction of it, so a low score for threats does not clear a text.
    "violence": (),
    "violence/graphic": (),
}
"""Each category, and the attributes that must all hold for it. One without any is never scored."""
_CATEGORY_THRESHOLD = 0.5
"""The model's own threshold is for toxicity alone."""
_LIST_LIMITS = Field(min_length=1, max_length=MAX_INPUTS, fail_fast=True)


class Part(Message):
    """A part of one input. An image's address is never read, let alone fetched."""

    type: Literal["text", "image_url"]
    text: Text | None = None


class ModerationRequest(Message):
    """A request. `model` is ignored.

    Attributes:
        input: A list of texts, each of which gets a result, or the parts of one input, which share a result.
    """

    input: Annotated[list[Text], _LIST_LIMITS] | Annotated[list[Part], _LIST_LIMITS]

    @field_validator("input", mode="before")
    @classmethod
    def _string_is_one_part(cls, value: object) -> object:
        return [{"type": "text", "text": value}] if isinstance(value, str) else value

    @property
    def _parts(self) -> list[Part]:
        return [item for item in self.input if isinstance(item, Part)]

    def texts(self) -> list[str]:
        """One text for each result."""
        texts = [item for item in self.input if isinstance(item, str)] or [self._joined_parts()]
        for index, text in enumerate(texts):
            if len(text.encode()) > MAX_INPUT_BYTES:
                raise ApiError(Problem.COMMENT_TOO_LONG, f"Input {index} is longer than {MAX_INPUT_BYTES} bytes.")
        return texts

    def _joined_parts(self) -> str:
        if any(part.type == "text" and part.text is None for part in self._parts):
            raise ApiError(Problem.INVALID_REQUEST, "An input of type text needs the field text.")
        return "\n\n".join(part.text for part in self._parts if part.text)

    def answer(self, results: Sequence[Result], model_name: str) -> Json:
        if self._parts:
            self._refuse_if_unread(results[0])
        return {"id": f"modr-{uuid4().hex}", "model": model_name, "results": list(map(_moderation, results))}

    def _refuse_if_unread(self, result: Result) -> None:
        """A single input that was not read in full gets an error, unless the part that was read is enough to flag it.

        An error cannot be mistaken for "safe". In a list it would cost the other texts their results, so it is not used
        there.
        """
        if result["label"] == "toxic":
            return
        if any(part.type != "text" for part in self._parts):
            raise ApiError(Problem.UNSUPPORTED_INPUT_TYPE, "This server cannot check images. Send the text alone.")
        if result["label"] == "unknown":
            message = f"The input was not checked: the model cannot read its language, {result['language']}."
            raise ApiError(Problem.LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE, message)


def _moderation(result: Result) -> Json:
    """One result. Whatever was not checked is null, never false or zero, and has no applied input type."""
    flagged = None if result["label"] == "unknown" else result["label"] == "toxic"
    attributes = {} if flagged is None else attribute_scores(result)
    scores: dict[str, float | None] = dict.fromkeys(CATEGORIES)
    verdicts: dict[str, bool | None] = dict.fromkeys(CATEGORIES)
    for category, needed in CATEGORIES.items():
        if needed and attributes.keys() >= set(needed):
            score = min(attributes[name] for name in needed)
            scores[category] = score
            # Clients rely on `flagged` being true exactly when some category is.
            verdicts[category] = flagged and (needed == (TOXICITY,) or score >= _CATEGORY_THRESHOLD)
    return {
        "flagged": flagged,
        "categories": verdicts,
        "category_scores": scores,
        "category_applied_input_types": {name: [] if score is None else ["text"] for name, score in scores.items()},
        "language": result["language"],
    }
