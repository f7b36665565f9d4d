"""Rebuild the toxicity model's weights. It uses a GPU if there is one, and goes on from where it was stopped.

    python -m scripts.toxicity_model DATA runs/toxicity sibyl_hf/toxicity/weights

DATA is a folder, or a name on the Hub, under which `datasets.load_dataset` finds the sets that README.md names.
"""

from __future__ import annotations

import argparse
from pathlib import Path

import numpy as np
from scipy.special import expit

from scripts.toxicity_model.anchors import add_anchors
from scripts.toxicity_model.corpus import Corpus, read_corpus
from scripts.toxicity_model.fitting import fit, restore
from scripts.toxicity_model.networks import STUDENT_BASE, TEACHER_BASE, new_student, new_teacher
from scripts.toxicity_model.packing import Changes, calibrated, logits_on, pack, student_changes, teacher_changes
from scripts.toxicity_model.recipe import STUDENT_ON_LABELS, STUDENT_ON_TEACHER, TEACHER_ROUNDS
from scripts.toxicity_model.rows import Row
from sibyl_hf.data.labels import UNKNOWN


def train_teacher(corpus: Corpus, runs: Path) -> Changes:
    teacher = new_teacher()
    for done, plan in enumerate(TEACHER_ROUNDS):
        folder = runs / f"teacher-{done + 1}"
        if not restore(teacher, folder):
            fit(teacher, corpus.rows_for(plan, TEACHER_ROUNDS[:done], seed=done + 1), plan, folder)
    return teacher_changes(teacher)


def train_student(corpus: Corpus, teacher: Changes, runs: Path) -> Changes:
    student = new_student()
    if not restore(student, runs / "student-1"):
        fit(student, corpus.rows_for(STUDENT_ON_LABELS, [], seed=11), STUDENT_ON_LABELS, runs / "student-1")
    if not restore(student, runs / "student-2"):
        rows = corpus.rows_for(STUDENT_ON_TEACHER, [STUDENT_ON_LABELS], seed=12)
        fit(student, taught(rows, teacher, runs / "teacher-scores.npy"), STUDENT_ON_TEACHER, runs / "student-2")
    return student_changes(student)


def taught(rows: list[Row], teacher: Changes, store: Path) -> list[Row]:
    """The rows with the teacher's scores mixed into their labels, and in place of the unknown ones."""
    if not store.exists():
        np.save(store, expit(logits_on(TEACHER_BASE, teacher, rows)))
    scores = np.load(store)
    given = np.array([row.labels for row in rows])
    targets = np.where(given == UNKNOWN, scores, (given + scores) / 2)
    return [row._replace(labels=tuple(target)) for row, target in zip(rows, targets.tolist(), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path, help="a folder for checkpoints")
    parser.add_argument("out", type=Path, help="the folder to write the model to")
    args = parser.parse_args()
    corpus = read_corpus(args.data)
    teacher = train_teacher(corpus, args.runs)
    student = train_student(corpus, teacher, args.runs)
    small = calibrated(STUDENT_BASE, student, corpus.calibration_rows())
    large = calibrated(TEACHER_BASE, teacher, corpus.calibration_rows())
    pack(small, large, args.out)
    add_anchors(corpus, args.out)


if __name__ == "__main__":
    main()
