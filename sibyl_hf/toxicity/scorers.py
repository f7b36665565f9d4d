"""Scorers: anything that gives toxicity scores for a list of texts."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

Scores = dict[str, float]
"""A probability for each attribute. The first is the toxicity itself."""

_TOXIC_NAMES = ("toxic", "toxicity", "hate", "hateful", "hatespeech", "offensive", "abusive", "abuse", "harmful")
_HARMLESS_NAME = re.compile(r"non|no|not|neutral|clean|normal|ok|safe|acceptable")


class Scorer(Protocol):
    def score(self, texts: Sequence[str]) -> list[Scores]: ...


class ScorerError(RuntimeError):
    """A scorer failed, or gave something that is not a score."""


@dataclass
class FunctionScorer:
    """A function from a list of texts to one probability, or one dict of them, for each."""

    function: Callable[[list[str]], Any]

    def score(self, texts: Sequence[str]) -> list[Scores]:
        results = self.function(list(texts))
        if not hasattr(results, "__len__") or len(results) != len(texts):
            raise ScorerError(f"The scorer must return a list with one result for each of the {len(texts)} texts.")
        return [_checked(result if isinstance(result, Mapping) else {"toxic": result}) for result in results]


def _checked(result: Mapping[str, Any]) -> Scores:
    names = list(result)
    if not all(isinstance(value, int | float | np.number) and 0 <= value <= 1 for value in result.values()):
        raise ScorerError(f"The scorer gave {dict(result)}, where probabilities between 0 and 1 are needed.")
    return {name: float(result[name]) for name in [names[toxic_index(names, None)], *names]}


def toxic_index(names: Sequence[str], wanted: str | None) -> int:
    """Find the toxic label by name, never by position."""
    plain = [re.sub(r"[\W_]", "", name.lower()) for name in names]
    matches = [names.index(wanted)] if wanted in names else []
    if wanted is None:
        matches = [0] if len(names) == 1 else [plain.index(name) for name in _TOXIC_NAMES if name in plain]
        harmful = [index for index, name in enumerate(plain) if not _HARMLESS_NAME.match(name)]
        matches = matches or (harmful if len(names) == 2 and len(harmful) == 1 else [])
    if not matches:
        raise ValueError(f"Cannot tell which of the labels {list(names)} means toxic. Pass toxic_label=.")
    return matches[0]


class ModelScorer:
    """A Hugging Face classifier. A multi-label head is read by sigmoid, and any other by softmax."""

    def __init__(self, model: Any, tokenizer: Any, toxic_label: str | None = None, bf16: bool | None = None) -> None:
        from sibyl_hf.models.inference import prefer_fast_attention

        self.model, self.tokenizer, self.bf16 = prefer_fast_attention(model, bf16), tokenizer, bf16
        self.names = [model.config.id2label[index] for index in range(model.config.num_labels)]
        self.toxic = toxic_index(self.names, toxic_label)
        self.multi_label = model.config.problem_type == "multi_label_classification" or len(self.names) == 1

    def score(self, texts: Sequence[str]) -> list[Scores]:
        from sibyl_hf.models.inference import run_batches, token_limit

        # A tokenizer cannot take a lone surrogate, and a text past the model's limit is scored in pieces.
        limit = token_limit(self.model, self.tokenizer)
        options = {"truncation": True, "max_length": limit, "stride": limit // 8, "return_overflowing_tokens": True}
        encoded = self.tokenizer([text.encode("utf-8", "replace").decode() for text in texts], **options)
        rows = run_batches(self.model, self.tokenizer, encoded["input_ids"], self._read, self.bf16)
        if np.isnan(rows).any():
            raise ScorerError("The model gave NaN in place of a score.")
        worst: dict[int, list[float]] = {}
        for owner, row in zip(encoded["overflow_to_sample_mapping"], rows.tolist(), strict=True):
            if owner not in worst or row[self.toxic] > worst[owner][self.toxic]:
                worst[owner] = row
        first = {self.names[self.toxic]: 0.0}
        return [first | dict(zip(self.names, worst[index], strict=True)) for index in range(len(texts))]

    def _read(self, inputs: dict[str, Any]) -> Any:
        logits = self.model(**inputs).logits.float()
        return logits.sigmoid() if self.multi_label else logits.softmax(-1)


def as_scorer(scorer: Any) -> Scorer:
    """A scorer as it is, or one made from a function or from a model's name."""
    if isinstance(scorer, str):
        from sibyl_hf.models.inference import load

        return ModelScorer(*load(scorer))
    if hasattr(scorer, "score"):
        return scorer
    if callable(scorer):
        return FunctionScorer(scorer)
    raise TypeError(f"A scorer is a model's name, a function of texts or an object with score(), not {scorer!r}.")


class ScoreBook:
    """Scores each distinct text once."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._known: dict[str, Scores] = {}

    def fetch(self, texts: Sequence[str]) -> None:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(missing, self._scorer.score(missing), strict=True))

    def __getitem__(self, text: str) -> Scores:
        return self._known[text]


def toxicity(scores: Scores) -> float:
    return next(iter(scores.values()))
