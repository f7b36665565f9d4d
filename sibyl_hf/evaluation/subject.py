"""The model under test, as a function from texts to probabilities."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from tqdm.auto import tqdm
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.data.columns import Text
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.models.heads import classes_of
from sibyl_hf.models.inference import Scores, is_multi_label, load_classifier, probabilities
from sibyl_hf.models.inputs import JOINER, trained_text_columns

if TYPE_CHECKING:
    from transformers import Pipeline

ScoreFunction = Callable[[list[Text]], ArrayLike]
ModelLike: TypeAlias = (
    "str | PathLike[str] | Pipeline | tuple[PreTrainedModel, PreTrainedTokenizerBase] | ScoreFunction | Subject"
)
LABEL_COLUMN_KEY = "sibyl_label_column"
"""Where a saved model's config names the label column that it was trained on."""
_REMEMBERED = 500_000
_ROWS_A_STEP = 1000
"""Enough rows to fill batches of like length, and few enough for a progress bar to move."""


class Subject:
    """A function from texts to one row of class probabilities each. Calling it remembers the answers.

    Attributes:
        name: The model's name, for a report.
        classes: Its classes, where it says what they are.
        text_columns: The text columns that it was trained on, where it says so.
        label_column: The label column that it was trained on, where it says so.
        folder: The folder or Hub name that it was loaded from.
        task: What its labels are about, where that is known.
    """

    def __init__(self, function: ScoreFunction, name: str, classes: Classes | None = None) -> None:
        self.name = name
        self.classes = classes
        self.text_columns: tuple[str, ...] | None = None
        self.label_column: str | None = None
        self.folder: str | None = None
        self.task: str | None = None
        self._function = function
        self._answers: dict[Text, Scores] = {}

    @property
    def multi_label(self) -> bool:
        return bool(self.classes and self.classes.multi_label)

    def rule(self, classes: Classes, threshold: float | None, positive: str | None) -> Rule:
        """How this model's probabilities become classes, under the user's options."""
        return Rule.given(classes, threshold, positive)

    def __call__(self, texts: Sequence[Text]) -> Scores:
        if len(self._answers) > _REMEMBERED:
            self._answers.clear()
        missing = [text for text in dict.fromkeys(texts) if text not in self._answers]
        if missing:
            self._answers.update(zip(missing, self.score(missing), strict=True))
        return np.array([self._answers[text] for text in texts])

    def score(self, texts: Sequence[Text]) -> Scores:
        """The probabilities, of which none is remembered."""
        scores = np.asarray(self._function(list(texts)), dtype=np.float64)
        if scores.ndim != 2 or len(scores) != len(texts) or not np.isfinite(scores).all():
            raise InputError("The model must return one row of class probabilities for each text, without NaN.")
        return scores

    def score_with_progress(self, texts: Sequence[Text]) -> Scores:
        """`score`, with a progress bar if it takes long."""
        parts = []
        with tqdm(total=len(texts), unit=" rows", desc="Scoring", delay=2, leave=False) as bar:
            for start in range(0, len(texts), _ROWS_A_STEP):
                parts.append(self.score(texts[start : start + _ROWS_A_STEP]))
                bar.update(len(parts[-1]))
        return np.concatenate(parts)


class Classifier(Subject):
    """A Hugging Face classifier with its tokenizer."""

    classes: Classes

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, bf16: bool | None = None) -> None:
        config = model.config
        if config.problem_type == "regression":
            raise InputError("This model predicts a number, not a class.")
        classes = replace(classes_of(config), multi_label=is_multi_label(config))
        super().__init__(self._probabilities, shown_name(str(config.name_or_path)), classes)
        self.model = model
        self.tokenizer = tokenizer
        self.text_columns = trained_text_columns(config)
        self.label_column = getattr(config, LABEL_COLUMN_KEY, None)
        self.folder = config.name_or_path
        self._bf16 = bf16

    def _probabilities(self, texts: list[Text]) -> Scores:
        return probabilities(self.model, self.tokenizer, texts, bf16=self._bf16)


def as_subject(model: ModelLike, bf16: bool | None = None) -> Subject:
    """Any accepted form of model. `bf16=False` keeps a classifier in 32-bit floats on any hardware."""
    if isinstance(model, Subject):
        return model
    if isinstance(model, str | PathLike):
        return Classifier(*load_classifier(fspath(model), bf16), bf16)
    if isinstance(model, tuple):
        return Classifier(model[0], model[1], bf16)
    if hasattr(model, "tokenizer") and hasattr(model, "model"):
        return Classifier(model.model, model.tokenizer, bf16)
    if callable(model) and not isinstance(model, PreTrainedModel):
        return Subject(model, getattr(model, "__name__", "a function"))
    raise TypeError("The model must be a name, a pipeline, a (model, tokenizer) pair or a function of texts.")


def shown_name(source: str) -> str:
    """A Hub name, or a folder's name without the path to it, which would travel with a report."""
    if not source:
        return "a classifier"
    return Path(source).resolve().name if Path(source).exists() else source


def joined(text: Text) -> str:
    """A row's text as one string, with a line for each text column."""
    return text if isinstance(text, str) else JOINER.join(text)
