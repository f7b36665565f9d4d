"""Save a model and its checkpoints in a folder that may also hold the user's own files."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from transformers import TrainerCallback

from sibyl_hf.data.checkpoints import Checkpoints
from sibyl_hf.data.guard import OutputFolder
from sibyl_hf.training.card import CARD, card_path

MODEL_FILES = (
    "config.json",
    "model.safetensors",
    "model.safetensors.index.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "training_args.bin",
)
"""The files that a saved model has whatever its kind, for `claim_folder`."""
_CHECKPOINTS_KEPT = 2
"""The newest may be cut short, so the one before it is kept too."""


@contextmanager
def staged_model(folder: OutputFolder) -> Iterator[Path]:
    """A place to save a model. Its files then move into the folder, and its card steps aside for the user's README.

    Examples:
        >>> with claim_folder("model", MODEL_FILES) as folder, staged_model(folder) as draft:  # doctest: +SKIP
        ...     trainer.save_model(draft)
    """
    with folder.staged("model") as draft:
        yield draft
        if (draft / CARD).exists():
            (draft / CARD).rename(draft / card_path(folder.path).name)


class PruneCheckpoints(TrainerCallback):
    """Stands in for `save_total_limit`, which would also delete a user's folder such as `checkpoint-notes`."""

    def __init__(self, checkpoints: Checkpoints) -> None:
        self.checkpoints = checkpoints

    def on_save(self, args: object, state: object, control: object, **unused: object) -> None:
        self.checkpoints.prune(keep=_CHECKPOINTS_KEPT)
