"""Read the vectors that a classifier's last layer sees, and write a solved head into that layer.

A stock head reads the first token, but an encoder's meaning lies in the mean of its tokens: on Banking77 the first
token is 6 points worse. So, where the architecture allows, the encoder gains one more layer of its own kind, whose
weights make it average the tokens. The result is still a stock model, which loads without this package.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import nn
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.models.heads import encoder_of, head_layers
from sibyl_hf.models.inference import run_batches, unit_rows
from sibyl_hf.models.inputs import Tokens
from sibyl_hf.training.saving import is_peft
from sibyl_hf.training.solver import LinearHead, Matrix

MEAN_LAYER_KEY = "sibyl_mean_layer"
"""True in the config of a model whose last encoder layer averages the tokens."""
_GAIN = 32.0
"""Two matrices multiply the mean by this, so that it drowns the first token, to which the layer adds it."""
_TRAINED = 1e-5
"""Added to a written bias, since a layer whose bias is exactly 0 is taken for a new one, and replaced."""


class _Passage(NamedTuple):
    """A gain and an offset under which the activation in a stock head is nearly a straight line."""

    gain: float
    offset: float


_TANH = _Passage(gain=0.125, offset=_TRAINED)
_RECTIFIER = _Passage(gain=1.0, offset=4.0)
_PASSAGES = {
    "bert": _TANH,
    "camembert": _TANH,
    "mpnet": _TANH,
    "roberta": _TANH,
    "xlm-roberta": _TANH,
    "deberta-v2": _RECTIFIER,
    "distilbert": _RECTIFIER,
    "electra": _RECTIFIER,
}
"""The architectures whose layers normalise after attention, and whose heads are two linear layers."""


def last_layer(model: PreTrainedModel) -> nn.Linear | None:
    """The layer that gives the logits, if a head can be written into it."""
    trainable = [layer for layer in head_layers(model) if layer.weight.requires_grad]
    if trainable and trainable[-1].bias is not None and trainable[-1].out_features == model.config.num_labels:
        return trainable[-1]
    return None


def can_average(model: PreTrainedModel) -> bool:
    """Whether the model can gain a layer that averages. An adapter's checkpoints would not hold one."""
    is_whole = not is_peft(model) and not getattr(model, "is_quantized", False)
    is_stock = type(model).__module__.startswith("transformers.")
    return is_whole and is_stock and model.config.model_type in _PASSAGES and not getattr(model.config, "is_decoder", 0)


class Readout:
    """Any classifier's last layer, on the vectors that the model itself gives it."""

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        self.model = model
        self.tokenizer = tokenizer
        last = last_layer(model)
        if last is None:
            raise ValueError(f"{type(model).__name__} has no last layer with a bias, to write a head into.")
        self.last = last
        self.fixed: list[nn.Module] = []
        """The modules whose weights were set by hand, and which training must leave alone."""
        self._tapped: nn.Module = self.last
        self._centre: Matrix = np.zeros(1)
        self._spread = 1.0

    def centre_on(self, rows: Sequence[Tokens]) -> Matrix:
        """From now on, measure vectors from the middle of these rows. Gives their vectors."""
        raw = self._raw(rows)
        self._centre = raw.mean(axis=0)
        self._spread = float(np.linalg.norm(raw - self._centre, axis=1).mean()) or 1.0
        return self._standardised(raw)

    def vectors(self, rows: Sequence[Tokens]) -> Matrix:
        """A centred vector of about unit length for each row."""
        return self._standardised(self._raw(rows)) if rows else np.zeros((0, self.last.in_features))

    def uncentred(self, vectors: Matrix) -> Matrix:
        """Unit vectors in the directions that `vectors` had before they were centred."""
        return unit_rows(vectors * self._spread + self._centre)

    def write(self, head: LinearHead) -> None:
        """Make the model's logits `head(vectors)`."""
        weights = head.weights / self._spread
        _set(self.last, weights.T, head.bias - self._centre @ weights + _TRAINED)

    def read(self) -> LinearHead:
        """The head that the model now has."""
        weights = _array(self.last.weight).T
        return LinearHead(weights * self._spread, _array(self.last.bias) + self._centre @ weights)

    def _standardised(self, raw: Matrix) -> Matrix:
        return (raw - self._centre) / self._spread

    def _raw(self, rows: Sequence[Tokens]) -> Matrix:
        def tap(inputs: dict[str, torch.Tensor]) -> torch.Tensor:
            seen: list[torch.Tensor] = []
            with self._tapped.register_forward_pre_hook(lambda _module, given: seen.append(given[0])):
                self.model(**inputs)
            return seen[0] if seen[0].ndim == 2 else seen[0][:, 0].clone()

        return run_batches(self.model, self.tokenizer, rows, tap)


