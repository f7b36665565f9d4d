"""What the trainer does besides plain fine-tuning, and the measured default."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from sibyl_hf.data.labels import Classes
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.base import check_share

FEW_ROWS = 20
"""Up to this many rows a class, the default applies in full. Beyond, it fades."""
MANY_ROWS = 500
"""From this many rows a class, the default is plain training."""


@dataclass(frozen=True)
class Recipe:
    """A way to train. `SibylTrainer` takes one as `transform=`.

    Args:
        transform: Applied afresh to each row in each epoch: a transform, or a function of a batch.
        opinions: The share of rows replaced by short opinions, written from the lexicon. Sentiment only.
        contrastive: The weight of a loss that draws a class's mean-pooled embeddings together.
        tmix: Mix the rows of each batch in hidden space.
    """

    transform: Any = None
    opinions: float = 0.0
    contrastive: float = 0.0
    tmix: bool = False

    def __post_init__(self) -> None:
        check_share("opinions", self.opinions)
        if self.transform is not None and (not callable(self.transform) or isinstance(self.transform, type)):
            raise ValueError(f"transform= takes a transform object, such as SentMix(), not {self.transform!r}.")

    def __str__(self) -> str:
        transform = self.transform
        parts = (
            transform and (repr(transform) if isinstance(transform, Transform) else "a custom transform"),
            self.opinions and f"lexicon opinions in {self.opinions:.0%} of rows",
            self.contrastive and f"a contrastive loss of weight {self.contrastive:.2g}",
            self.tmix and "TMix",
        )
        return ", ".join(part for part in parts if part) or "plain fine-tuning"


def default_recipe(task: str | None, classes: Classes, rows: int, raw_text: bool) -> Recipe:
    """The best recipe that `benchmarks/few_labels.py` found for a task and an amount of data."""
    rows_a_class = rows / classes.count
    if rows_a_class >= MANY_ROWS or classes.multi_label:
        return Recipe()
    strength = min(1.0, FEW_ROWS / rows_a_class) ** 0.5
    polar = raw_text and task == "sentiment" and classes.polarity is not None
    return Recipe(opinions=0.5 * strength * polar, contrastive=4.0 * strength)
