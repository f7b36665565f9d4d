"""The parts of a result: a text's windows, and what a method says about each."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, field
from typing import NamedTuple, TypedDict

from sibyl_hf.toxicity.language import Language
from sibyl_hf.toxicity.scorers import Scores


class Window(NamedTuple):
    """A stretch of a text that is scored by itself. Negation is only looked for in English."""

    text: str
    start: int = 0
    english: bool = True


class Cut(NamedTuple):
    """A text in windows. If the scorer cannot read its language, they cover only the English in it."""

    windows: list[Window]
    detected: Language
    readable: bool

    @property
    def language(self) -> str | None:
        return self.detected.code


@dataclass
class Span:
    start: int
    end: int
    negated: bool
    toxicity: float
    reason: str


@dataclass
class Verdict:
    """A window's scores, its toxicity with no negation handling, and the spans that explain them."""

    scores: Scores
    spans: list[Span] = field(default_factory=list)
    base_toxicity: float | None = None
    explained: bool = False
    """Whether the spans already show what makes the window toxic."""


class SpanFields(TypedDict):
    """A `Span` as a result holds it."""

    start: int
    end: int
    negated: bool
    toxicity: float
    reason: str


class Result(TypedDict):
    """What the pipeline gives for one text. docs/toxicity.md describes the fields."""

    label: str
    score: float
    language: str | None
    toxicity: float
    base_toxicity: float | None
    attributes: Scores
    spans: list[SpanFields]


Steps = Generator[list[str], list[Scores], Verdict]
"""A method at work on one window. It yields texts and is sent their scores, so that many windows share batches."""
