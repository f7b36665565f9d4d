"""Toxicity as columns, for `datasets.map`, Ray's `map_batches` and files."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sibyl_hf import __version__
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.options import Options
from sibyl_hf.toxicity.results import Result
from sibyl_hf.toxicity.scorers import shared_scorer

if TYPE_CHECKING:
    from datasets import Value

_NUMBERS = ("toxicity", "base_toxicity")
_TEXTS = ("toxicity_label", "toxicity_spans", "toxicity_language", "toxicity_model", "toxicity_method")


class ToxicityColumns:
    """A function of a batch that adds its scores, and the model and method that gave them.

    It pickles as its settings, so each worker loads the model itself.

    Examples:
        >>> ToxicityColumns(threshold=0.8)({"text": ["Thank you!"]})["toxicity_label"]
        ['non-toxic']
    """

    def __init__(
        self, model: str = TOXICITY_MODEL, text_column: str = "text", toxic_label: str | None = None, **options: object
    ) -> None:
        Options().updated(**options)
        self.model = model
        self.text_column = text_column
        self.toxic_label = toxic_label
        self.options = options
        # Our model's weights change with the package. This also keeps `datasets` from reusing older scores.
        self.model_record = f"{model} (sibyl-hf {__version__})" if model == TOXICITY_MODEL else model

    def __call__(self, batch: Mapping[str, Iterable[object]]) -> dict[str, Any]:
        return {**batch, **self.from_results(self._detector()(list(batch[self.text_column])))}

    def from_results(self, results: Sequence[Result]) -> dict[str, list[Any]]:
        """The new columns for results that this model and these options gave."""
        method = self._detector().options.method
        return {
            "toxicity": [result["toxicity"] for result in results],
            "base_toxicity": [result["base_toxicity"] for result in results],
            "toxicity_label": [result["label"] for result in results],
            "toxicity_spans": [json.dumps(result["spans"]) for result in results],
            # A batch of nulls would give the column no type.
            "toxicity_language": [result["language"] or "" for result in results],
            "toxicity_model": [self.model_record] * len(results),
            "toxicity_method": [method] * len(results),
        }

    def _detector(self) -> ToxicityDetector:
        return ToxicityDetector(shared_scorer(self.model, self.toxic_label), **self.options)

    @staticmethod
    def features() -> dict[str, Value]:
        from datasets import Value

        return {name: Value("float64") for name in _NUMBERS} | {name: Value("string") for name in _TEXTS}
