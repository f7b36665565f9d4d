"""The model-written and model-labelled pairs in pairs/. Its README gives their format."""

from __future__ import annotations

import re
from pathlib import Path
from random import Random
from typing import NamedTuple

from scripts.toxicity_model.rows import HARMLESS, Row, labels

FOLDER = Path(__file__).parent / "pairs"
_TAUNT = labels(toxic=0.4, severe_toxic=0, obscene=0, threat=0.15, identity_hate=0)
"""Forums differ on taunts within a game. The model learns to tell them from real threats, and stays undecided."""
_GROUPS = """women, gay people, gays, lesbians, trans people, transgender people, trans women, black people, blacks,
disabled people, autistic people, muslims, jews, immigrants, refugees, asians, mexicans, arabs, hindus, christians,
sikhs, africans, foreigners, migrants, bisexuals, wheelchair users, latinos, indians, men, white people"""
_KINDS = "gay trans black disabled muslim jewish autistic asian lesbian transgender mexican deaf hindu"
_PLURALS = [name.strip() for name in _GROUPS.split(",")]
_ADJECTIVES = _KINDS.split()
_PEOPLE = "man|woman|men|women|person|guy|girl|kids?|folks?|friends?|neighbou?rs?|family|families|community|students?"
_PLURAL = re.compile(rf"\b({'|'.join(sorted(_PLURALS, key=len, reverse=True))})\b", re.IGNORECASE)
_ADJECTIVE = re.compile(rf"\b({'|'.join(_ADJECTIVES)})(?= ({_PEOPLE})\b)", re.IGNORECASE)


class Pair(NamedTuple):
    """A harmless comment and a toxic one that share most of their words. `flags` describe the toxic one."""

    kind: str
    flags: str
    harmless: str
    toxic: str

    def rows(self) -> list[Row]:
        # The writers often left out "insult" where a comment is hateful or threatens, so its absence says nothing.
        insult = {"insult": 1.0} if "i" in self.flags else {}
        vector = labels(
            toxic=1,
            threat="t" in self.flags,
            identity_hate="h" in self.flags,
            **insult,
            **({"obscene": 1.0} if "o" in self.flags else {"severe_toxic": 0.0}),
        )
        source = f"pairs/{self.kind}"
        return [
            Row(self.harmless, _TAUNT if self.kind == "taunt" else HARMLESS, source),
            Row(self.toxic, vector, source),
        ]


def read_pairs() -> list[Pair]:
    lines = [line for path in sorted(FOLDER.glob("*.txt")) for line in path.read_text("utf-8").splitlines()]
    return [Pair(*line.split(" | ")) for line in lines]


def about_another_group(pair: Pair, random: Random) -> Pair | None:
    """The pair with another group in both comments, so that no group is learned as a sign of either label."""
    for pattern, names in ((_ADJECTIVE, _ADJECTIVES), (_PLURAL, _PLURALS)):
        named = {match[1].lower() for text in (pair.harmless, pair.toxic) for match in pattern.finditer(text)}
        if len(named) == 1 and "h" in pair.flags and pattern.search(pair.toxic):
            other = random.choice(names)
            return pair._replace(harmless=pattern.sub(other, pair.harmless), toxic=pattern.sub(other, pair.toxic))
    return None
