"""What the operator of a server decides."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sibyl_hf.server.feedback import FeedbackFile


@dataclass(frozen=True)
class Settings:
    """The options of `sibyl serve` that shape its answers.

    Args:
        key: The key that clients must send. Without one, any is accepted.
        model_name: What OpenAI's protocol reports as `model`.
        origins: The web origins whose pages may call the server.
        feedback: Where moderators' decisions are stored. Without it, nothing is.
        drop_unsupported_attributes: Leave out attributes that the model lacks, instead of refusing the request.
        trust_languages: Take a request's `languages` for the comment's, instead of detecting it.
    """

    key: str | None = field(default=None, repr=False)
    model_name: str = "sibyl"
    origins: Sequence[str] = ()
    feedback: FeedbackFile | None = None
    drop_unsupported_attributes: bool = False
    trust_languages: bool = False
