"""Rebuild the toxicity model's weights. It uses a GPU if there is one, and goes on from where it was stopped.

    python -m scripts.toxicity_model DATA runs/toxicity sibyl_hf/toxicity/weights

DATA is a folder, or a name on the Hub, under which `datasets.load_dataset` finds the sets that README.md names.
"""

from __future__ import annotations

import argparse
from pathlib import Path

from scripts.toxicity_model.anchors import add_anchors
from scripts.toxicity_model.corpus import Corpus, read_corpus
from scripts.toxicity_model.fitting import fit, restore
from scripts.toxicity_model.networks import STUDENT_BASE, TEACHER_BASE, new_student, new_teacher
from scripts.toxicity_model.packing import Changes, calibrated, pack, student_changes, teacher_changes
from scripts.toxicity_model.recipe import (
    STUDENT_ON_BURIED,
    STUDENT_ON_LABELS,
    STUDENT_ON_TEACHER,
    TAUGHT_ROUNDS,
    TEACHER_ROUNDS,
)
from scripts.toxicity_model.rows import Row
from scripts.toxicity_model.score_log import ScoreLog
from sibyl_hf.data.labels import UNKNOWN

SCORE_LOG = "teacher-scores.jsonl"


def teacher_rows(corpus: Corpus, number: int) -> list[Row]:
    """The rows of the teacher's round of this number, counted from 0."""
    return corpus.rows_for(TEACHER_ROUNDS[number], TEACHER_ROUNDS[:number], seed=number + 1)


def train_teacher(corpus: Corpus, runs: Path) -> Changes:
    teacher = new_teacher()
    ScoreLog(runs / SCORE_LOG).follow(teacher)
    for number, plan in enumerate(TEACHER_ROUNDS):
        folder = runs / f"teacher-{number + 1}"
        if not restore(teacher, folder):
            fit(teacher, teacher_rows(corpus, number), plan, folder)
    return teacher_changes(teacher)


def train_student(corpus: Corpus, runs: Path) -> Changes:
    student = new_student()
    log = ScoreLog(runs / SCORE_LOG)
    if not restore(student, runs / "student-1"):
        fit(student, corpus.rows_for(STUDENT_ON_LABELS, [], seed=11), STUDENT_ON_LABELS, runs / "student-1")
    if not restore(student, runs / "student-2"):
        rows = [row for number in TAUGHT_ROUNDS for row in teacher_rows(corpus, number)]
        rows += corpus.rows_for(STUDENT_ON_TEACHER, [STUDENT_ON_LABELS], seed=12)
        fit(student, taught(rows, log), STUDENT_ON_TEACHER, runs / "student-2")
    if not restore(student, runs / "student-3"):
        rows = corpus.rows_for(STUDENT_ON_BURIED, [], seed=13)
        fit(student, taught(rows, log), STUDENT_ON_BURIED, runs / "student-3")
    return student_changes(student)


def taught(rows: list[Row], log: ScoreLog) -> list[Row]:
    """The rows with the teacher's scores, where it gave any, mixed into their labels and in place of unknown ones."""
    scored = zip(rows, log.scores([row.text for row in rows]), strict=True)
    return [row if scores is None else _with_scores(row, scores) for row, scores in scored]


def _with_scores(row: Row, scores: list[float]) -> Row:
    pairs = zip(row.labels, scores, strict=True)
    return row._replace(labels=tuple(score if label == UNKNOWN else (label + score) / 2 for label, score in pairs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path, help="a folder for checkpoints")
    parser.add_argument("out", type=Path, help="the folder to write the model to")
    args = parser.parse_args()
    corpus = read_corpus(args.data)
    teacher = train_teacher(corpus, args.runs)
    student = train_student(corpus, args.runs)
    small = calibrated(STUDENT_BASE, student, corpus.calibration_rows())
    large = calibrated(TEACHER_BASE, teacher, corpus.calibration_rows())
    pack(small, large, args.out)
    add_anchors(corpus, args.out)


if __name__ == "__main__":
    main()