class MeanReadout(Readout):
    """The last layer of a stock classifier, on the centred and normalised mean of the encoder's tokens.

    The added layer's queries and keys are 0, so it attends to all tokens alike. Its first normalisation subtracts the
    centre, its feed-forward part is 0, and its second normalisation restores the length. The head's first linear
    layer passes the result on. MPNet adds a bias by position to every layer's attention, so its mean is a weighted one.
    """

    def __init__(self, model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> None:
        super().__init__(model, tokenizer)
        self._passage = _PASSAGES[model.config.model_type]
        width = self.last.in_features
        self._length = np.sqrt(width)
        """That of any vector after a layer normalisation."""
        layer = _added_layer(model)
        self._tapped = _make_average(layer)
        dense = head_layers(model)[-2]
        _set(dense, self._passage.gain * np.eye(width), np.full(width, self._passage.offset))
        self.fixed = [layer, dense]

    def centre_on(self, rows: Sequence[Tokens]) -> Matrix:
        raw = self._raw(rows)
        self._centre = _normalised(raw).mean(axis=0)
        _set(self._tapped, np.ones_like(self._centre), -self._length * self._centre)
        return self._standardised(raw)

    def uncentred(self, vectors: Matrix) -> Matrix:
        # Each lay where the line from the centre along its vector meets the unit sphere.
        along = vectors @ self._centre
        distances = np.sqrt((np.square(along) + 1 - self._centre @ self._centre).clip(min=0)) - along
        return self._centre + distances[:, None] * vectors

    def write(self, head: LinearHead) -> None:
        # The vectors sum to 0, so centring the weights changes no score, and it cancels the passage's offset.
        weights = head.weights - head.weights.mean(axis=0)
        _set(self.last, weights.T / (self._length * self._passage.gain), head.bias + _TRAINED)

    def read(self) -> LinearHead:
        weights = _array(self.last.weight).T
        bias = _array(self.last.bias) + self._passage.offset * weights.sum(axis=0)
        return LinearHead(weights * self._length * self._passage.gain, bias)

    def _standardised(self, raw: Matrix) -> Matrix:
        return unit_rows(_normalised(raw) - self._centre)


def encoder_layers(model: PreTrainedModel) -> nn.ModuleList | None:
    count = model.config.num_hidden_layers
    lists = (module for module in encoder_of(model).modules() if isinstance(module, nn.ModuleList))
    return next((layers for layers in lists if len(layers) == count), None)


def _added_layer(model: PreTrainedModel) -> nn.Module:
    """One more encoder layer, unless the model has had it before."""
    config = model.config
    layers = encoder_layers(model)
    assert layers is not None
    if not getattr(config, MEAN_LAYER_KEY, False):
        # The copy must share the config, from which attention reads how it is to be computed.
        layers.append(deepcopy(layers[-1], {id(config): config}))
        config.num_hidden_layers = len(layers)
        setattr(config, MEAN_LAYER_KEY, True)
    return layers[-1]


def _make_average(layer: nn.Module) -> nn.LayerNorm:
    """Set an encoder layer's weights so that each token becomes the mean of all. Gives its first normalisation."""
    # They come in this order: query, key, value, any for positions, attention's output, and two of feed-forward.
    linears = [module for module in layer.modules() if isinstance(module, nn.Linear)]
    norms = [module for module in layer.modules() if isinstance(module, nn.LayerNorm)]
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    with torch.no_grad():
        for carrier in (linears[2], linears[-3]):
            carrier.weight.fill_diagonal_(_GAIN)
        for norm in norms:
            norm.weight.fill_(1.0)
    return norms[0]


def _normalised(raw: Matrix) -> Matrix:
    """A layer normalisation, but to unit length."""
    return unit_rows(raw - raw.mean(axis=1, keepdims=True))


def _set(module: nn.Module, weight: Matrix, bias: Matrix) -> None:
    with torch.no_grad():
        module.weight.copy_(torch.as_tensor(weight))
        module.bias.copy_(torch.as_tensor(bias))


def _array(parameter: nn.Parameter) -> Matrix:
    return parameter.detach().float().cpu().numpy().astype(np.float64)
