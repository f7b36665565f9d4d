"""What can go wrong with a request, and how each protocol says so. No message quotes a comment or a key."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum, auto
from http import HTTPStatus

Json = dict[str, object]


class Problem(StrEnum):
    """The name is Perspective's `errorType`, and the value, in lower case, is OpenAI's `code`."""

    INVALID_REQUEST = auto()
    INVALID_API_KEY = auto()
    COMMENT_EMPTY = auto()
    COMMENT_TOO_LONG = auto()
    MISSING_ATTRIBUTES = auto()
    UNKNOWN_ATTRIBUTE = auto()
    LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE = "unsupported_language"
    UNSUPPORTED_INPUT_TYPE = auto()
    ORIGIN_NOT_ALLOWED = auto()
    NOT_FOUND = auto()
    METHOD_NOT_ALLOWED = auto()
    REQUEST_TIMEOUT = auto()
    REQUEST_TOO_LARGE = auto()
    QUEUE_FULL = "rate_limit_exceeded"
    FEEDBACK_NOT_STORED = auto()
    INTERNAL_ERROR = auto()


_STATUS = {
    Problem.ORIGIN_NOT_ALLOWED: HTTPStatus.FORBIDDEN,
    Problem.NOT_FOUND: HTTPStatus.NOT_FOUND,
    Problem.METHOD_NOT_ALLOWED: HTTPStatus.METHOD_NOT_ALLOWED,
    Problem.REQUEST_TIMEOUT: HTTPStatus.REQUEST_TIMEOUT,
    Problem.REQUEST_TOO_LARGE: HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
    Problem.QUEUE_FULL: HTTPStatus.TOO_MANY_REQUESTS,
    Problem.FEEDBACK_NOT_STORED: HTTPStatus.INSUFFICIENT_STORAGE,
    Problem.INTERNAL_ERROR: HTTPStatus.INTERNAL_SERVER_ERROR,
}
"""Every other problem is a 400."""
_GOOGLE_STATUS = {
    HTTPStatus.FORBIDDEN: "PERMISSION_DENIED",
    HTTPStatus.NOT_FOUND: "NOT_FOUND",
    HTTPStatus.METHOD_NOT_ALLOWED: "UNIMPLEMENTED",
    HTTPStatus.TOO_MANY_REQUESTS: "RESOURCE_EXHAUSTED",
    HTTPStatus.INSUFFICIENT_STORAGE: "INTERNAL",
    HTTPStatus.INTERNAL_SERVER_ERROR: "INTERNAL",
}
_HEADERS = {
    Problem.QUEUE_FULL: {"Retry-After": "1"},
    # The rest of the body is still on its way, and nobody will read it.
    Problem.REQUEST_TIMEOUT: {"Connection": "close"},
    Problem.REQUEST_TOO_LARGE: {"Connection": "close"},
}
_DETAIL_TYPE = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


class ApiError(Exception):
    """A refusal.

    Args:
        problem: What clients branch on.
        message: A sentence for people.
        details: More fields for Perspective's `details[0]`.
    """

    def __init__(self, problem: Problem, message: str, details: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.problem = problem
        self.details = details or {}

    @property
    def headers(self) -> dict[str, str]:
        return _HEADERS.get(self.problem, {})

    @property
    def _status(self) -> HTTPStatus:
        return _STATUS.get(self.problem, HTTPStatus.BAD_REQUEST)

    def for_perspective(self) -> tuple[Json, int]:
        """The body and the status. Every error has `details[0].errorType`, since some clients index it unchecked."""
        error = {
            "code": self._status.value,
            "message": str(self),
            "status": _GOOGLE_STATUS.get(self._status, "INVALID_ARGUMENT"),
            "details": [{"@type": _DETAIL_TYPE, "errorType": self.problem.name, **self.details}],
        }
        return {"error": error}, self._status.value

    def for_openai(self) -> tuple[Json, int]:
        """The body and the status, from which the `openai` package picks its exception."""
        status = HTTPStatus.UNAUTHORIZED if self.problem is Problem.INVALID_API_KEY else self._status
        kind = "server_error" if status >= HTTPStatus.INTERNAL_SERVER_ERROR else "invalid_request_error"
        error = {"message": str(self), "type": kind, "param": None, "code": self.problem.value}
        return {"error": error}, status.value
