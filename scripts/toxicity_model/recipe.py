"""How much of what each network is trained on. It is sized for about four hours on one CPU core."""

from __future__ import annotations

from typing import NamedTuple


class Round(NamedTuple):
    """One pass over some rows, with the learning rate falling to 0.

    Attributes:
        counts: The rows to take from each source.
        pair_passes: How often each written pair is shown.
        hard_kinds: The kinds of pair that are shown once more.
        buried: How many short rows are also shown inside a long harmless comment.
    """

    counts: dict[str, int]
    learning_rate: float
    batch_size: int
    pair_passes: int = 1
    hard_kinds: tuple[str, ...] = ()
    buried: int = 0


HARD_KINDS = ("indirect_insult", "implied_hate", "indirect_threat", "literal", "playful", "denied_hate", "chat")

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
    Round(
        {
            "jigsaw_attributes/suspect": 7500,
            "jigsaw_attributes": 800,
            "civil_comments": 8000,
            "civil_comments/long": 7000,
            "civil_toxic": 1500,
            "dynahate": 4000,
            "hatemoji": 400,
            "measuring_hate": 2000,
            "edos": 1500,
            "paradetox": 400,
            "go_emotions": 1000,
        },
        learning_rate=5e-4,
        batch_size=32,
        pair_passes=0,
    ),
    Round(
        {
            "jigsaw_attributes/suspect": 5200,
            "jigsaw_attributes": 600,
            "jigsaw_attributes/long": 200,
            "civil_comments": 4500,
            "civil_comments/long": 4560,
            "civil_toxic": 800,
            "dynahate": 3000,
            "hatemoji": 400,
            "measuring_hate": 1000,
            "edos": 700,
            "paradetox": 300,
            "go_emotions": 1200,
            "negation_tune": 700,
        },
        learning_rate=4e-4,
        batch_size=32,
        hard_kinds=HARD_KINDS,
        buried=400,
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
TAUGHT_ROUNDS = (2, 3)
"""The teacher's rounds, counted from 0, whose rows the student then reads with the teacher's scores."""
STUDENT_ON_TEACHER = Round(
    {
        "jigsaw_attributes": 16_000,
        "jigsaw_attributes/long": 3500,
        "jigsaw_attributes/suspect": 6000,
        "civil_toxic": 1500,
        "measuring_hate": 2000,
        "edos": 2000,
        "paradetox": 1500,
        "go_emotions": 3000,
    },
    learning_rate=1.2e-4,
    batch_size=48,
    buried=800,
)
"""The student's second round. To the teacher's rows it adds these, for the plain comments that it must settle."""
STUDENT_ON_BURIED = Round(
    {
        "jigsaw_attributes": 1500,
        "jigsaw_attributes/long": 700,
        "jigsaw_attributes/suspect": 2000,
        "civil_comments": 2000,
        "civil_comments/long": 1200,
        "dynahate": 1000,
        "go_emotions": 500,
    },
    learning_rate=6e-5,
    batch_size=48,
    buried=3500,
)
"""The student's last round. If it overlooks one threat among harmless sentences, the teacher is never asked."""

CALIBRATION_ROWS = {"civil_comments": 600, "jigsaw_attributes": 700, "dynahate": 500, "go_emotions": 250, "pairs": 400}
"""The most rows of each source, among those kept back, that the scores are calibrated on."""

DOUBTFUL = (-2.3, 100.0)
"""The student's logits between which the teacher is asked. The lower one was chosen on the rows that are kept back.
The upper one is never reached: the student can be sure of abuse that is in fact denied or quoted."""
TEACHER_WEIGHT = 0.7
"""What the teacher then counts for against the student. It was chosen on the same rows."""
CHEAP_WORDS = 32
"""The teacher is asked more readily about a text of fewer words, which costs it little."""
SHARPNESS = 1.2
"""What the blended logit of toxicity is multiplied by. On the rows kept back, it gave the least calibration error."""
