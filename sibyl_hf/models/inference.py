"""Fast batched inference for Hugging Face models, shared by every layer that runs one."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from math import inf
from typing import TYPE_CHECKING

import numpy as np
import torch
from numpy.typing import NDArray

from sibyl_hf.data.columns import Text
from sibyl_hf.data.errors import InputError
from sibyl_hf.defaults import model_path
from sibyl_hf.models.devices import default_device, has_bf16, precision
from sibyl_hf.models.heads import MULTI_LABEL, encoder_of
from sibyl_hf.models.inputs import Tokens, token_limit, tokenise
from sibyl_hf.models.onednn import onednn_linears
from sibyl_hf.models.shared import mean_pool

if TYPE_CHECKING:
    from transformers import PreTrainedConfig, PreTrainedModel, PreTrainedTokenizerBase

Scores = NDArray[np.float64]
Inputs = dict[str, torch.Tensor]
"""A padded batch, as a model takes it."""
Reader = Callable[[Inputs], torch.Tensor]
"""Runs a model on a batch, and gives a row of numbers for each text."""

CPU_TOKENS_A_BATCH = 1024
"""Enough to keep a core's multipliers busy. Larger batches would only hold more padding."""
GPU_TOKENS_A_BATCH = 16_384
_PADDING_A_THREAD = 48
"""On a CPU, one more call of a model costs about as much as this many tokens for each thread."""
_PROMPTS_A_BATCH = 16
_LEAST_LENGTH = 1e-12
"""What a vector of zeros is divided by."""


def sorted_batches(lengths: Sequence[int], budget: int, most_padding: float = inf) -> Iterator[list[int]]:
    """Indices in batches of like length, each within a budget of padded tokens, and with a limit on the padding."""
    batch: list[int] = []
    tokens = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        is_full = (len(batch) + 1) * lengths[index] > budget
        padding = len(batch) * lengths[index] - tokens
        if batch and (is_full or padding > most_padding):
            yield batch
            batch = []
            tokens = 0
        batch.append(index)
        tokens += lengths[index]
    if batch:
        yield batch


def can_pad(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase) -> bool:
    """Models such as GPT-2 come without a padding token, and so read one row at a time."""
    return tokenizer.pad_token_id is not None and getattr(model.config, "pad_token_id", 0) is not None


def padded(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, rows: Sequence[Tokens]) -> Inputs:
    """Rows of tokens as one batch, on the model's device."""
    arrays = tokenizer.pad(list(rows), padding=can_pad(model, tokenizer), return_tensors="np")
    return {name: torch.from_numpy(array).to(model.device) for name, array in arrays.items()}


def run_batches(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    token_ids: Sequence[Sequence[int]] | Sequence[Tokens],
    read: Reader,
    bf16: bool | None = None,
) -> Scores:
    """`read`'s row for each token sequence, in the order given."""
    is_on_a_cpu = model.device.type == "cpu"
    budget = CPU_TOKENS_A_BATCH if is_on_a_cpu else GPU_TOKENS_A_BATCH
    most_padding = _PADDING_A_THREAD * torch.get_num_threads() if is_on_a_cpu else inf
    rows = [row if isinstance(row, dict) else {"input_ids": list(row)} for row in token_ids]
    lengths = [len(row["input_ids"]) for row in rows]
    order: list[int] = []
    parts = []
    was_training = model.training
    model.eval()
    try:
        with torch.no_grad(), precision(model.device, bf16):
            for batch in sorted_batches(lengths, budget if can_pad(model, tokenizer) else 0, most_padding):
                inputs = padded(model, tokenizer, [rows[index] for index in batch])
                parts.append(read(inputs).float().cpu().numpy())
                order += batch
    finally:
        model.train(was_training)
    return np.concatenate(parts).astype(np.float64)[np.argsort(order)]


def keeping_cast_weights() -> AbstractContextManager[object]:
    """Within this block, weights are cast to bfloat16 once, which matters for many small calls. None may change.

    PyTorch keeps the cast weights until its outermost autocast block ends, so this opens one that changes nothing.
    """
    return torch.autocast("cpu", enabled=torch.is_autocast_enabled("cpu"))


