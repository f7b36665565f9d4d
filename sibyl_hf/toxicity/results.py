"""What a method says about one window."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass, field

from sibyl_hf.toxicity.scorers import Scores


@dataclass
class Span:
    start: int
    end: int
    negated: bool
    toxicity: float
    reason: str


@dataclass
class Verdict:
    """A window's scores, and the spans that explain them."""

    scores: Scores
    spans: list[Span] = field(default_factory=list)
    explained: bool = False
    """Whether the spans already show what makes the window toxic."""


Steps = Generator[list[str], list[Scores], Verdict]
"""A method at work on one window. It yields texts and is sent their scores, so that many windows share batches."""
