"""Perspective's `comments:suggestscore`, by which clients report what moderators decided."""

from __future__ import annotations

from pydantic import Field

from sibyl_hf.server.attributes import TOXICITY, plain_name
from sibyl_hf.server.errors import ApiError, Json, Problem
from sibyl_hf.server.messages import Message, Text
from sibyl_hf.server.perspective import CommentRequest, without_empty

_YES = 0.5
"""The suggested score from which an attribute is meant to apply."""
_MEANS_TOXIC = ("DELETED", "REJECTED", "SEVERE_TOXICITY", "IDENTITY_ATTACK", "INSULT", "THREAT")
_MEANS_ALLOWED = "APPROVED"
"""Coral names the moderator's action, APPROVED or DELETED, where other clients name an attribute."""


class Score(Message):
    value: float = Field(default=0.0, ge=0, le=1)  # Google's own libraries leave out a value of zero.


class SuggestedScores(Message):
    summary_score: Score | None = None


class Suggestion(CommentRequest):
    """A request. Scores for spans are accepted and ignored."""

    attribute_scores: dict[Text, SuggestedScores] = {}
    do_not_store: bool | None = None

    def check(self) -> None:
        self.check_text()
        if not self.attribute_scores:
            raise ApiError(Problem.MISSING_ATTRIBUTES, "Missing attribute_scores.")

    @property
    def is_toxic(self) -> bool | None:
        """The decision, or None if the scores hold none: a comment that is no threat may still be an insult."""
        applies = {
            plain_name(name): scores.summary_score.value >= _YES
            for name, scores in self.attribute_scores.items()
            if scores.summary_score
        }
        if TOXICITY in applies:
            return applies[TOXICITY]
        if any(map(applies.get, _MEANS_TOXIC)):
            return True
        return False if applies.get(_MEANS_ALLOWED) else None

    def answer(self, language: str | None) -> Json:
        """The answer, given the language that was detected."""
        return without_empty(
            {
                "detectedLanguages": [language] if language else [],
                "requestedLanguages": self.languages,
                "clientToken": self.client_token,
            }
        )
