"""The options of the toxicity pipeline and detector."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from numbers import Real
from typing import Any

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.toxicity.methods import METHODS
from sibyl_hf.toxicity.paper import Paraphraser


@dataclass(frozen=True)
class Options:
    """How to judge texts.

    Args:
        method: "context", "base", or one of the paper's, "m1.1" to "m2.2".
        threshold: The toxicity from which a text is labelled toxic.
        paraphraser: For the m2 methods, a seq2seq model's name, or a function from texts to lists of paraphrases.
        languages: The ISO 639 codes of the languages that the scorer reads, or "*" for all. By default, those that
            it declares, or else English.
        explain: False saves the passes that find `base_toxicity` and `spans`.

    Examples:
        >>> Options().updated(threshold=0.8, method=None).threshold
        0.8
    """

    method: str = "context"
    threshold: float = 0.5
    paraphraser: str | Paraphraser | None = None
    languages: str | Collection[str] | None = None
    explain: bool = True

    def __post_init__(self) -> None:
        if self.method not in METHODS:
            raise InputError(Option("method"), f" must be one of {list(METHODS)}, not {self.method!r}.")
        if not isinstance(self.threshold, Real) or not 0 <= self.threshold <= 1:
            raise InputError(Option("threshold"), f" must be between 0 and 1, not {self.threshold!r}.")
        if self.languages is not None:
            object.__setattr__(self, "languages", language_codes(self.languages))

    def updated(self, **changes: Any) -> Options:
        """A copy with some options changed. An option that is None counts as not given."""
        return replace(self, **{name: value for name, value in changes.items() if value is not None})


def language_codes(languages: str | Collection[str]) -> tuple[str, ...]:
    """Codes without their regions, from a list or from a string such as "en,pt-BR"."""
    listed = languages.split(",") if isinstance(languages, str) else languages
    codes = tuple(str(code).strip().lower().replace("_", "-").partition("-")[0] for code in listed)
    are_codes = all(code == "*" or (code.isalpha() and len(code) in (2, 3)) for code in codes)
    if not codes or not are_codes:
        raise InputError(
            Option("languages"), f' takes ISO 639 codes such as "en,de", or "*" for all, not {languages!r}.'
        )
    return codes
