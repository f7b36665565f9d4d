"""Weighted top-k accuracy, as an `evaluate` metric."""

from collections.abc import Iterable

import datasets
import evaluate

from sibyl_hf.data.accuracy import as_matrices, weighted_top_k_accuracy

Rows = Iterable[object]

_DESCRIPTION = """Accuracy for soft labels. The reference's j-th class earns its weight if it is also the
prediction's j-th, for j up to k. Classes tied in the reference count in either order."""

_INPUTS = """
Args:
    predictions: For each row, a score for each class: probabilities or logits.
    references: For each row, a class index or a soft label that sums to 1.
    k: How many ranks count. 2 by default.
Returns:
    weighted_top_k_accuracy: The mean credit, from 0 to 1.
"""

_CITATION = """@inproceedings{sibylvariance,
  title = {Sibylvariant Transformations for Robust Text Classification},
  year = {2022}
}"""


class WeightedTopKAccuracy(evaluate.Metric):
    def __init__(self, *args: object, k: int = 2, **options: object) -> None:
        super().__init__(*args, **options)
        self.k = k

    def _info(self) -> evaluate.MetricInfo:
        vector = datasets.Sequence(datasets.Value("float64"))
        features = datasets.Features(predictions=vector, references=vector)
        return evaluate.MetricInfo(_DESCRIPTION, _CITATION, features, inputs_description=_INPUTS)

    def add_batch(self, *, predictions: Rows | None = None, references: Rows | None = None, **unused: object) -> None:
        """Add rows. They are checked here, before Arrow can round a soft label or accept a ragged one."""
        if predictions is None or references is None:
            raise ValueError("Both predictions and references are needed.")
        scores, labels = as_matrices(predictions, references)
        super().add_batch(predictions=scores.tolist(), references=labels.tolist())

    def add(self, *, prediction: object = None, reference: object = None, **named: object) -> None:
        """Add one row."""
        self.add_batch(
            predictions=[named.get("predictions", prediction)], references=[named.get("references", reference)]
        )

    def _compute(self, predictions: Rows, references: Rows, k: int | None = None, **unused: object) -> dict[str, float]:
        return {"weighted_top_k_accuracy": weighted_top_k_accuracy(predictions, references, self.k if k is None else k)}
