"""`transformers.pipeline("toxicity")`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import fields

from transformers import Pipeline

from sibyl_hf.toxicity.detector import ScorerSpec, Texts, ToxicityDetector
from sibyl_hf.toxicity.options import Options
from sibyl_hf.toxicity.results import Result
from sibyl_hf.toxicity.scorers import SAVED_OPTIONS, classifier_scorer

Keywords = dict[str, object]
Results = list[Result] | Iterator[Result]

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
    _load_processor = False
    _load_image_processor = False
    _load_feature_extractor = False
    _load_video_processor = False

    def __init__(
        self,
        *args: object,
        toxic_label: str | None = None,
        bf16: bool | None = None,
        scorer: ScorerSpec | None = None,
        **options: object,
    ) -> None:
        super().__init__(*args, **options)  # This leaves our own options in `_forward_params`.
        scorer = scorer or classifier_scorer(self.model, self.tokenizer, toxic_label, bf16)
        self.detector = ToxicityDetector(scorer, **self._forward_params)
        self._toxic_label = toxic_label

    def __call__(self, inputs: Texts, **options: object) -> Results:
        """One dict for each text, in order."""
        # The base class batches in input order. Sorting windows across texts is most of the speed.
        return self._forward(inputs, **_detector_options(options))

    def save_pretrained(self, save_directory: str | os.PathLike[str], **options: object) -> None:
        """Save the model with this pipeline's options, which then hold wherever the folder is loaded."""
        chosen = {name: getattr(self.detector.options, name) for name in _OPTIONS}
        chosen["toxic_label"] = self._toxic_label
        # A function cannot be stored.
        storable = {name: value for name, value in chosen.items() if value is not None and not callable(value)}
        saved_before = getattr(self.model.config, SAVED_OPTIONS, {})
        setattr(self.model.config, SAVED_OPTIONS, saved_before | storable)
        super().save_pretrained(save_directory, **options)

    # `Pipeline` requires three steps, and their options. The detector does all the work, in the middle one.

    def _sanitize_parameters(self, **options: object) -> tuple[Keywords, Keywords, Keywords]:
        return {}, _detector_options(options), {}

    def preprocess(self, inputs: Texts) -> Texts:
        return inputs

    def _forward(self, inputs: Texts, **options: object) -> Results:
        return self.detector(inputs, **options)

    def postprocess(self, results: Results) -> Results:
        return results


def _detector_options(options: Keywords) -> Keywords:
    unknown = options.keys() - {*_OPTIONS, *_MANAGED}
    if unknown:
        raise TypeError(f"The toxicity pipeline has no option {sorted(unknown)}. It takes {_OPTIONS}.")
    return {name: value for name, value in options.items() if name in _OPTIONS}
