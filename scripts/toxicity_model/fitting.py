"""One round of training, which can be stopped and resumed."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from datasets import Dataset
from safetensors.torch import load_file, save_file
from torch import nn
from transformers import AutoTokenizer, TrainingArguments
from transformers.trainer_utils import get_last_checkpoint

from scripts.toxicity_model.networks import training_tokens
from scripts.toxicity_model.recipe import Round
from scripts.toxicity_model.rows import Row
from sibyl_hf import SibylTrainer
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES
from sibyl_hf.models.devices import default_device, has_bf16

TRAINED = "trained.safetensors"


def fit(model: nn.Module, rows: Sequence[Row], plan: Round, folder: Path) -> None:
    """Train a model in place, from the folder's last checkpoint if it has one, and store the trained weights there."""
    device = default_device().type
    arguments = TrainingArguments(
        str(folder),
        num_train_epochs=1,
        learning_rate=plan.learning_rate,
        per_device_train_batch_size=plan.batch_size,
        warmup_steps=60,
        max_grad_norm=1 / len(TOXICITY_ATTRIBUTES),  # The loss is a mean over the attributes.
        train_sampling_strategy="group_by_length",
        bf16=has_bf16(device),
        use_cpu=device == "cpu",
        logging_steps=50,
        save_steps=200,
        save_total_limit=1,
        disable_tqdm=True,
        report_to=[],
    )
    tokenizer = AutoTokenizer.from_pretrained(model.config.name_or_path)
    # Rows are grouped by their length in tokens only if they come tokenised. By bytes, a fifth of a batch is padding.
    tokens = training_tokens(tokenizer, [row.text for row in rows])
    trainer = SibylTrainer(
        model,
        arguments,
        train_dataset=Dataset.from_dict({**tokens, "label": [list(row.labels) for row in rows]}),
        processing_class=tokenizer,
        multi_label=True,
        classes=list(TOXICITY_ATTRIBUTES),
        task="other",
        transform=False,  # The transforms had to come before `readable`, and each row is seen once.
    )
    trainer.train(resume_from_checkpoint=get_last_checkpoint(folder))
    save_file(
        {name: weight.data for name, weight in model.named_parameters() if weight.requires_grad}, folder / TRAINED
    )


def restore(model: nn.Module, folder: Path) -> bool:
    """Load the weights of a round if it was finished, and say whether it was."""
    if not (folder / TRAINED).exists():
        return False
    for name, weight in load_file(folder / TRAINED).items():
        model.get_parameter(name).data.copy_(weight)
    return True
