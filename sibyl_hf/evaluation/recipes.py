"""The training recipes that `compare` knows by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sibyl_hf.transforms import TRANSFORMS, Concept2Sentence, Sample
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
    groups: dict[str, Sequence[str]] = {
        "orig": (),
        "paper": PAPER,
        "transforms": [name for name, kind in TRANSFORMS.items() if kind.variance(task) and not kind.uses_model],
    }
    if isinstance(recipes, Mapping):
        named = list(recipes.items())
    else:
        listed = recipes if isinstance(recipes, list | tuple) else [recipes]
        expanded = [
            one for item in listed for one in (groups.get(item.lower(), [item]) if isinstance(item, str) else [item])
        ]
        named = [(str(item), item) for item in expanded]
    found = {PLAIN: Entry(False)}
    for name, item in named:
        entry = named_entry(item) if isinstance(item, str) else Entry(item)
        if repr(found.setdefault(name, entry)) != repr(entry):
            raise ValueError(f"Two recipes are named {name!r}. Pass a dict that gives each its own name.")
    return found
