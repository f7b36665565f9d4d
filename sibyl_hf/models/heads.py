"""A classifier's head: its classes, and whether it has been trained."""

from __future__ import annotations

import torch
from torch import nn
from transformers import PreTrainedConfig, PreTrainedModel

from sibyl_hf.data.labels import Classes

SINGLE_LABEL = "single_label_classification"
MULTI_LABEL = "multi_label_classification"
_USUAL_SPREAD = 0.02


def classes_of(config: PreTrainedConfig) -> Classes:
    names = tuple(str(config.id2label[index]) for index in range(config.num_labels))
    return Classes(config.num_labels, names, multi_label=config.problem_type == MULTI_LABEL)


def name_classes(config: PreTrainedConfig, classes: Classes) -> None:
    """Make a saved model say what its outputs mean."""
    config.problem_type = MULTI_LABEL if classes.multi_label else SINGLE_LABEL
    if classes.names:
        config.id2label = dict(enumerate(classes.names))
        config.label2id = {name: index for index, name in enumerate(classes.names)}


def encoder_of(model: nn.Module) -> nn.Module:
    """The part of a classifier that gives hidden states, or the model itself if it has none."""
    return (model.get_base_model() if hasattr(model, "get_base_model") else model).base_model


def head_layers(model: PreTrainedModel) -> list[nn.Linear]:
    """The linear layers after the hidden states, in order. BERT's pooler counts, though it is kept in the encoder."""
    encoder = encoder_of(model)
    if encoder is model:
        return []
    pooler = getattr(encoder, "pooler", None)
    body = set(encoder.modules()) - set(pooler.modules() if isinstance(pooler, nn.Module) else ())
    return [module for module in model.modules() if isinstance(module, nn.Linear) and module not in body]


def is_untrained(layer: nn.Linear, config: PreTrainedConfig) -> bool:
    """A new layer's bias is exactly 0, and one step of training changes that."""
    if layer.bias is not None:
        return not layer.bias.any()
    # A layer without a bias cannot tell, but any training with labels sets the problem type.
    return config.problem_type is None and not _was_loaded(layer.weight)


def redraw_new_layers(model: PreTrainedModel, seed: int) -> None:
    """Draw again, from the seed, the layers that `from_pretrained` drew before anything had set one."""
    if not any(map(_was_loaded, model.parameters())):
        return
    generator = torch.Generator().manual_seed(seed)
    spread = getattr(model.config, "initializer_range", None) or _USUAL_SPREAD
    for layer in head_layers(model):
        if not _was_loaded(layer.weight) and is_untrained(layer, model.config):
            with torch.no_grad():
                layer.weight.copy_(torch.randn(layer.weight.shape, generator=generator) * spread)


def _was_loaded(parameter: nn.Parameter) -> bool:
    """transformers marks each parameter that came from a checkpoint. A test fails if this private name moves."""
    return getattr(parameter, "_is_hf_initialized", False)
