"""Say what a long job is doing, on standard error."""

from __future__ import annotations

import logging

from tqdm.auto import tqdm
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainerCallback, TrainerState

logger = logging.getLogger("sibyl_hf.progress")
"""The commands show this logger's messages from the level INFO."""


class StepBar(TrainerCallback):
    """A progress bar that leaves nothing behind. `Trainer`'s own also prints a dict of timings."""

    @classmethod
    def replace_output_of(cls, trainer: Trainer) -> None:
        trainer.remove_callback(PrinterCallback)
        trainer.remove_callback(ProgressCallback)
        trainer.add_callback(cls())

    def on_train_begin(self, args: object, state: TrainerState, control: object, **unused: object) -> None:
        self._bar = tqdm(total=state.max_steps, initial=state.global_step, desc="Training", unit=" steps", leave=False)

    def on_step_end(self, args: object, state: TrainerState, control: object, **unused: object) -> None:
        self._bar.update()

    def on_train_end(self, args: object, state: TrainerState, control: object, **unused: object) -> None:
        self._bar.close()
