"""The training recipes that `compare` knows by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sibyl_hf.transforms import TRANSFORMS, Concept2Sentence, Sample, Transform
from sibyl_hf.transforms.storage import transform_class

PLAIN = "plain"
PAPER = (
    *("INV", "C2S", "SIB", "TextMix", "SentMix", "WordMix", "αTextMix", "αSentMix", "αWordMix"),
    *("INVSIB", "TMix", "EDA", "AEDA"),
)


@dataclass(frozen=True)
class Entry:
    """`SibylTrainer`'s `transform=` and `adaptive=`, and whether it sees unlabelled rows."""

    transform: Any = None
    adaptive: bool = False
    unlabelled: bool = False


def named_entry(name: str) -> Entry:
    from sibyl_hf.training.recipe import Recipe

    key = name.lower()
    for prefix in ("α", "adaptive-"):
        if key.startswith(prefix):
            return Entry(named_entry(key.removeprefix(prefix)).transform, adaptive=True)
    fixed = {PLAIN: Entry(False), "default": Entry(), "self-training": Entry(unlabelled=True)}
    fixed |= {"tmix": Entry(Recipe(tmix=True)), "c2s": Entry(Concept2Sentence())}
    fixed |= {kind: Entry(Sample(kind)) for kind in ("inv", "sib", "invsib")}
    return fixed.get(key) or Entry(transform_class(name)())


def entries(recipes: Any, task: str | None) -> dict[str, Entry]:
    """The recipes by name, after plain training. "paper" stands for its Table 10, and "transforms" for its Table 11."""
    found = {PLAIN: Entry(False)}
    if isinstance(recipes, Mapping):
        return found | {name: item if isinstance(item, Entry) else Entry(item) for name, item in recipes.items()}
    groups: dict[str, Sequence[str]] = {
        "orig": (),
        "paper": PAPER,
        "transforms": [name for name, kind in TRANSFORMS.items() if kind.variance(task) and not kind.uses_model],
    }
    for recipe in [recipes] if isinstance(recipes, str | Transform) else recipes:
        if isinstance(recipe, str):
            found |= {name: named_entry(name) for name in groups.get(recipe.lower(), [recipe])}
        else:
            found[str(recipe)] = Entry(recipe)
    return found
