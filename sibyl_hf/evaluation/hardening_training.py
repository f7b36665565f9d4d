"""Train a copy of a classifier to see in an edited text what the original sees in the clean one.

A label is one number a row, and a few rows are soon learned by heart, which costs accuracy. So the copy must also give
its last layer the vector that the original gives it on the clean row: hundreds of numbers, which hold it in place.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from tqdm.auto import tqdm
from transformers import PreTrainedModel, get_linear_schedule_with_warmup

from sibyl_hf.evaluation.defects import are_right
from sibyl_hf.evaluation.hardening_rows import Lesson
from sibyl_hf.evaluation.sources import Sources
from sibyl_hf.evaluation.subject import Classifier
from sibyl_hf.models.devices import precision
from sibyl_hf.models.heads import head_layers
from sibyl_hf.models.inference import Inputs, can_pad, padded, run_batches, sorted_batches
from sibyl_hf.models.inputs import token_limit, tokenise
from sibyl_hf.models.shared import mean_pool
from sibyl_hf.training.quick import usual_learning_rate
from sibyl_hf.training.readout import MEAN_LAYER_KEY, encoder_layers

_MOST_TOKENS = 256
_USUAL_TOKENS = 300_000
"""Counted before the edits. DistilBERT trains on these in about seven minutes on one core with bfloat16."""
_MOST_LESSONS = 12_000
_MOST_LESSONS_A_ROW = 30
_ROWS_MEASURED = 500
_ROWS_A_BATCH = 20
"""On average. A batch holds a fixed number of tokens, in rows of like length."""
_WARM_UP = 0.06
_EMBEDDING_RATE_GAIN = 6
"""The word pieces of a typo are rare, so each has only a few steps in which to learn."""
_LARGEST_GRADIENT = 1.0
_SMOOTHING = 0.02
"""Some edits leave a text that nobody could label, and the model should not be pushed to be sure of those."""
_VECTOR_WEIGHT = 3.0
"""Against the label. On 400 rows of AG News, labels alone cost three points of accuracy, and this weight one."""
_LEAST_SPREAD = 1e-6


class _Targets(NamedTuple):
    """What the copy should give for each lesson."""

    labels: Tensor
    vectors: Tensor
    vector_weights: Tensor
    """0 for a lesson that has no vector. Otherwise it makes 1 the cost of answering with the mean of all vectors."""


def usual_lesson_count(original: Classifier, sources: Sources) -> int:
    """As many lessons as take about the same time whatever the texts' length, unless there are few rows."""
    rows = tokenise(original.tokenizer, sources.sample(_ROWS_MEASURED, seed=0).texts, _MOST_TOKENS)
    mean_length = np.mean([len(row["input_ids"]) for row in rows])
    return min(int(_USUAL_TOKENS / mean_length), _MOST_LESSONS, _MOST_LESSONS_A_ROW * len(sources))


def train_on_lessons(
    original: Classifier, sources: Sources, lessons: Sequence[Lesson], learning_rate: float | None, seed: int
) -> PreTrainedModel:
    """A copy of the model after one pass over the lessons, which were made from `sources`."""
    tokenizer = original.tokenizer
    limit = min(token_limit(original.model, tokenizer), _MOST_TOKENS)
    targets = _targets(original, sources, lessons, limit)
    rows = tokenise(tokenizer, [lesson.text for lesson in lessons], limit)
    lengths = [len(row["input_ids"]) for row in rows]
    model = _trainable_copy(original.model)
    batches = _shuffled_batches(lengths, seed)
    optimizer = _optimizer(model, learning_rate or usual_learning_rate(model))
    schedule = get_linear_schedule_with_warmup(optimizer, int(_WARM_UP * len(batches)), len(batches))
    for batch in tqdm(batches, desc="Training", unit=" steps", leave=False, disable=None):
        for part in [batch] if can_pad(model, tokenizer) else [[row] for row in batch]:
            inputs = padded(model, tokenizer, [rows[row] for row in part])
            wanted = _Targets(*(values[part].to(model.device) for values in targets))
            (_summed_loss(model, inputs, wanted) / _ROWS_A_BATCH).backward()
        nn.utils.clip_grad_norm_(model.parameters(), _LARGEST_GRADIENT)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    return model.eval()


