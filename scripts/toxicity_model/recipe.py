"""How much of what each network is trained on. It is sized for about two hours on one CPU core."""

from __future__ import annotations

from typing import NamedTuple


class Round(NamedTuple):
    """One pass over so many rows of each source, and over the written pairs, with the learning rate falling to 0."""

    counts: dict[str, int]
    learning_rate: float
    batch_size: int
    pair_passes: int = 1


TEACHER_ROUNDS = (
    Round(
        {
            "jigsaw_attributes": 10_000,
            "civil_comments": 8500,
            "civil_toxic": 1000,
            "dynahate": 16_000,
            "hatemoji": 2000,
            "measuring_hate": 2500,
            "edos": 800,
            "paradetox": 700,
            "go_emotions": 2500,
        },
        learning_rate=5e-4,
        batch_size=32,
    ),
    Round(
        {
            "jigsaw_attributes": 7000,
            "civil_comments": 9200,
            "civil_toxic": 500,
            "dynahate": 15_000,
            "hatemoji": 1000,
            "measuring_hate": 1000,
            "edos": 400,
            "paradetox": 300,
            "go_emotions": 2000,
            "negation_tune": 2000,
        },
        learning_rate=6e-4,
        batch_size=32,
        pair_passes=3,
    ),
)
"""Each round takes the rows that the one before it left."""

STUDENT_ON_LABELS = Round(
    {
        "jigsaw_attributes": 20_000,
        "civil_comments": 9000,
        "civil_toxic": 1500,
        "dynahate": 16_000,
        "hatemoji": 2000,
        "measuring_hate": 4000,
        "edos": 1000,
        "paradetox": 1500,
        "go_emotions": 6000,
        "negation_tune": 700,
    },
    learning_rate=1.5e-4,
    batch_size=48,
)
STUDENT_ON_TEACHER = Round(
    {
        "jigsaw_attributes": 4000,
        "civil_comments": 900,
        "dynahate": 1500,
        "hatemoji": 200,
        "measuring_hate": 600,
        "go_emotions": 1500,
        "negation_tune": 700,
    },
    learning_rate=8e-5,
    batch_size=32,
)
"""The student's second round, in which the teacher's scores are mixed into the labels."""

CALIBRATION_ROWS = {"civil_comments": 600, "jigsaw_attributes": 700, "dynahate": 500, "go_emotions": 250, "pairs": 400}
"""The most rows of each source, among those kept back, that the scores are calibrated on."""

DOUBTFUL = (-2.6, 3.5)
"""The student's logits between which the teacher is asked. They were chosen on the rows that are kept back."""
