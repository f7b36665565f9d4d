"""A scorer that calls a server with the Perspective API's protocol, such as `sibyl serve`."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from threading import Lock

import httpx
import tenacity

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.toxicity.scorers import ScorerError, Scores

TRUST_LANGUAGES_HEADER = "x-sibyl-trust-languages"
"""Tells `sibyl serve` that the caller has checked the language already. Other servers ignore it."""
_TEMPORARY_STATUSES = (408, 429, 500, 502, 503, 504)
_TIMEOUT_SECONDS = 30
_LONGEST_WAIT_SECONDS = 60.0
_QUOTED_CHARACTERS = 300


class _Failure(Exception):
    """One try's failure. `retry_after` is how many seconds the server asks us to wait."""

    def __init__(self, problem: str, is_temporary: bool, retry_after: float = 0.0) -> None:
        super().__init__(problem)
        self.is_temporary = is_temporary
        self.retry_after = retry_after


class PerspectiveScorer:
    """Sends each text to a server, and asks it not to store the text.

    Args:
        key: The API key, if the server needs one. By default, the environment's `PERSPECTIVE_API_KEY`.
        url: The server's root. It is required, since Google's own service has closed.
        attributes: What to ask for, besides TOXICITY.
        queries_per_second: The quota to keep to.
        retries: How often to try a text again after a temporary failure.
        languages: The languages that the server reads. A text in another is labelled "unknown". With `["*"]`, every
            text is sent, and one that the server refuses is an error.

    Examples:
        >>> from sibyl_hf import ToxicityDetector
        >>> scorer = PerspectiveScorer(url="http://127.0.0.1:8000", queries_per_second=100)
        >>> detector = ToxicityDetector(scorer)
    """

    def __init__(
        self,
        key: str | None = None,
        url: str | None = None,
        attributes: Sequence[str] = (),
        queries_per_second: float = 1.0,
        retries: int = 3,
        languages: Sequence[str] = ("en",),
    ) -> None:
        if not url or not url.lower().startswith(("http://", "https://")):
            example = Option("url", "http://127.0.0.1:8000")
            raise InputError(
                "Google's Perspective API has closed. Name a server with its protocol, as in ", example, "."
            )
        self._key = (key or os.environ.get("PERSPECTIVE_API_KEY") or "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise InputError("The key must be printable ASCII.")
        if not queries_per_second > 0 or retries < 0:
            raise InputError("queries_per_second must be above 0, and retries at least 0.")
        self.names = list(dict.fromkeys(["TOXICITY", *attributes]))
        self.languages = (languages,) if isinstance(languages, str) else tuple(languages)
        self._url = url.rstrip("/") + "/v1alpha1/comments:analyze"
        self._interval = 1 / queries_per_second
        self._retries = retries
        self._next_query = 0.0
        self._turn = Lock()

    def score(self, texts: Sequence[str]) -> list[Scores]:
        headers = {TRUST_LANGUAGES_HEADER: "true"}
        if self._key:
            headers["x-goog-api-key"] = self._key  # As a header, the key stays out of logged URLs.
        with self._turn, httpx.Client(headers=headers, timeout=_TIMEOUT_SECONDS) as client:
            return [self._score_with_retries(client, text) for text in texts]

    def _score_with_retries(self, client: httpx.Client, text: str) -> Scores:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(lambda error: isinstance(error, _Failure) and error.is_temporary),
            stop=tenacity.stop_after_attempt(self._retries + 1),
            wait=self._seconds_to_wait,
            reraise=True,
        )
        try:
            return retrying(self._try_once, client, text)
        except _Failure as failure:
            tries = retrying.statistics["attempt_number"]
            raise ScorerError(f"The Perspective server failed on try {tries}: {failure}") from None

    def _seconds_to_wait(self, state: tenacity.RetryCallState) -> float:
        """Twice as long after each failure, or as long as the server asks."""
        backoff = tenacity.wait_exponential(multiplier=2 * self._interval)(state)
        failure = state.outcome.exception() if state.outcome else None
        asked = failure.retry_after if isinstance(failure, _Failure) else 0.0
        return min(max(backoff, asked), _LONGEST_WAIT_SECONDS)

    def _try_once(self, client: httpx.Client, text: str) -> Scores:
        text = text.encode("utf-8", "replace").decode()  # JSON in UTF-8 cannot carry a lone surrogate.
        request = {
            "comment": {"text": text},
            "requestedAttributes": {name: {} for name in self.names},
            "languages": [] if "*" in self.languages else list(self.languages),
            "doNotStore": True,
        }
        time.sleep(max(self._next_query - time.monotonic(), 0))
        try:
            response = client.post(self._url, json=request)
        except httpx.HTTPError as error:
            raise _Failure(type(error).__name__, is_temporary=True) from None
        finally:
            self._next_query = time.monotonic() + self._interval
        if response.status_code != httpx.codes.OK:
            raise self._failure(response, text)
        return self._read(response)

    def _failure(self, response: httpx.Response, text: str) -> _Failure:
        """The server's own explanation, without the key or the comment, which another server may repeat."""
        try:
            explanation = str(response.json()["error"]["message"])
        except (ValueError, KeyError, TypeError):
            explanation = response.reason_phrase
        for secret in filter(None, (self._key, text)):
            explanation = explanation.replace(secret, "[hidden]")
        asked = response.headers.get("retry-after", "")
        return _Failure(
            f"status {response.status_code}, {explanation[:_QUOTED_CHARACTERS]}",
            is_temporary=response.status_code in _TEMPORARY_STATUSES,
            retry_after=float(asked) if asked.isdecimal() else 0.0,
        )

    def _read(self, response: httpx.Response) -> Scores:
        try:
            found = response.json()["attributeScores"]
            return {name: float(found[name]["summaryScore"]["value"]) for name in self.names}
        except (ValueError, KeyError, TypeError):
            raise ScorerError(f"The Perspective server's answer has no score for each of {self.names}.") from None
