"""A scorer that calls the Perspective API, or a server that speaks its protocol."""

from __future__ import annotations

import os
import time
from collections.abc import Sequence
from threading import Lock

import httpx

from sibyl_hf.toxicity.scorers import ScorerError, Scores

URL = "https://commentanalyzer.googleapis.com"
_RETRIED = (408, 429, 500, 502, 503, 504)
_LONGEST_WAIT = 60.0


class PerspectiveScorer:
    """Sends each text to a remote service, and asks it not to store the text.

    Args:
        key: The API key. By default, the environment's `PERSPECTIVE_API_KEY`.
        url: The service's root.
        attributes: What to ask for, besides TOXICITY.
        queries_per_second: The quota to keep to.
        retries: How often to try a text again after a temporary failure.
    """

    def __init__(
        self,
        key: str | None = None,
        url: str = URL,
        attributes: Sequence[str] = (),
        queries_per_second: float = 1.0,
        retries: int = 3,
    ) -> None:
        self._key = (key or os.environ.get("PERSPECTIVE_API_KEY") or "").strip()
        if not (self._key.isascii() and self._key.isprintable() and self._key):
            raise ValueError("Perspective needs a key of printable ASCII. Pass key=, or set PERSPECTIVE_API_KEY.")
        if not queries_per_second > 0 or retries < 0:
            raise ValueError("queries_per_second must be above 0, and retries at least 0.")
        self._url = url.rstrip("/") + "/v1alpha1/comments:analyze"
        self._attributes = list(dict.fromkeys(["TOXICITY", *attributes]))
        self._interval, self._retries = 1 / queries_per_second, retries
        self._next_query, self._turn = 0.0, Lock()

    def score(self, texts: Sequence[str]) -> list[Scores]:
        # Google's APIs take the key as a header too, which keeps it out of logged URLs.
        with self._turn, httpx.Client(headers={"x-goog-api-key": self._key}, timeout=30) as client:
            return [self._score(client, text) for text in texts]

    def _score(self, client: httpx.Client, text: str) -> Scores:
        request = {
            "comment": {"text": text.encode("utf-8", "replace").decode()},
            "requestedAttributes": {name: {} for name in self._attributes},
            "languages": ["en"],
            "doNotStore": True,
        }
        for attempt in range(self._retries + 1):
            time.sleep(max(self._next_query - time.monotonic(), 0))
            wait = self._interval * 2 ** (attempt + 1)
            try:
                response = client.post(self._url, json=request)
            except httpx.HTTPError as error:
                problem = type(error).__name__
            else:
                self._next_query = time.monotonic() + self._interval
                if response.status_code == 200:
                    return self._read(response)
                problem = f"status {response.status_code}, {response.text.replace(self._key, '[key]')[:300]}"
                if response.status_code not in _RETRIED:
                    break
                asked = response.headers.get("retry-after", "")
                wait = max(wait, float(asked)) if asked.isdigit() else wait
            self._next_query = time.monotonic() + min(wait, _LONGEST_WAIT)
        raise ScorerError(f"Perspective failed after {attempt + 1} tries: {problem}")

    def _read(self, response: httpx.Response) -> Scores:
        try:
            found = response.json()["attributeScores"]
            return {name: float(found[name]["summaryScore"]["value"]) for name in self._attributes}
        except (ValueError, KeyError, TypeError):
            raise ScorerError(f"Perspective's answer has no score for each of {self._attributes}.") from None
