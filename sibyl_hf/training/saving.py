"""Save a PEFT model so that it loads under its class names."""

from __future__ import annotations

import shutil
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from transformers import PreTrainedModel


def is_peft(model: PreTrainedModel) -> bool:
    return hasattr(model, "active_peft_config")


def can_merge(model: PreTrainedModel) -> bool:
    """Whether a PEFT model's changes fold into the weights. Learned prompts do not."""
    return not model.active_peft_config.is_prompt_learning


def save_peft_model(model: PreTrainedModel, folder: str) -> None:
    """Write an ordinary classifier where the adapter can be merged, and otherwise the adapter with the config."""
    if can_merge(model):
        deepcopy(model).merge_and_unload().save_pretrained(folder)
        return
    with TemporaryDirectory() as scratch:
        model.save_pretrained(scratch)
        # PEFT's own card would stand in the way of ours, or be written into the user's README.
        Path(scratch, "README.md").unlink(missing_ok=True)
        shutil.copytree(scratch, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    model.config.save_pretrained(folder)
