"""The work that `predict` does on one batch, in a form that can travel to a Ray worker."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from os.path import abspath, isdir

import numpy as np
import pyarrow as pa

from sibyl_hf.data.columns import Text
from sibyl_hf.data.files.table import Batch
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.moderation import VERDICTS
from sibyl_hf.evaluation.sources import without_nulls
from sibyl_hf.evaluation.subject import Subject, as_subject
from sibyl_hf.models.inputs import joined

_DIGITS = 4


@dataclass(frozen=True)
class Labeller:
    """A function from a batch of text columns to `prediction`, `confidence` and `margin`.

    Attributes:
        load: Gives the model. Where it pickles as a name, each Ray worker loads the model itself.
        rule: How to choose classes.
        separator: What joins the classes of a multi-label row. None gives a list.
    """

    load: Callable[[], Subject]
    rule: Rule
    separator: str | None = None

    def __call__(self, batch: Batch) -> Batch:
        texts = texts_in(batch)
        distinct = [text for text in dict.fromkeys(texts) if joined(text).strip()]
        answers: dict[Text, tuple[object, float, float]] = {}
        if distinct:
            subject = self.load()
            scores = subject.score(distinct)
            predictions = list(map(self._prediction, self.rule.chosen(scores)))
            results = zip(
                predictions, self.rule.confidence(scores).round(_DIGITS).tolist(), self.rule.margin(scores), strict=True
            )
            answers = dict(zip(distinct, results, strict=True))
            for text, prediction in zip(distinct, predictions, strict=True):
                # Finding nothing toxic in a language that the model cannot read is no verdict.
                if prediction == VERDICTS.name(0) and not subject.can_read(text):
                    answers[text] = ("unknown", 0.0, 0.0)
        for_blank_text = (None, 0.0, None)
        columns = zip(*(answers.get(text, for_blank_text) for text in texts), strict=True)
        return dict(zip(("prediction", "confidence", "margin"), map(list, columns), strict=True))

    def _prediction(self, chosen: np.ndarray) -> str | list[str]:
        names = self.rule.names(chosen)
        if not self.rule.classes.multi_label:
            return names[0]
        return names if self.separator is None else self.separator.join(names)

    def types(self, review: int) -> dict[str, pa.DataType]:
        """The columns to write."""
        gives_lists = self.rule.classes.multi_label and self.separator is None
        types = {"prediction": pa.list_(pa.string()) if gives_lists else pa.string(), "confidence": pa.float64()}
        return types | {"review": pa.bool_()} if review else types


class ModelLoader:
    """Loads a model on first use. A copy in a Ray worker shares the model with that worker's other jobs."""

    def __init__(self, name: str, bf16: bool | None) -> None:
        self._arguments = (name, bf16)
        self._load = cache(partial(as_subject, name, bf16))

    def __call__(self) -> Subject:
        return self._load()

    def __reduce__(self) -> tuple[object, ...]:
        name, bf16 = self._arguments
        # A worker may have another working directory.
        return _worker_loader, (abspath(name) if isdir(name) else name, bf16)


@cache
def _worker_loader(name: str, bf16: bool | None) -> ModelLoader:
    return ModelLoader(name, bf16)


def texts_in(batch: Batch) -> list[Text]:
    return [without_nulls(parts) for parts in zip(*batch.values(), strict=True)]
