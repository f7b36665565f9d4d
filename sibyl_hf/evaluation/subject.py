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
from sibyl_hf.defaults import TOXICITY_MODEL, model_path
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.moderation import TOXIC, VERDICTS
from sibyl_hf.models.heads import classes_of
from sibyl_hf.models.inference import Scores, is_multi_label, load_classifier, probabilities
from sibyl_hf.models.inputs import joined, trained_text_columns
from sibyl_hf.models.two_stage import TwoStageClassifier
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.scorers import classifier_scorer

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

    def can_read(self, text: Text) -> bool:
        """Whether the text is in a language that the model knows. Only a toxicity scorer can tell."""
        return True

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
        with tqdm(total=len(texts), unit=" rows", desc="Scoring", delay=2, leave=False, disable=None) as bar:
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


class Moderator(Subject):
    """A toxicity scorer, read as `sibyl toxicity` and the server read it, so that a threshold carries over to them."""

    def __init__(self, detector: ToxicityDetector, name: str, folder: str | None = None) -> None:
        super().__init__(self._probabilities, name, VERDICTS)
        self.detector = detector
        self.task = "other"
        self.folder = folder

    def _probabilities(self, texts: list[Text]) -> Scores:
        toxicity = np.array([result["toxicity"] for result in self.detector(list(map(joined, texts)), explain=False)])
        return np.stack([1 - toxicity, toxicity], axis=1)

    def rule(self, classes: Classes, threshold: float | None, positive: str | None) -> Rule:
        own_threshold = self.detector.options.threshold
        return Rule.given(classes, own_threshold if threshold is None else threshold, classes.name(TOXIC))

    def can_read(self, text: Text) -> bool:
        return self.detector.cut(joined(text)).readable


def as_subject(model: ModelLike, bf16: bool | None = None, toxic_label: str | None = None) -> Subject:
    """Any accepted form of model.

    Args:
        model: A name or folder, a pipeline, a `(model, tokenizer)` pair, a `ToxicityDetector` or a function of texts.
        bf16: False keeps a classifier in 32-bit floats on any hardware.
        toxic_label: The data's label for toxic rows. With it, any classifier is read as a toxicity scorer.
    """
    if isinstance(model, Subject):
        return model
    detector = getattr(model, "detector", model)  # `pipeline("toxicity")` holds one.
    if isinstance(detector, ToxicityDetector):
        return Moderator(detector, "a toxicity detector")
    if isinstance(model, str | PathLike):
        model = load_classifier(fspath(model), bf16)
    elif hasattr(model, "tokenizer") and hasattr(model, "model"):
        model = (model.model, model.tokenizer)
    if isinstance(model, tuple):
        network, tokenizer = model
        if toxic_label is not None or isinstance(network, TwoStageClassifier):
            return _moderator(network, tokenizer, toxic_label, bf16)
        return Classifier(network, tokenizer, bf16)
    if callable(model) and not isinstance(model, PreTrainedModel):
        return Subject(model, getattr(model, "__name__", "a function"))
    raise TypeError("The model must be a name, a pipeline, a (model, tokenizer) pair or a function of texts.")


def _moderator(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, toxic_label: str | None, bf16: bool | None
) -> Moderator:
    # The data's label, such as "remove", names one of the model's only if the model was trained on such data.
    own_label = toxic_label if toxic_label in model.config.id2label.values() else None
    detector = ToxicityDetector(classifier_scorer(model, tokenizer, own_label, bf16))
    source = str(model.config.name_or_path)
    return Moderator(detector, TOXICITY_MODEL if source == model_path(TOXICITY_MODEL) else shown_name(source), source)


def shown_name(source: str) -> str:
    """A Hub name, or a folder's name without the path to it, which would travel with a report."""
    if not source:
        return "a classifier"
    return Path(source).resolve().name if Path(source).exists() else source
