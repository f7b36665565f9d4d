"""How an edit moves a sentiment label. A row without a label stays without one."""

from __future__ import annotations

from sibyl_hf.data.labels import Classes, Vector, blend, top_class
from sibyl_hf.text.opinions import evidence


def leaning(label: Vector | None, classes: Classes | None) -> int | None:
    """1 for a positive label, -1 for a negative one, 0 for a neutral one, and None where that is unknown."""
    if not (label and classes):
        return None
    top = top_class(label)
    if classes.mirror[top] == top:
        return 0
    if not classes.polarity:
        return None
    return 1 if classes.polarity[top] > 0 else -1


def mirrored(label: Vector | None, classes: Classes | None, share: float) -> Vector | None:
    """The label once a share of the evidence for its leading side has changed sides. The other side's stays."""
    if not (label and classes):
        return label
    # Where the names do not say which side is which, a class and its mirror image still get opposite signs.
    sides = classes.polarity or [index - mirror for index, mirror in enumerate(classes.mirror)]
    leading_side = sides[top_class(label)]
    flipped = [0.0] * classes.count
    for index, weight in enumerate(label):
        is_on_leading_side = sides[index] * leading_side > 0
        flipped[classes.mirror[index] if is_on_leading_side else index] += weight
    return blend(label, flipped, share)


def pulled(label: Vector | None, classes: Classes | None, sign: int, weight: float, text: str) -> Vector | None:
    """The label once `text` has gained an opinion of this sign and weight."""
    if not (label and classes and sign):
        return label
    return blend(label, classes.one_hot(classes.pole(sign)), _share_of(weight, text))


def weakened(label: Vector, weight: float, text: str) -> Vector:
    """The label once `text` has lost supporting opinions of this weight. It is less sure, and on the same side."""
    undecided = [1 / len(label)] * len(label)
    return blend(label, undecided, _share_of(weight, text))


def _share_of(weight: float, text: str) -> float:
    return weight / (weight + evidence(text))
