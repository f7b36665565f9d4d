"""The shipped lexicon. Each table loads on first use.

`scripts/build_lexicon.py` makes the `.json.gz` tables. The `.txt` lists are edited directly.
"""

from __future__ import annotations

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any

DATA = Path(__file__).parent / "data"

Relation = dict[str, dict[str, list[str]]]
"""From a word form and its part of speech to replacements, already inflected alike."""


@cache
def table(name: str) -> Any:
    return json.loads(gzip.decompress((DATA / f"{name}.json.gz").read_bytes()))


@cache
def sections(name: str) -> dict[str, list[str]]:
    """The lines of a list file under each `[heading]`."""
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for line in (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            lines = found.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            lines.append(line)
    return found


@cache
def listed(name: str, *headings: str) -> frozenset[str]:
    """The words under some headings of a list file."""
    return frozenset(word for heading in headings for line in sections(name)[heading] for word in line.split())


@cache
def tags() -> dict[str, str]:
    return {word: tag for tag, words in table("tags").items() for word in words.split()}


@cache
def parts_of_speech() -> dict[str, str]:
    """The parts of speech that a word form often has, as letters from "nvar"."""
    return {word: parts for parts, words in table("parts").items() for word in words.split()}


def relation(name: str) -> Relation:
    """ "synonyms", "antonyms", "hypernyms", "hyponyms" or "cohyponyms"."""
    return table(name)


@cache
def entities(*kinds: str) -> dict[str, str]:
    """The names or places of some kinds, in lower case, each with its kind."""
    return {entry.lower(): kind for kind in kinds for entry in table("entities")[kind]}


@cache
def compounds() -> frozenset[str]:
    """Pairs of words that mean something together, such as "hard drive"."""
    return frozenset(table("compounds"))


@cache
def polarity() -> dict[str, int]:
    """1 for each word of praise, and -1 for each word of blame."""
    return {word: int(sign) for sign, words in table("polarity").items() for word in words.split()}


@cache
def fixed_phrases() -> frozenset[str]:
    """Pairs of words in which neither can be swapped."""
    return frozenset(", ".join(sections("words")["fixed"]).split(", "))


@cache
def emoji_signs() -> dict[str, int]:
    """Each polar emoji's sign by its first code point, so that skin tones and variation selectors do not matter."""
    kinds = (("positive", 1), ("negative", -1))
    return {one[0]: sign for kind, sign in kinds for one in listed("words", f"{kind} emoji", f"other {kind} emoji")}
