"""What the trainer does besides plain fine-tuning, and the measured default."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from sibyl_hf.data.labels import Classes
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.base import check_share

BatchFunction: TypeAlias = Callable[[dict[str, list[Any]]], Mapping[str, Any]]

_FEW_ROWS = 20
"""Up to this many rows a class, opinions and the contrastive loss apply in full. Beyond, they fade."""
_OPINIONS = 0.9
"""At three quarters, 20 long reviews were learned by heart before the opinions had taught enough."""
_CONTRASTIVE = 4.0
_TOKEN_DROPOUT = 0.2
"""On topics and intents this gains up to a point. On emotions it lost up to three, so it has to earn its place."""
_MANY_ROWS_A_CLASS = 100
_MANY_ROWS = 1000


@dataclass(frozen=True)
class Recipe:
    """A way to train. `SibylTrainer` takes one as `transform=`.

    Args:
        transform: Applied afresh to each row in each epoch: a transform, or a function of a batch.
        opinions: The share of rows replaced by short opinions that ship with this package. Sentiment only.
        contrastive: The weight of a loss that draws a class's mean-pooled embeddings together.
        tmix: Mix the rows of each batch in hidden space.
        solve: If the head is new, solve it from embeddings before fine-tuning, and calibrate it after. Opinions are
            then used only if they prove themselves on the training rows.
        token_dropout: The share of each row's tokens that is hidden from the model, drawn afresh in each epoch.

    Examples:
        >>> from sibyl_hf import SentMix
        >>> print(Recipe(SentMix(), solve=True))
        a head solved from embeddings, SentMix()
    """

    transform: Transform | BatchFunction | None = None
    opinions: float = 0.0
    contrastive: float = 0.0
    tmix: bool = False
    solve: bool = False
    token_dropout: float = 0.0

    def __post_init__(self) -> None:
        check_share("opinions", self.opinions)
        check_share("token_dropout", self.token_dropout)
        if self.transform is not None and (not callable(self.transform) or isinstance(self.transform, type)):
            raise ValueError(f"transform= takes a transform object, such as SentMix(), not {self.transform!r}.")

    def __repr__(self) -> str:
        """Saved comparisons know a recipe by this text, which names `solve` and `token_dropout` only where set."""
        fields = f"transform={self.transform!r}, opinions={self.opinions!r}, contrastive={self.contrastive!r}"
        solve = ", solve=True" if self.solve else ""
        token_dropout = f", token_dropout={self.token_dropout!r}" if self.token_dropout else ""
        return f"Recipe({fields}, tmix={self.tmix!r}{solve}{token_dropout})"

    def __str__(self) -> str:
        parts = []
        if self.solve:
            parts.append("a head solved from embeddings")
        if self.transform:
            parts.append(repr(self.transform) if isinstance(self.transform, Transform) else "a custom transform")
        if self.opinions:
            parts.append(f"written opinions in {self.opinions:.0%} of rows")
        if self.contrastive:
            parts.append(f"a contrastive loss of weight {self.contrastive:.2g}")
        if self.token_dropout:
            parts.append(f"{self.token_dropout:.0%} of tokens hidden")
        if self.tmix:
            parts.append("TMix")
        return ", ".join(parts) or "plain fine-tuning"


def has_many_rows(rows: int, classes: Classes) -> bool:
    """Whether the labelled rows need no help, and can spare some to calibrate on."""
    return rows >= max(_MANY_ROWS, _MANY_ROWS_A_CLASS * classes.count)


def default_recipe(
    rows: int, classes: Classes, *, solve: bool, opinions: bool, contrastive: bool, token_dropout: bool
) -> Recipe:
    """The best recipe that `benchmarks/few_labels.py` found for this much data, of the parts that are possible."""
    if has_many_rows(rows, classes):
        return Recipe(solve=solve)
    strength = min(1.0, _FEW_ROWS * classes.count / max(rows, 1)) ** 0.5
    return Recipe(
        opinions=_OPINIONS * strength if opinions else 0.0,
        contrastive=_CONTRASTIVE * strength if contrastive else 0.0,
        solve=solve,
        token_dropout=_TOKEN_DROPOUT if token_dropout else 0.0,
    )
