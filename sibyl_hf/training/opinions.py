"""Short written opinions, which teach a model the ways of praise and blame that its few rows lack."""

from __future__ import annotations

from functools import lru_cache

from sibyl_hf.data.draws import Draws, fold
from sibyl_hf.data.labels import Classes, Vector
from sibyl_hf.text import lexicon


def written_opinion(number: int, seed: int, classes: Classes) -> tuple[str, Vector]:
    """An opinion and its label. Counting up goes through them all, with praise and blame of one subject in turn."""
    pairs = _shuffled_pairs(seed)
    place, is_blame = divmod(number, 2)
    text = pairs[place % len(pairs)][is_blame]
    return text, _label(-1 if is_blame else 1, classes)


@lru_cache(maxsize=1)
def _shuffled_pairs(seed: int) -> list[list[str]]:
    pairs = [line.split(" | ") for lines in lexicon.sections("reviews").values() for line in lines]
    return Draws(fold(0, seed)).shuffled(pairs)


def _label(sign: int, classes: Classes) -> Vector:
    """Spread over the classes on that side of the scale, since an opinion is not labelled for its strength."""
    side = [float(place * sign > 0) for place in classes.polarity or ()]
    return [share / sum(side) for share in side]
