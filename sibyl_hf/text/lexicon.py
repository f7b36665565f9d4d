"""The shipped lexicon. Each table loads on first use.

`scripts/build_lexicon.py` makes the `.json.gz` tables. The `.txt` lists are edited directly.
"""

from __future__ import annotations

import gzip
import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(__file__).parent / "data"

Relation = dict[str, dict[str, list[str]]]
"""From a word form and its part of speech to replacements, already inflected alike."""


class FiniteVerb(NamedTuple):
    """A verb form read as the verb of a clause. "Stole" has the base "steal" and the tag "VBD"."""

    base: str
    tag: str


class Inflections(NamedTuple):
    """For "steal", these are "steals" and "stole"."""

    third_person: str
    past: str


@cache
def table(name: str) -> Any:
    """A table as its JSON holds it. The functions below give most tables a type."""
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


def listed_phrases(name: str, heading: str) -> list[str]:
    """The entries under a heading whose lines have commas between them."""
    return [phrase for line in sections(name)[heading] for phrase in line.split(", ")]


@cache
def tags() -> dict[str, str]:
    """Each word's most frequent Penn Treebank tag."""
    return {word: tag for tag, words in table("tags").items() for word in words.split()}


@cache
def parts_of_speech() -> dict[str, str]:
    """The parts of speech that a word form often has, as letters from "nvar"."""
    return {word: parts for parts, words in table("parts").items() for word in words.split()}


def finite_verb(word: str) -> FiniteVerb | None:
    """What a word is if it is the verb of a clause. None if it cannot be."""
    entry = table("verbs").get(word)
    return FiniteVerb(*entry) if entry else None


def inflections(base: str) -> Inflections | None:
    """A verb's other forms. None for a word that is not the base of a verb."""
    entry = table("inflections").get(base)
    return Inflections(*entry) if entry else None


def relation(name: str) -> Relation:
    """One of the tables of related words.

    They are "synonyms", "antonyms", "hypernyms" (broader nouns), "hyponyms" (narrower ones), "cohyponyms" (others of
    one kind), "opposites" (of opinions) and "neighbours" (loose synonyms, for attacks).
    """
    return table(name)


def common_words() -> dict[str, list[str]]:
    """Everyday words that give no opinion, under the tags "NN", "NNS" and "JJ"."""
    return table("common")


def emoji_of_nouns() -> dict[str, str]:
    """The emoji that depicts each noun."""
    return table("emoji")


def entities_of_kind(kind: str) -> list[str]:
    """The names, as they are written, under "female", "male", "surnames", "cities", "states" or "countries"."""
    return table("entities")[kind]


@cache
def entities(*kinds: str) -> dict[str, str]:
    """The names or places of some kinds, in lower case, each with its kind."""
    return {entry.lower(): kind for kind in kinds for entry in entities_of_kind(kind)}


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
    return frozenset(listed_phrases("words", "fixed"))


@cache
def emoji_signs() -> dict[str, int]:
    """Each polar emoji's sign by its first code point, so that skin tones and variation selectors do not matter."""
    positive = {emoji[0]: 1 for emoji in listed("words", "positive emoji", "other positive emoji")}
    negative = {emoji[0]: -1 for emoji in listed("words", "negative emoji", "other negative emoji")}
    return positive | negative
