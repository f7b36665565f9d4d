"""Checksums of the texts that a model was trained on, so that a score on them is never taken for an honest one."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from sibyl_hf.data.columns import Text
from sibyl_hf.evaluation.class_scores import Flags
from sibyl_hf.evaluation.subject import Subject
from sibyl_hf.models.inputs import joined

TRAINED_ROWS_FILE = "trained_rows.npy"
Checksums = NDArray[np.uint64]


def checksums(texts: Iterable[Text]) -> Checksums:
    """One for each text. Letter case and spacing do not count."""
    plain = (" ".join(joined(text).casefold().split()) for text in texts)
    return np.array([xxh3_64_intdigest(text.encode(errors="replace")) for text in plain], dtype=np.uint64)


def save_trained_rows(folder: Path, *parts: Checksums) -> None:
    np.save(folder / TRAINED_ROWS_FILE, np.unique(np.concatenate(parts)))


def trained_rows(subject: Subject) -> Checksums:
    """The checksums in the model's folder. A model that we did not train has none."""
    path = Path(subject.folder, TRAINED_ROWS_FILE) if subject.folder else None
    return np.load(path) if path and path.is_file() else checksums([])


def were_trained_on(subject: Subject, texts: Sequence[Text]) -> Flags:
    return np.isin(checksums(texts), trained_rows(subject))
