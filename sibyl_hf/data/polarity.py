"""Read a sentiment scale from class names."""

from __future__ import annotations

import re
from collections.abc import Sequence

_SIDES = {
    **dict.fromkeys(("neg", "negative", "bad", "unfavorable", "unfavourable", "rotten"), -1.0),
    **dict.fromkeys(("neu", "neutral", "mixed"), 0.0),
    **dict.fromkeys(("pos", "positive", "good", "favorable", "favourable", "fresh"), 1.0),
}
_DEGREES = {"": 1.0, "very": 2.0, "strongly": 2.0, "somewhat": 0.5, "slightly": 0.5, "weakly": 0.5}
_STARS = re.compile(r"(\d+) ?stars?")


def _spaced(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.lower()).strip()


def star_counts(names: Sequence[str]) -> list[int] | None:
    """The stars of each class, if the names are `1 star`, `2 stars` and so on."""
    matches = [_STARS.fullmatch(_spaced(name)) for name in names]
    counts = [int(match[1]) for match in matches if match]
    return counts if len(counts) == len(names) > 1 else None


def sentiment_scale(names: Sequence[str]) -> tuple[float, ...] | None:
    """Each class's place on the scale, with negative ones below 0. None unless the names tell."""
    stars = star_counts(names)
    if stars:
        middle = (min(stars) + max(stars)) / 2
        return tuple(count - middle for count in stars)
    scale = []
    for name in names:
        degree, _, side = _spaced(name).rpartition(" ")
        if degree not in _DEGREES or side not in _SIDES:
            return None
        scale.append(_DEGREES[degree] * _SIDES[side])
    has_both_sides = bool(scale) and min(scale) < 0 < max(scale)
    return tuple(scale) if has_both_sides else None
