"""Which rows are worth the teacher's time. In use, it is never asked about a plainly harmless comment."""

from __future__ import annotations

from collections.abc import Sequence

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict

from scripts.toxicity_model.rows import Row

PLAINLY_HARMLESS = 0.08
"""The probability of toxicity, by word counts alone, below which a row is left to the student."""


def suspect_rows(rows: Sequence[Row]) -> list[Row]:
    """The rows whose words may be toxic. No row's own label takes part in choosing it."""
    counts = TfidfVectorizer(sublinear_tf=True, min_df=2).fit_transform([row.text for row in rows])
    model = LogisticRegression(C=10, solver="liblinear", random_state=0)
    chances = cross_val_predict(model, counts, [row.toxic for row in rows], method="predict_proba")[:, 1]
    return [row for row, chance in zip(rows, chances, strict=True) if chance >= PLAINLY_HARMLESS]
