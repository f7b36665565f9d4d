"""Turn a request's bytes into a checked message."""

from __future__ import annotations

import json
import re
from typing import Annotated, Self

import pyjson5
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from sibyl_hf.server.errors import ApiError, Problem

_NAME = re.compile(r"[A-Za-z_-]{1,40}(@[0-9]{1,9})?|[0-9]{1,9}")


def quotable(name: object) -> str:
    """A name from a request, for an error message. Whatever does not look like a name could be a comment."""
    return str(name) if _NAME.fullmatch(str(name)) else "(not shown)"


def _whole_characters(value: object) -> object:
    # JavaScript cuts an emoji in two when it shortens a comment. Refusing the half would let the comment through.
    return value.encode("utf-8", "replace").decode() if isinstance(value, str) else value


Text = Annotated[str, BeforeValidator(_whole_characters)]
"""A string in which each lone surrogate has become "?", so that offsets stay as they were."""


class Message(BaseModel):
    """A part of a request. Like Google's APIs, it takes `clientToken` and `client_token`. It ignores other fields."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    @classmethod
    def parse(cls, body: bytes) -> Self:
        try:
            return cls.model_validate(_decoded(body))
        except ValidationError as error:
            # The error's own text quotes the input, so only the place and the rule are passed on.
            first = error.errors()[0]
            place = ".".join(filter(_NAME.fullmatch, map(str, first["loc"]))) or "the body"
            raise ApiError(Problem.INVALID_REQUEST, f"Invalid request at {place}: {first['msg']}.") from None


def _decoded(body: bytes) -> object:
    try:
        text = body.decode("utf-8-sig")
        try:
            return json.loads(text)
        except json.JSONDecodeError:
            # Perspective's own quickstart leaves its keys unquoted. This reader takes that, but no lone surrogate.
            return pyjson5.decode(text)
    except (ValueError, RecursionError, pyjson5.Json5Exception):
        raise ApiError(Problem.INVALID_REQUEST, "The request's body is not valid JSON in UTF-8.") from None
