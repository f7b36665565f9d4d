"""Train visitors' classifiers within a time limit, and keep the latest few for a while."""

from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from time import monotonic
from zipfile import ZipFile

from downloads import has_expired
from limits import FILE_LIFETIME, KEPT_CLASSIFIERS, TRAINING_SECONDS
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import Schema
from sibyl_hf.models.inference import probabilities
from sibyl_hf.training.quick import classifier_trainer
from sibyl_hf.training.trainer import SibylTrainer

FOLDER_NAME = "classifier"
_ONE_AT_A_TIME = Lock()
"""Gradio's own limit is not enough: it starts the next request while the thread of a cancelled one runs on."""


def train(schema: Schema) -> SibylTrainer:
    """Solve a classifier's last layer. The encoder is not fine-tuned, which would take minutes on a shared CPU."""
    deadline = monotonic() + TRAINING_SECONDS

    def stop_if_late(*_module_and_inputs: object) -> None:
        if monotonic() > deadline:
            raise InputError(f"Training passed the limit of {TRAINING_SECONDS} seconds. Use fewer or shorter rows.")

    with _ONE_AT_A_TIME:
        stop_if_late()
        trainer = classifier_trainer(
            schema.split, classes=schema.classes, text_column=schema.text_columns, label_column=schema.label_column
        )
        # A thread cannot be stopped from outside, so the model looks at the clock before each batch.
        with trainer.model.get_input_embeddings().register_forward_pre_hook(stop_if_late):
            trainer.solve()
    return trainer


def save_as_zip(trainer: SibylTrainer, folder: Path) -> Path:
    """The saved model and its card in one file. Weights hardly compress, so no time is spent on that."""
    saved = folder / FOLDER_NAME
    trainer.save_model(str(saved))
    target = saved.with_suffix(".zip")
    with ZipFile(target, "w") as archive:
        for file in sorted(saved.iterdir()):
            archive.write(file, file.relative_to(folder))
    return target


@dataclass(frozen=True)
class Classifier:
    """What is kept of a run. Unlike the trainer, it holds none of the visitor's texts."""

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    classes: Classes

    def __call__(self, text: str) -> dict[str, float]:
        """Each class's probability, the likeliest first."""
        (scores,) = probabilities(self.model, self.tokenizer, [text])
        return {self.classes.name(index): float(scores[index]) for index in (-scores).argsort().tolist()}


class Shelf:
    """The classifiers in memory, by the path of their download. Each goes when its file does."""

    def __init__(self, room: int = KEPT_CLASSIFIERS) -> None:
        self._room = room
        self._kept: dict[str, Classifier] = {}  # The oldest comes first.
        self._lock = Lock()

    def put(self, path: str, classifier: Classifier) -> None:
        with self._lock:
            self._kept = {old: kept for old, kept in self._kept.items() if not has_expired(old)} | {path: classifier}
            for oldest in list(self._kept)[: -self._room]:
                del self._kept[oldest]
                Path(oldest).unlink(missing_ok=True)

    def get(self, path: str | None) -> Classifier:
        classifier = self._kept.get(path or "")
        if classifier is None or has_expired(path or ""):
            raise InputError(f"This classifier has expired, as each does within {FILE_LIFETIME}. Press “Train” again.")
        return classifier
