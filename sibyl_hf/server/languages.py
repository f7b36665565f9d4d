"""Decide whether a comment's scores can be trusted, from its language and the languages that its request names."""

from __future__ import annotations

from collections.abc import Sequence

from sibyl_hf.data.errors import InputError
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.language import ANY_LANGUAGE
from sibyl_hf.toxicity.options import language_codes
from sibyl_hf.toxicity.results import Result


def _is_language(tag: str) -> bool:
    try:
        language_codes([tag])
    except InputError:
        return False
    return True


def detected(result: Result) -> list[str]:
    return [result["language"]] if result["language"] else []


class Languages:
    """The languages that a request names. Forums send their site's language, so they are a hint and no more.

    Attributes:
        named: The tags, as the request spells them. One that is no language is ignored: an error would let the
            comment through.
        readable: Those of them that the model reads.
    """

    def __init__(self, detector: ToxicityDetector, named: Sequence[str] = ()) -> None:
        self._detector = detector
        self.named = list(filter(_is_language, named))
        self.readable = list(filter(detector.reads, self.named))

    def is_checked(self, result: Result) -> bool:
        """Whether a result may be reported. A low score on text that the model could not read would pass for "safe"."""
        if result["label"] == "toxic":
            return True  # Abuse in the part that the model could read is abuse, whatever the rest says.
        if result["label"] == "unknown":
            return False
        # A few words may not tell their language. On a German site, they are more likely German than English.
        is_foreign_site = bool(self.named) and not self.readable
        return bool(result["language"]) or not is_foreign_site

    def scored_as(self, result: Result) -> list[str]:
        """The languages in which the model read the comment."""
        found = [code for code in detected(result) if self._detector.reads(code)]
        return self.readable or found or sorted(self._detector.languages - {ANY_LANGUAGE})

    def unsupported(self, result: Result) -> list[str]:
        """The languages to blame for a result that is not checked."""
        return detected(result) or self.named