def _shuffled_batches(lengths: list[int], seed: int) -> list[list[int]]:
    """Lessons come grouped by transform, so they are shuffled before rows of like length are put together."""
    generator = np.random.default_rng(seed)
    order = generator.permutation(len(lengths))
    budget = int(_ROWS_A_BATCH * np.mean(lengths))
    batches = [order[batch].tolist() for batch in sorted_batches([lengths[row] for row in order], budget)]
    generator.shuffle(batches)
    return batches


def _read(model: PreTrainedModel, inputs: Inputs) -> tuple[Tensor, Tensor]:
    """A batch's logits, and the vectors from which the model's last layer made them."""
    *_, last_layer = (module for module in model.modules() if isinstance(module, nn.Linear))
    seen: list[Tensor] = []
    with last_layer.register_forward_pre_hook(lambda _layer, given: seen.append(given[0])):
        logits = model(**inputs).logits
    vectors = seen[-1].float()
    scores_every_token = vectors.ndim == 3  # As a decoder such as GPT-2 does
    return logits.float(), mean_pool(vectors, inputs["attention_mask"]) if scores_every_token else vectors


def _targets(original: Classifier, sources: Sources, lessons: Sequence[Lesson], limit: int) -> _Targets:
    """Each lesson's label, and its clean rows' mean vector if the original gets those rows right."""
    used = sorted({row for lesson in lessons for row in lesson.originals})
    clean = sources.select(used)
    model = original.model
    tokens = tokenise(original.tokenizer, clean.texts, limit)
    outputs = run_batches(model, original.tokenizer, tokens, lambda inputs: torch.cat(_read(model, inputs), dim=1))
    logits, clean_vectors = np.split(outputs, [sources.classes.count], axis=1)
    is_right = are_right(logits, clean)
    vector_of = {row: vector for row, vector, right in zip(used, clean_vectors, is_right, strict=True) if right}
    spread = max(clean_vectors.var(axis=0).sum(), _LEAST_SPREAD)
    vectors = torch.zeros(len(lessons), clean_vectors.shape[1])
    weights = torch.zeros(len(lessons))
    for index, lesson in enumerate(lessons):
        if lesson.originals and all(row in vector_of for row in lesson.originals):
            vectors[index] = torch.from_numpy(np.mean([vector_of[row] for row in lesson.originals], axis=0))
            weights[index] = 1 / spread
    return _Targets(torch.tensor([lesson.label for lesson in lessons]), vectors, weights)


def _summed_loss(model: PreTrainedModel, inputs: Inputs, wanted: _Targets) -> Tensor:
    with precision(model.device):
        logits, vectors = _read(model, inputs)
    label_loss = nn.functional.cross_entropy(logits, wanted.labels, reduction="sum", label_smoothing=_SMOOTHING)
    distances = (vectors - wanted.vectors).square().sum(dim=1)
    return label_loss + _VECTOR_WEIGHT * distances @ wanted.vector_weights


def _trainable_copy(original: PreTrainedModel) -> PreTrainedModel:
    """A copy with a fixed head, and without dropout: the edits are noise enough, and on a CPU dropout is slow."""
    model = deepcopy(original).float().eval().requires_grad_(True)
    for module in model.modules():
        if isinstance(module, nn.RNNBase):
            module.dropout = 0.0
            module.train()  # On a GPU, it gives gradients only in this mode.
    for part in _fixed_parts(model):
        part.requires_grad_(False)
    return model


def _optimizer(model: PreTrainedModel, rate: float) -> torch.optim.Optimizer:
    embeddings = set(model.get_input_embeddings().parameters())
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in trained if parameter not in embeddings]},
        {"params": [parameter for parameter in trained if parameter in embeddings], "lr": _EMBEDDING_RATE_GAIN * rate},
    ]
    return torch.optim.AdamW(groups, lr=rate, weight_decay=0.0, fused=True)


def _fixed_parts(model: PreTrainedModel) -> list[nn.Module]:
    """The head and, in a model of ours, the layer that averages the tokens."""
    parts: list[nn.Module] = list(head_layers(model))
    layers = encoder_layers(model) if getattr(model.config, MEAN_LAYER_KEY, False) else None
    return [*parts, layers[-1]] if layers else parts
