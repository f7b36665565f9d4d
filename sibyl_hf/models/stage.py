"""One network of the toxicity model: a base model from the Hub, with our changes to its weights."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from sibyl_hf.models.devices import precision
from sibyl_hf.models.inference import Scores, run_batches
from sibyl_hf.models.onednn import use_onednn
from sibyl_hf.models.pieces import fitting_pieces, worst_rows
from sibyl_hf.models.shared import mean_pool
from sibyl_hf.models.short_attention import fix_positions, shorten_attention
from sibyl_hf.models.weight_changes import apply_changes

MAX_TOKENS = 192
"""A longer text is read in pieces. Training saw few longer ones."""
DESCRIBING_LAYERS = (2, -1)
"""An early layer says what a text is about, and the last one how it is abusive."""


class Stage(nn.Module):
    """A classifier with its tokenizer, for inference only.

    Args:
        base: The base model's name.
        changes: Our changes to it, as `weight_changes` stores them.
        hub_options: Passed on to `from_pretrained`, such as `local_files_only`.
    """

    def __init__(self, base: str, changes: Mapping[str, Tensor], **hub_options: object) -> None:
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(base, **hub_options)
        self.network = _load_quietly(base, **hub_options)
        labels, width = changes["classifier.weight"].shape
        self.network.classifier = nn.Linear(width, labels, device="meta").to_empty(device="cpu")
        apply_changes(self.network, changes)
        self.network.requires_grad_(False).eval()
        shorten_attention(self.network)
        fix_positions(self.network)
        self.bf16 = False
        self.describing_layers: tuple[int, ...] = DESCRIBING_LAYERS

    def stop_describing(self) -> None:
        """Give logits alone. They depend on the first token only, so most of the last layer can skip the others."""
        self.describing_layers = ()
        last_layer = self.network.base_model.encoder.layer[-1]
        last_layer.attention.output.register_forward_pre_hook(_first_tokens)

    def use_bf16(self, bf16: bool) -> None:
        """Cast the encoder's matrices once. Autocast alone would cast them in every call."""
        self.bf16 = bf16
        for layer in self.network.base_model.encoder.modules():
            if isinstance(layer, nn.Linear):
                layer.to(torch.bfloat16 if bf16 else torch.float32)
                use_onednn(layer, wanted=not bf16)

    def logits(self, texts: Sequence[str]) -> Scores:
        """A row of logits for each text. The first is that of toxicity."""
        return self.read(texts)[0]

    def read(self, texts: Sequence[str]) -> tuple[Scores, Scores]:
        """Each text's logits, and its mean hidden states in `DESCRIBING_LAYERS`, side by side."""
        owners, pieces = fitting_pieces(self.tokenizer, texts, MAX_TOKENS)
        rows = run_batches(self.network, self.tokenizer, pieces, self._read_batch, self.bf16)
        logits, states = np.split(worst_rows(rows, owners, column=0), [self.network.classifier.out_features], axis=1)
        return logits, states

    def _read_batch(self, inputs: dict[str, Tensor]) -> Tensor:
        encoder = self.network.base_model
        layers = encoder(**inputs, output_hidden_states=True).hidden_states
        pooler = getattr(encoder, "pooler", None) or self.network.pooler
        # In bfloat16, many texts would get the very same score.
        with precision(layers[-1].device, bf16=False):
            logits = self.network.classifier(pooler(layers[-1].float()))
        means = [mean_pool(layers[index].float(), inputs["attention_mask"]) for index in self.describing_layers]
        return torch.cat([logits, *means], dim=1)


def _first_tokens(_: nn.Module, inputs: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
    return tuple(states[:, :1] for states in inputs)


def _load_quietly(base: str, **hub_options: object) -> nn.Module:
    """Load without the warning that a head is new and needs training: ours replaces it."""
    from transformers.utils import logging

    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with torch.random.fork_rng(devices=[]):
            return AutoModelForSequenceClassification.from_pretrained(base, dtype=torch.float32, **hub_options)
    finally:
        logging.set_verbosity(verbosity)
