"""Fine-tune a pretrained model by name, with settings that suit small data."""

from __future__ import annotations

import os
from typing import Any

from transformers import TrainingArguments, set_seed

from sibyl_hf.data.labels import Classes
from sibyl_hf.models.devices import default_device, has_bf16
from sibyl_hf.models.inference import load
from sibyl_hf.training.trainer import SibylTrainer


class OneDeviceArguments(TrainingArguments):
    """With several GPUs in one process, `Trainer` would split each batch, which the contrastive loss cannot follow."""

    @property
    def n_gpu(self) -> int:
        return int(min(super().n_gpu, 1))


def new_classifier(model: str, classes: Classes, seed: int) -> tuple[Any, Any]:
    """A classifier for these classes, whose new head depends only on the seed."""
    set_seed(seed)
    return load(model, num_labels=classes.count, ignore_mismatched_sizes=True)


def quick_arguments(
    output_dir: Any, steps: int, batch_size: int, learning_rate: float | None, seed: int, **overrides: Any
) -> TrainingArguments:
    device = default_device().type
    settings = {
        "max_steps": steps,
        "per_device_train_batch_size": batch_size,
        "per_device_eval_batch_size": 32,
        "learning_rate": learning_rate or 0.0,
        "seed": seed,
        "use_cpu": device == "cpu",
        "bf16": has_bf16(device),
        "save_strategy": "no",
        "logging_strategy": "no",
        "report_to": [],
    }
    return OneDeviceArguments(os.fspath(output_dir), **settings | overrides)


def quick_trainer(model: str, classes: Classes, args: TrainingArguments, **options: Any) -> SibylTrainer:
    network, tokenizer = new_classifier(model, classes, args.seed)
    args.learning_rate = args.learning_rate or usual_learning_rate(network)
    return SibylTrainer(network, args, processing_class=tokenizer, classes=classes, **options)


def usual_learning_rate(model: Any) -> float:
    """A rate that suits a small encoder would wreck a BERT-sized one."""
    return 1e-4 if model.num_parameters() < 40_000_000 else 3e-5
