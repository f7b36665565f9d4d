"""A quiet progress bar for `Trainer`."""

from __future__ import annotations

from tqdm.auto import tqdm
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainerCallback, TrainerState


class StepBar(TrainerCallback):
    """A progress bar that leaves nothing behind. `Trainer`'s own also prints a dict of timings."""

    @classmethod
    def replace_output_of(cls, trainer: Trainer) -> None:
        trainer.remove_callback(PrinterCallback)
        trainer.remove_callback(ProgressCallback)
        trainer.add_callback(cls())

    def on_train_begin(self, args: object, state: TrainerState, control: object, **unused: object) -> None:
        self._bar = tqdm(
            total=state.max_steps, initial=state.global_step, desc="Training", unit=" steps", leave=False, disable=None
        )

    def on_step_end(self, args: object, state: TrainerState, control: object, **unused: object) -> None:
        self._bar.update()

    def on_train_end(self, args: object, state: TrainerState, control: object, **unused: object) -> None:
        self._bar.close()
