"""The two networks as they are trained: the teacher with LoRA adapters, and the student in full."""

from __future__ import annotations

from collections.abc import Sequence

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from transformers import AutoModelForSequenceClassification, BatchEncoding, PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.defaults import TOXICITY_ATTRIBUTES
from sibyl_hf.models.devices import default_device, has_bf16
from sibyl_hf.models.short_attention import shorten_attention
from sibyl_hf.text.readable import readable

TEACHER_BASE = "cross-encoder/nli-deberta-v3-base"
"""An entailment model starts out able to read negation, and a sentence-embedding model does not."""
STUDENT_BASE = "sentence-transformers/all-MiniLM-L6-v2"
MAX_TOKENS = 224
LORA_RANK = 32
ADAPTED = r".*layer\.([3-9]|1[01])\..*(query_proj|value_proj|dense)"
"""The lowest three layers stay as they are, which saves their backward pass."""


def training_tokens(tokenizer: PreTrainedTokenizerBase, texts: Sequence[str]) -> BatchEncoding:
    """Texts as a network reads them in training. The teacher's scores are looked up by these very tokens."""
    return tokenizer([readable(text) for text in texts], truncation=True, max_length=MAX_TOKENS)


def new_teacher() -> PeftModel:
    model = _classifier(TEACHER_BASE)
    shorten_attention(model)
    if has_bf16(default_device().type):
        model.deberta.to(torch.bfloat16)
    adapters = LoraConfig(
        r=LORA_RANK, lora_alpha=LORA_RANK, target_modules=ADAPTED, modules_to_save=["pooler", "classifier"]
    )
    teacher = get_peft_model(model, adapters)
    for module in teacher.modules():
        if hasattr(module, "cast_input_dtype_enabled"):
            module.cast_input_dtype_enabled = False  # Autocast would only cast the input back again.
    return teacher


def new_student() -> PreTrainedModel:
    """Its word embeddings stay as they are: they are half of the weights, and would not fit in the package."""
    model = _classifier(STUDENT_BASE, attn_implementation="eager")
    model.bert.embeddings.requires_grad_(False)
    return model


def _classifier(base: str, **options: str) -> PreTrainedModel:
    # Hardly a row is seen twice, so dropout has nothing to prevent, and on a CPU it is slow.
    torch.manual_seed(0)
    return AutoModelForSequenceClassification.from_pretrained(
        base,
        num_labels=len(TOXICITY_ATTRIBUTES),
        ignore_mismatched_sizes=True,
        hidden_dropout_prob=0.0,
        attention_probs_dropout_prob=0.0,
        **options,
    )