def _run_texts(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    texts: Sequence[Text],
    max_length: int | None,
    read: Reader,
    bf16: bool | None = None,
) -> Scores:
    def read_quickly(inputs: Inputs) -> torch.Tensor:
        is_fp32_on_a_cpu = model.device.type == "cpu" and not torch.is_autocast_enabled("cpu")
        with onednn_linears(is_fp32_on_a_cpu):
            return read(inputs)

    limit = max_length or token_limit(model, tokenizer)
    return run_batches(model, tokenizer, tokenise(tokenizer, texts, limit), read_quickly, bf16)


def is_multi_label(config: PreTrainedConfig) -> bool:
    """Whether each output is read by a sigmoid, as the stock pipeline decides it."""
    return bool(config.problem_type == MULTI_LABEL or config.num_labels == 1)


def probabilities(
    model: PreTrainedModel,
    tokenizer: PreTrainedTokenizerBase,
    texts: Sequence[Text],
    max_length: int | None = None,
    bf16: bool | None = None,
) -> Scores:
    """A classifier's probabilities for each text. Those of a multi-label model need not sum to 1."""

    def read(inputs: Inputs) -> torch.Tensor:
        logits = model(**inputs).logits.float()
        return logits.sigmoid() if is_multi_label(model.config) else logits.softmax(-1)

    return _run_texts(model, tokenizer, texts, max_length, read, bf16)


def embeddings(
    model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, texts: Sequence[Text], max_length: int | None = None
) -> Scores:
    """The mean of the encoder's last hidden states for each text."""

    def read(inputs: Inputs) -> torch.Tensor:
        return mean_pool(encoder_of(model)(**inputs)[0], inputs["attention_mask"])

    return _run_texts(model, tokenizer, texts, max_length, read)


def unit_rows(vectors: Scores) -> Scores:
    """Each row, scaled to a length of 1."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), _LEAST_LENGTH)


def prefer_fast_attention(model: PreTrainedModel, bf16: bool | None = None) -> PreTrainedModel:
    """On a CPU, PyTorch's fused attention is slower in bfloat16 than the plain one."""
    if model.device.type == "cpu" and has_bf16("cpu") and bf16 is not False:
        model.set_attn_implementation("eager")
    return model


def load(
    name: str, kind: str = "AutoModelForSequenceClassification", **options: object
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """A model on the best device, and its tokenizer. `kind` names the class of transformers that loads it."""
    import transformers

    name = model_path(name)
    model = getattr(transformers, kind).from_pretrained(name, **options).to(default_device())
    return prefer_fast_attention(model), transformers.AutoTokenizer.from_pretrained(name)


def load_classifier(name: str, bf16: bool | None = None) -> tuple[PreTrainedModel, PreTrainedTokenizerBase]:
    """`load`, for a model that must already be trained. transformers would give a bare encoder a random head."""
    import transformers

    name = model_path(name)
    model, found = transformers.AutoModelForSequenceClassification.from_pretrained(name, output_loading_info=True)
    if found["missing_keys"]:
        raise InputError(f"{name} is not a trained classifier, as it has no weights for a head. Train it first.")
    return prefer_fast_attention(model.to(default_device()), bf16), transformers.AutoTokenizer.from_pretrained(name)


load_shared = cache(load)
"""`load`, once a process, for models that are only read."""
if hasattr(os, "register_at_fork"):
    # The parent's models may be on a GPU, which a forked worker cannot use.
    os.register_at_fork(after_in_child=load_shared.cache_clear)


def generate(name: str, prompts: Sequence[str], max_new_tokens: int, count: int = 1) -> list[list[str]]:
    """A seq2seq model's best outputs for each prompt. Without sampling, and in fp32, a batch does not affect them."""
    search = {"do_sample": False, "num_beams": count, "num_return_sequences": count, "no_repeat_ngram_size": 2}
    outputs: list[str] = []
    for start in range(0, len(prompts), _PROMPTS_A_BATCH):
        model, tokenizer = load_shared(name, "AutoModelForSeq2SeqLM")
        batch = list(prompts[start : start + _PROMPTS_A_BATCH])
        inputs = tokenizer(batch, padding=True, truncation=True, return_tensors="pt").to(model.device)
        tokens = model.generate(**inputs, max_new_tokens=max_new_tokens, **search)
        outputs += tokenizer.batch_decode(tokens, skip_special_tokens=True)
    return [outputs[start : start + count] for start in range(0, len(outputs), count)]
