"""Scorers: anything that gives toxicity scores for a list of texts."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.defaults import TOXICITY_MODEL, model_path

if TYPE_CHECKING:
    from torch import Tensor
    from transformers import PreTrainedModel, PreTrainedTokenizerBase

    from sibyl_hf.models.two_stage import TwoStageClassifier

SAVED_OPTIONS = "toxicity_options"
"""The entry of a model's configuration that holds the options it was saved with."""

Scores = dict[str, float]
"""A probability for each attribute. The first is the toxicity itself."""

_TOXIC_NAMES = ("toxic", "toxicity", "hate", "hateful", "hatespeech", "offensive", "abusive", "abuse", "harmful")
_HARMLESS_NAME = re.compile(r"non|no|not|neutral|clean|normal|ok|safe|acceptable")


@runtime_checkable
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
        raise InputError(
            f"Cannot tell which of the labels {list(names)} means toxic. Pass ", Option("toxic_label"), "."
        )
    return matches[0]


class CheckedScorer:
    """A user's object with `score()`, whose answers are checked, and whose toxic label is found by name."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def score(self, texts: Sequence[str]) -> list[Scores]:
        return FunctionScorer(self._scorer.score).score(texts)

    def __getattr__(self, name: str) -> object:
        """What the object declares, such as `languages`, holds for this one too."""
        return getattr(object.__getattribute__(self, "_scorer"), name)


class _ClassifierScorer:
    """What a Hugging Face classifier's configuration says about its scores."""

    def __init__(self, model: PreTrainedModel, toxic_label: str | None) -> None:
        from sibyl_hf.models.inference import is_multi_label

        config = model.config
        saved = dict(getattr(config, SAVED_OPTIONS, {}))
        saved_label = saved.pop("toxic_label", None)
        self.model = model
        self.saved_options = {"languages": getattr(config, "languages", None)} | saved
        self._labels = [config.id2label[index] for index in range(config.num_labels)]
        self._toxic = toxic_index(self._labels, toxic_label or saved_label)
        self.names = list(dict.fromkeys([self._labels[self._toxic], *self._labels]))
        self.multi_label = is_multi_label(config)

    def _named(self, rows: NDArray[np.float64]) -> list[Scores]:
        if np.isnan(rows).any():
            raise ScorerError("The model gave NaN in place of a score.")
        toxic_first = dict.fromkeys(self.names, 0.0)
        return [toxic_first | dict(zip(self._labels, row, strict=True)) for row in rows.tolist()]


class ModelScorer(_ClassifierScorer):
    """A Hugging Face classifier. A multi-label head is read by sigmoid, and any other by softmax."""

    def __init__(
        self,
        model: PreTrainedModel,
        tokenizer: PreTrainedTokenizerBase,
        toxic_label: str | None = None,
        bf16: bool | None = None,
    ) -> None:
        from sibyl_hf.models.inference import prefer_fast_attention

        super().__init__(prefer_fast_attention(model, bf16), toxic_label)
        self.tokenizer = tokenizer
        self.bf16 = bf16

    def score(self, texts: Sequence[str]) -> list[Scores]:
        from sibyl_hf.models.inference import run_batches
        from sibyl_hf.models.inputs import token_limit
        from sibyl_hf.models.pieces import fitting_pieces, worst_rows

        owners, pieces = fitting_pieces(self.tokenizer, texts, token_limit(self.model, self.tokenizer))
        rows = run_batches(self.model, self.tokenizer, pieces, self._read, self.bf16)
        return self._named(worst_rows(rows, owners, self._toxic))

    def _read(self, inputs: dict[str, Tensor]) -> Tensor:
        logits = self.model(**inputs).logits.float()
        return logits.sigmoid() if self.multi_label else logits.softmax(-1)


class OwnScorer(_ClassifierScorer):
    """Our own model, or one adapted from it. It reads negation itself."""

    def __init__(self, model: TwoStageClassifier, toxic_label: str | None = None, bf16: bool | None = None) -> None:
        from sibyl_hf.models.devices import has_bf16

        super().__init__(model, toxic_label)
        model.use_bf16(has_bf16(model.device.type) if bf16 is None else bf16)
        self._quick = False

    def score(self, texts: Sequence[str]) -> list[Scores]:
        from scipy.special import expit

        return self._named(expit(self.model.text_logits(texts, self._quick)))

    def quick(self) -> OwnScorer:
        """A scorer on the small network alone."""
        twin = copy(self)
        twin._quick = True
        return twin


class SharedOwnScorer:
    """Our own model, which is loaded only when a text needs it, and then once in each process."""

    def score(self, texts: Sequence[str]) -> list[Scores]:
        return shared_scorer(TOXICITY_MODEL).score(texts)


def classifier_scorer(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    toxic_label: str | None = None,
    bf16: bool | None = None,
) -> Scorer:
    from sibyl_hf.models.two_stage import TwoStageClassifier

    if isinstance(model, TwoStageClassifier):
        return OwnScorer(model, toxic_label, bf16)
    return ModelScorer(model, tokenizer, toxic_label, bf16)


def load_scorer(model: str, toxic_label: str | None = None) -> Scorer:
    from sibyl_hf.models.inference import load_classifier

    return classifier_scorer(*load_classifier(model), toxic_label)


def shared_scorer(model: str, toxic_label: str | None = None) -> Scorer:
    """A model's scorer, loaded once in each process."""
    return _load_once(model, toxic_label)


_load_once = cache(load_scorer)


def is_own_model(name: str) -> bool:
    """Whether a name stands for our toxicity model, or for one that was saved or adapted from it."""
    from transformers import AutoConfig

    from sibyl_hf.models.two_stage import TwoStageConfig

    return isinstance(AutoConfig.from_pretrained(model_path(name)), TwoStageConfig)


def as_scorer(scorer: object) -> Scorer:
    """A scorer from a model's name, a function or an object with `score()`."""
    if isinstance(scorer, str):
        # A folder may have been written again since it was last loaded. The packaged model cannot have been.
        return shared_scorer(scorer) if scorer == TOXICITY_MODEL else load_scorer(scorer)
    if isinstance(scorer, ModelScorer | OwnScorer | CheckedScorer):
        return scorer
    if isinstance(scorer, Scorer):
        return CheckedScorer(scorer)
    if callable(scorer):
        return FunctionScorer(scorer)
    raise TypeError(f"A scorer is a model's name, a function of texts or an object with score(), not {scorer!r}.")


class ScoreBook:
    """Scores each distinct text once."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer
        self._known: dict[str, Scores] = {}

    def fetch(self, texts: Sequence[str]) -> None:
        if missing := [text for text in dict.fromkeys(texts) if text not in self._known]:
            self._known.update(zip(missing, self.scorer.score(missing), strict=True))

    def __getitem__(self, text: str) -> Scores:
        return self._known[text]


def toxicity(scores: Scores) -> float:
    return next(iter(scores.values()))
