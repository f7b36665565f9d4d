"""Short opinions written from the lexicon, which teach a model polar words that its few rows lack."""

from __future__ import annotations

from functools import cache

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Classes, Vector
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.words import article

_SUBJECTS = ("it", "this", "this one", "the whole thing", "everything", "the result", "the experience", "the quality")
_THINGS = ("piece of work", "effort", "thing", "experience", "choice")
_DEGREES = ("", "", "very ", "really ", "so ", "just ")
_DENIALS = ("not", "not very", "never", "hardly", "not at all")


@cache
def _vocabulary(sign: int) -> dict[str, list[str]]:
    """Polar words by role. Those with a listed opposite are surely opinions, and the rest add range."""
    opposites = lexicon.table("opposites")
    offensive = lexicon.listed("abuse", "expletives", "slurs")
    words = [word for word, own in lexicon.polarity().items() if own == sign and word not in offensive]
    return {
        "sure": [word for word in words if "a" in opposites.get(word, ())],
        "adjective": [word for word in words if g.tag(word) == "JJ"],
        "noun": [word for word in words if g.tag(word) in ("NN", "NNS")],
        "verb": ["loved", "liked", "enjoyed", "adored"] if sign > 0 else ["hated", "disliked", "regretted", "loathed"],
    }


def write_opinion(sign: int, draws: Draws) -> str:
    """A sentence or two of praise for a sign of 1, or of blame for -1."""
    return " ".join(_sentence(sign, draws) for _ in range(1 + (draws.below(4) == 0)))


def _sentence(sign: int, draws: Draws) -> str:
    words = _vocabulary(sign)
    first, second = draws.shuffled([draws.choice(words["sure"]), draws.choice(words["adjective"])])
    subject = draws.choice(_SUBJECTS)
    verb = draws.choice(("is", "was", "seems", "feels"))
    praise = draws.choice(_vocabulary(1)["sure"])
    other = draws.choice(_vocabulary(-sign)["sure"])
    forms = (
        f"{subject} {verb} {draws.choice(_DEGREES)}{first}.",
        f"{subject} {verb} {first} and {second}.",
        f"{article(first)} {first}, {second} {draws.choice(_THINGS)}.",
        f"{first} and full of {draws.choice(words['noun'])}.",
        f"I {draws.choice(words['verb'])} it, it was {first}." if draws.below(2) else f"{other} at times, but {first}.",
        f"{subject} is {draws.choice(_DENIALS)} {praise}." if sign < 0 else f"{subject} is {praise}.",
    )
    return draws.choice(forms)


def opinion_label(sign: int, classes: Classes) -> Vector:
    """Spread over the classes on that side of the scale, since a word does not say how strong it is."""
    side = [float(place * sign > 0) for place in classes.polarity or ()]
    return [share / sum(side) for share in side]
