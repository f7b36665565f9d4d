"""The Sibylvariance paper's training set-up (its section 4.2)."""

from __future__ import annotations

from typing import Any

from transformers import AutoTokenizer, EarlyStoppingCallback, TrainingArguments

from sibyl_hf.models import MeanPooledClassifier


def paper_preset(
    output_dir: str, num_labels: int, encoder: str = "google-bert/bert-base-uncased", **arguments: Any
) -> dict[str, Any]:
    """Arguments for `SibylTrainer`, less the data and the transform. `arguments` override the training ones.

    The paper gives no learning rate, warm-up length or patience, so those three are our choice.
    """
    settings = {
        "per_device_train_batch_size": 16,
        "num_train_epochs": 30,
        "weight_decay": 0.1,
        "warmup_steps": 0.05,
        "learning_rate": 2e-5,
        "eval_strategy": "steps",
        "eval_steps": 2000,
        "save_steps": 2000,
        "load_best_model_at_end": True,
        "metric_for_best_model": "accuracy",
    }
    return {
        "model": MeanPooledClassifier.from_encoder(encoder, num_labels=num_labels),
        "processing_class": AutoTokenizer.from_pretrained(encoder),
        "args": TrainingArguments(output_dir, **settings | arguments),
        "max_length": 250,
        "callbacks": [EarlyStoppingCallback(early_stopping_patience=5)],
    }
