"""Our toxicity model: a small network settles the plain texts, and a large one reads the doubtful ones."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor
from transformers import ByT5Tokenizer, PreTrainedConfig, PreTrainedModel
from transformers.modeling_outputs import SequenceClassifierOutput
from transformers.utils import cached_file

from sibyl_hf.models.correction import Correction
from sibyl_hf.models.inference import Scores
from sibyl_hf.models.stage import Stage
from sibyl_hf.text.readable import readable
from sibyl_hf.text.spelt_out import joined_up

WEIGHTS_FILE = "model.safetensors"
SAVED_FILES = ("config.json", "tokenizer_config.json", WEIGHTS_FILE)
FORMAT_VERSION = 3
HANDOVER = 0.5
"""Over this many logits the large network takes over by degrees, so that rounding cannot make a score jump."""
_HUB_OPTIONS = ("cache_dir", "local_files_only", "token", "force_download")


class TwoStageConfig(PreTrainedConfig):
    """
    Attributes:
        small_base: The model that the small network was tuned from.
        large_base: The same for the large network.
        doubtful: The small network's logits of toxicity between which the large one is asked.
        large_weight: How much the large network then counts, from 0 to 1. The two make different mistakes, so a
            blend ranks comments better than either.
        short_words: A text of fewer words is cheap to read, so less doubt is enough to send it to the large network.
        sharpness: What the logit of toxicity is multiplied by. Each network is calibrated alone, and their blend is
            less sure than it deserves to be.

    Folders of format 1 lack the last three, and those of format 2 the last one. They were made for the defaults.
    """

    model_type = "sibyl-toxicity"

    small_base: str = ""
    large_base: str = ""
    doubtful: list[float] | None = None
    large_weight: float = 1.0
    short_words: int = 0
    sharpness: float = 1.0
    format_version: int = FORMAT_VERSION
    max_position_embeddings: int = 4096


class TwoStageClassifier(PreTrainedModel):
    """A multi-label classifier for inference only. Its folder holds just our changes to two base models.

    Each network has a tokenizer of its own, so the model as a whole takes text, or text as bytes from `byte_tokenizer`.

    Examples:
        >>> model = TwoStageClassifier.from_pretrained(sibyl_hf.defaults.TOXICITY_FOLDER)
        >>> model.text_logits(["You are not an idiot."]).shape
        (1, 6)
    """

    config_class = TwoStageConfig

    def __init__(self, config: TwoStageConfig, weights: Mapping[str, Tensor], **hub_options: object) -> None:
        super().__init__(config)
        if config.format_version > FORMAT_VERSION:
            raise ValueError("This toxicity model was saved by a newer sibyl-hf.")
        self.stored = dict(weights)
        self.small = Stage(config.small_base, self.part("small"), **hub_options)
        self.large = Stage(config.large_base, self.part("large"), **hub_options)
        self.large.stop_describing()
        self.corrections = Correction.from_tensors(self.part("correction"))
        self.eval()

    def part(self, name: str) -> dict[str, Tensor]:
        """The stored tensors whose names start with this one."""
        prefix = f"{name}."
        return {key.removeprefix(prefix): value for key, value in self.stored.items() if key.startswith(prefix)}

    @classmethod
    def from_pretrained(
        cls, name: str | os.PathLike[str], *, config: TwoStageConfig | None = None, **options: object
    ) -> Any:
        """Load from a folder or from the Hub. The base models are downloaded on first use.

        As in the base class, `output_loading_info=True` gives a pair of the model and a report.
        """
        hub_options = {key: options[key] for key in _HUB_OPTIONS if key in options}
        own_options = hub_options | {key: options[key] for key in ("revision", "subfolder") if key in options}
        config = config or TwoStageConfig.from_pretrained(name, **own_options)
        config.name_or_path = str(name)
        model = cls(config, load_file(cached_file(name, WEIGHTS_FILE, **own_options)), **hub_options)
        nothing_amiss: dict[str, list[str]] = {"missing_keys": [], "unexpected_keys": [], "mismatched_keys": []}
        return (model, nothing_amiss) if options.get("output_loading_info") else model

    def save_pretrained(self, save_directory: str | os.PathLike[str], **_: object) -> None:
        save_model(Path(save_directory), self.config, self.stored)

    def use_bf16(self, bf16: bool) -> None:
        self.small.use_bf16(bf16)
        self.large.use_bf16(bf16)

    def set_attn_implementation(self, *_: object, **__: object) -> None:
        """Each network has chosen its own."""

    def text_logits(self, texts: Sequence[str], quick: bool = False) -> Scores:
        """A row of logits for each text. With `quick`, the small network answers alone."""
        return self.read(texts, quick)[0]

    def read(self, texts: Sequence[str], quick: bool = False) -> tuple[Scores, Scores]:
        """Each text's logits, and the small network's description of it."""
        plain = [readable(joined_up(text)) for text in texts]
        logits, states = self.small.read(plain)
        if not quick:
            self._blend_in_large(logits, plain)
        logits[:, 0] *= self.config.sharpness
        for correction in self.corrections:
            logits = correction.applied(logits, states)
        return logits, states

    def _blend_in_large(self, logits: Scores, texts: Sequence[str]) -> None:
        """Move the small network's logits of the doubtful texts towards the large one's."""
        suspicion = logits[:, 0] + shortness(texts, self.config.short_words)
        shares = large_shares(suspicion, self.config.doubtful)
        doubtful = np.flatnonzero(shares)
        if len(doubtful):
            second_opinion = self.large.logits([texts[index] for index in doubtful.tolist()])
            weights = self.config.large_weight * shares[doubtful, None]
            logits[doubtful] += weights * (second_opinion - logits[doubtful])

    def forward(self, input_ids: Tensor, attention_mask: Tensor | None = None, **_: object) -> SequenceClassifierOutput:
        """Score texts that `byte_tokenizer` encoded, as any other classifier would."""
        texts = byte_tokenizer().batch_decode(input_ids, skip_special_tokens=True)
        logits = torch.from_numpy(self.text_logits(texts))
        return SequenceClassifierOutput(logits=logits.float().to(input_ids.device))


def shortness(texts: Sequence[str], short_words: int) -> Scores:
    """By how many logits each text's bar is lowered. At half of `short_words`, a quarter of the odds is enough."""
    words = np.array([max(len(text.split()), 1) for text in texts])
    return 2 * np.log(np.maximum(short_words / words, 1))


def large_shares(small_logits: Scores, doubtful: Sequence[float]) -> Scores:
    """How far the large network has taken over for each text, from 0 to 1."""
    low, high = doubtful
    depth = np.minimum(small_logits - low, high - small_logits)
    return np.clip(depth / HANDOVER, 0, 1)


def byte_tokenizer() -> ByT5Tokenizer:
    """A tokenizer that loses nothing and needs no vocabulary."""
    return ByT5Tokenizer(
        extra_ids=0, model_max_length=TwoStageConfig.max_position_embeddings, split_special_tokens=True
    )


def save_model(folder: Path, config: TwoStageConfig, weights: Mapping[str, Tensor]) -> None:
    """Write a folder that `transformers.pipeline` loads."""
    config.save_pretrained(folder)
    byte_tokenizer().save_pretrained(folder)
    # `save_file` would leave a file that only its owner can read.
    (folder / WEIGHTS_FILE).write_bytes(save({name: tensor.contiguous() for name, tensor in weights.items()}))
