"""Toxicity as columns, for `datasets.map`, Ray's `map_batches` and files."""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.toxicity.detector import Options, ToxicityDetector
from sibyl_hf.toxicity.scorers import ModelScorer, Scorer


@cache
def shared_scorer(model: str, toxic_label: str | None = None) -> Scorer:
    """A model's scorer, loaded once in each process."""
    from sibyl_hf.models.inference import load

    return ModelScorer(*load(model), toxic_label)


class ToxicityColumns:
    """A function of a batch that adds its scores. It pickles as its settings, so each worker loads the model itself."""

    def __init__(
        self, model: str = TOXICITY_MODEL, text_column: str = "text", toxic_label: str | None = None, **options: Any
    ) -> None:
        Options(**options)
        self.model, self.text_column, self.toxic_label, self.options = model, text_column, toxic_label, options

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        detector = ToxicityDetector(shared_scorer(self.model, self.toxic_label), **self.options)
        results = detector(list(batch[self.text_column]))
        return {
            **batch,
            "toxicity": [result["toxicity"] for result in results],
            "base_toxicity": [result["base_toxicity"] for result in results],
            "toxicity_label": [result["label"] for result in results],
            "toxicity_spans": [json.dumps(result["spans"]) for result in results],
        }

    @staticmethod
    def features() -> dict[str, Any]:
        from datasets import Value

        number, text = Value("float64"), Value("string")
        return {"toxicity": number, "base_toxicity": number, "toxicity_label": text, "toxicity_spans": text}
