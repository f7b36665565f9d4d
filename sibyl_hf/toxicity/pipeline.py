"""`transformers.pipeline("toxicity")`."""

from __future__ import annotations

import os
from dataclasses import fields
from typing import Any

from transformers import Pipeline

from sibyl_hf.toxicity.detector import Options, ToxicityDetector
from sibyl_hf.toxicity.scorers import SAVED_OPTIONS, classifier_scorer

_OPTIONS = [field.name for field in fields(Options)]
_MANAGED = ("batch_size", "num_workers", "truncation", "padding", "max_length", "top_k", "local_files_only")
"""Usual pipeline arguments that have nothing left to do here. Batches are sized by tokens, no text is cut off,
`attributes` always holds every label, and the model is loaded already."""


class ToxicityPipeline(Pipeline):
    """Scores comments for toxicity, and reads negation.

    The fields of `Options`, such as `method` and `threshold`, may be given here or with each call.

    Args:
        toxic_label: The model's toxic label, if its name does not tell.
        bf16: False computes in fp32. By default, bfloat16 is used where the hardware has it.
        scorer: A function or a `PerspectiveScorer` to use in place of the model.

    Examples:
        >>> transformers.pipeline("toxicity", threshold=0.8)("You are an idiot.")[0]["label"]
        'toxic'
    """

    _load_tokenizer = True
    _load_processor = _load_image_processor = _load_feature_extractor = _load_video_processor = False

    def __init__(
        self, *args: Any, toxic_label: str | None = None, bf16: bool | None = None, scorer: Any = None, **options: Any
    ) -> None:
        super().__init__(*args, **options)
        scorer = scorer or classifier_scorer(self.model, self.tokenizer, toxic_label, bf16)
        self.detector = ToxicityDetector(scorer, **self._forward_params)
        self._toxic_label = toxic_label

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: Any) -> None:
        """Save the model with this pipeline's options, which then hold wherever the folder is loaded."""
        config = self.model.config
        chosen = {field.name: getattr(self.detector.options, field.name) for field in fields(Options)}
        chosen["toxic_label"] = self._toxic_label
        # A function cannot be stored.
        storable = {name: value for name, value in chosen.items() if value is not None and not callable(value)}
        setattr(config, SAVED_OPTIONS, getattr(config, SAVED_OPTIONS, {}) | storable)
        super().save_pretrained(save_directory, **options)

    def _sanitize_parameters(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown := options.keys() - {*_OPTIONS, *_MANAGED}:
            raise TypeError(f"The toxicity pipeline has no option {sorted(unknown)}. It takes {_OPTIONS}.")
        return {}, {name: options[name] for name in _OPTIONS if name in options}, {}

    def __call__(self, inputs: Any, **options: Any) -> Any:
        """One dict for each text, in order."""
        # The base class batches in input order. Sorting windows across texts is most of the speed.
        return self.postprocess(self._forward(self.preprocess(inputs), **self._sanitize_parameters(**options)[1]))

    def preprocess(self, inputs: Any) -> Any:
        return inputs

    def _forward(self, inputs: Any, **options: Any) -> Any:
        return self.detector(inputs, **options)

    def postprocess(self, results: Any) -> Any:
        return results
