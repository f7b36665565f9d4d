"""Let a run change its own batches: mix the classes that it confuses, and take in rows that it has labelled itself."""

from __future__ import annotations

import json
import logging
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from accelerate.utils import broadcast_object_list
from transformers import CONFIG_NAME, TrainerState
from transformers.trainer import TRAINER_STATE_NAME

from sibyl_hf.data.columns import Text
from sibyl_hf.training import self_training
from sibyl_hf.training.adaptive import Confusion
from sibyl_hf.training.batches import Steering, TrainingBatches
from sibyl_hf.training.guessing import ROWS_A_GUESS, Guesses, guess_labels
from sibyl_hf.training.readout import MEAN_LAYER_KEY
from sibyl_hf.training.sources import Written
from sibyl_hf.training.spreading import MAX_UNLABELLED, TUNED_TRUST, spread_beliefs

if TYPE_CHECKING:
    from sibyl_hf.training.trainer import SibylTrainer

logger = logging.getLogger("transformers.sibyl_hf")
STATE_KEY = "sibyl_hf"
STATE_VERSION = 2
"""Version 2 added `solved`."""
_FEWEST_SCORED = 2000
_UNLABELLED_TO_CALIBRATE_ON = 200
_SELF_LABELLED_A_CLASS = 20
"""How many self-labelled rows of a class the final head is solved on. Each has to be embedded again."""


def started_solved(checkpoint: str) -> bool:
    """Whether a checkpoint's run started from a solved head, and so has that run's layers and optimiser."""
    state = TrainerState.load_from_json(str(Path(checkpoint, TRAINER_STATE_NAME)))
    config = Path(checkpoint, CONFIG_NAME)
    has_mean_layer = config.exists() and MEAN_LAYER_KEY in json.loads(config.read_bytes())
    return bool(state.stateful_callbacks.get(STATE_KEY, {}).get("solved", has_mean_layer))


class Steerer:
    """Decides on the steering of a run's batches, and keeps it in the state that each checkpoint saves."""

    def __init__(self, trainer: SibylTrainer, batches: TrainingBatches) -> None:
        self.trainer = trainer
        self.batches = batches

    def restore(self) -> None:
        """Take up a checkpoint's steering, which `Trainer` reads but does not hand on."""
        saved = dict(self.trainer.state.stateful_callbacks.get(STATE_KEY, {}))
        if saved.pop("version", STATE_VERSION) > STATE_VERSION:
            raise ValueError("This checkpoint was written by a newer sibyl-hf.")
        saved.pop("solved", None)
        self._keep(Steering(**saved))

    def mix(self, pairs: list[Confusion]) -> None:
        name = self.trainer.classes.name
        named = ", ".join(f"{name(first)} with {name(second)} ({count} mistakes)" for first, second, count in pairs)
        self._keep(replace(self.batches.steering, revision=self.batches.steering.revision + 1, pairs=pairs))
        self._note(f"mixing {named or 'all classes, since none are confused'}", confused_pairs=named)

    def self_label_if_due(self) -> None:
        trainer = self.trainer
        state = trainer.state
        unlabelled = self.batches.unlabelled
        solution = trainer.solution
        if not unlabelled or state.global_step not in self_training.round_steps(state.max_steps, solution is not None):
            return
        # A short run could not train on more rows than this.
        usable = min(max(_FEWEST_SCORED, state.max_steps * trainer.args.train_batch_size), MAX_UNLABELLED)
        generator = np.random.default_rng([trainer.args.seed, state.global_step])
        sample = generator.permutation(len(unlabelled))[:usable].tolist()
        texts = [unlabelled.text(index) for index in sample]
        guesses = self._unsolved_guesses(texts) if solution is None else guess_labels(solution, texts, is_tuned=True)
        chosen = [[sample[row] for row in rows] for rows in guesses.chosen]
        # Ranks hold the same weights, but their kernels need not round alike.
        chosen = broadcast_object_list([chosen])[0]
        self._keep(replace(self.batches.steering, revision=self.batches.steering.revision + 1, self_labelled=chosen))
        taken = sum(map(len, chosen))
        remark = f" ({guesses.remark})" if guesses.remark else ""
        self._note(f"self-labelled {taken} of {len(unlabelled)} rows{remark}", self_labelled_rows=taken)

    def _unsolved_guesses(self, texts: list[Text]) -> Guesses:
        """Without a solved head there is nothing to cross-validate, so the surest rows are taken on trust."""
        trainer = self.trainer
        beliefs, vectors = self_training.model_beliefs(
            trainer.model, trainer.processing_class, texts, trainer.max_length
        )
        spread = spread_beliefs(vectors, beliefs, None, TUNED_TRUST)
        counts = np.array(self.batches.plain.examples.schema.labels.counts)
        share = self_training.share_taken(trainer.state.global_step / trainer.state.max_steps)
        return Guesses(self_training.most_sure(beliefs, spread, counts, share), None)

    def self_labelled_sample(self) -> list[Written]:
        """Some of each class's self-labelled rows, evenly from the surest to the least sure."""
        unlabelled = self.batches.unlabelled
        if unlabelled is None:
            return []
        return [
            Written(unlabelled.text(row), self.trainer.classes.one_hot(index), ROWS_A_GUESS)
            for row, index in self_training.even_sample(self.batches.steering.self_labelled, _SELF_LABELLED_A_CLASS)
        ]

    def calibration_sample(self) -> list[Text]:
        """Some unlabelled rows at random, unless all were turned down."""
        unlabelled = self.batches.unlabelled
        if unlabelled is None or not self.batches.steering.self_labelled:
            return []
        return unlabelled.sample(_UNLABELLED_TO_CALIBRATE_ON, self.trainer.args.seed)

    def _keep(self, steering: Steering) -> None:
        self.batches.steering = steering
        header = {"version": STATE_VERSION, "solved": self.trainer.solution is not None}
        self.trainer.state.stateful_callbacks[STATE_KEY] = header | asdict(steering)

    def _note(self, message: str, **entry: str | int) -> None:
        state = self.trainer.state
        state.log_history.append({"step": state.global_step, **entry})
        if self.trainer.is_world_process_zero():
            logger.warning("Step %d: %s.", state.global_step, message)
