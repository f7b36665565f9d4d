"""The training recipes that `compare` knows by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import TypeAlias

from datasets.fingerprint import Hasher

from sibyl_hf.training.recipe import BatchFunction, Recipe
from sibyl_hf.transforms import TRANSFORMS, Concept2Sentence, Sample, Transform
from sibyl_hf.transforms.storage import transform_class

Way: TypeAlias = Transform | Recipe | BatchFunction | bool | None
"""What `SibylTrainer` takes as `transform=`."""
Recipes: TypeAlias = str | Way | Sequence[str | Way] | Mapping[str, str | Way]

PLAIN = "plain"
PAPER = (
    *("INV", "C2S", "SIB", "TextMix", "SentMix", "WordMix", "αTextMix", "αSentMix", "αWordMix"),
    *("INVSIB", "TMix", "EDA", "AEDA"),
)


class Method(Enum):
    """How a recipe trains. Only the first takes the budget's steps."""

    FINE_TUNED = "fine-tuned"
    SOLVED = "solved"
    FROZEN = "frozen"
    SETFIT = "setfit"


@dataclass(frozen=True)
class Entry:
    """`SibylTrainer`'s `transform=` and `adaptive=`, and whether it sees unlabelled rows."""

    transform: Way = None
    adaptive: bool = False
    unlabelled: bool = False
    method: Method = Method.FINE_TUNED

    @property
    def identity(self) -> str:
        """What tells a saved run of this recipe from that of another with the same name."""
        if self.method is not Method.FINE_TUNED:
            return self.method.value
        if callable(self.transform) and not isinstance(self.transform, Transform):
            return str(Hasher.hash(self.transform))
        return f"{self.transform!r}/{self.adaptive}/{self.unlabelled}"


def named_entry(name: str) -> Entry:
    key = name.lower()
    for prefix in ("α", "adaptive-"):
        if key.startswith(prefix):
            return Entry(named_entry(key.removeprefix(prefix)).transform, adaptive=True)
    fixed = {
        PLAIN: Entry(False),
        "default": Entry(),
        "self-training": Entry(unlabelled=True),
        "solved": Entry(method=Method.SOLVED),
        "frozen": Entry(method=Method.FROZEN),
        "setfit": Entry(method=Method.SETFIT),
        "tmix": Entry(Recipe(tmix=True)),
        "c2s": Entry(Concept2Sentence()),
    }
    fixed |= {kind: Entry(Sample(kind)) for kind in ("inv", "sib", "invsib")}
    return fixed.get(key) or Entry(transform_class(name)())


def entries(recipes: Recipes, task: str | None) -> dict[str, Entry]:
    """The recipes by name, after plain training. "paper" stands for its Table 10, and "transforms" for its Table 11."""
    found = {PLAIN: Entry(False)}
    for name, item in _with_names(recipes, task):
        entry = named_entry(item) if isinstance(item, str) else Entry(item)
        if repr(found.setdefault(name, entry)) != repr(entry):
            raise ValueError(f"Two recipes are named {name!r}. Pass a dict that gives each its own name.")
    return found


def _with_names(recipes: Recipes, task: str | None) -> list[tuple[str, str | Way]]:
    if isinstance(recipes, Mapping):
        return list(recipes.items())
    groups: dict[str, Sequence[str]] = {
        "orig": (),
        "paper": PAPER,
        "transforms": [name for name, kind in TRANSFORMS.items() if kind.variance(task) and not kind.uses_model],
    }
    items: list[str | Way] = []
    for item in recipes if isinstance(recipes, Sequence) and not isinstance(recipes, str) else [recipes]:
        items += groups.get(item.lower(), [item]) if isinstance(item, str) else [item]
    return [(str(item), item) for item in items]
