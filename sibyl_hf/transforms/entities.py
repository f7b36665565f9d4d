"""Swaps of numbers, names and places."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

import regex

from sibyl_hf.data.draws import Draws
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.words import HIDDEN, Edit, Words, word_set
from sibyl_hf.transforms.editing import Rated

_NUMBER = regex.compile(rf"(?<![\w{HIDDEN}#])(?<!\d[.,:/-])\d{{1,9}}(?:,\d{{3}})*(?:\.\d+)?(?![\w{HIDDEN}]|[.,:-]\d)")
_RATING_AFTER = re.compile(r"\s*(?:/|out of\b|of \d|-?\s?(?:stars?|points?|thumbs)\b|[*★⭐%+])", re.IGNORECASE)
_RATING_BEFORE = re.compile(
    r"(?:/|\b(?:out of|of|number|no\.)|\b(?:rat(?:e[ds]?|ing)|score[ds]?|g[ai]ve[sn]?|giving|vote[ds]?|grade|stars?"
    r"|deserves?|an?|solid)\b[^.!?\d]{0,20})\s*$",
    re.IGNORECASE,
)
_TITLES = word_set("mr mrs ms miss dr prof sir president senator")
_PLACE_LEADS = word_set("san santa st saint los new fort lake port the north south east west prince")
_PLACE_OF = {"french": "france", "spanish": "spain", "polish": "poland", "danish": "denmark", "dutch": "netherlands"}
_PLACE_OF |= {"irish": "ireland", "swiss": "switzerland", "welsh": "wales", "finnish": "finland"}
"""Adjectives that do not start as their country does."""


class ChangeNumber(Rated):
    """Replaces numbers with near ones. Ratings, 0, 1, and the 2 and 4 of chat spelling are kept."""

    alters_facts = True

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, self._changes(text, draws, task))

    def _changes(self, text: str, draws: Draws, task: str | None) -> Iterator[list[Edit]]:
        for match in draws.shuffled(list(_NUMBER.finditer(text))):
            start, end = match.span()
            rating = _RATING_AFTER.match(text, end) or _RATING_BEFORE.search(text[max(start - 40, 0) : start])
            whole, dot, fraction = match[0].partition(".")
            value = int(whole.replace(",", ""))
            if value < 2 or whole[0] == "0" or match[0] in ("2", "4") or (task != "topic" and rating and value <= 100):
                continue
            reach = 5 if 1800 < value < 2100 else max(value // 5, 1)
            # Small numbers only go down, so that a day, an hour or a percentage stays valid.
            new = value + (1 + draws.below(reach)) * (1 if value == 2 or (value > 100 and draws.below(2)) else -1)
            yield [
                (
                    start,
                    end,
                    (f"{new:,}" if "," in whole else str(new)) + dot + fraction,
                )
            ]


class _EntitySwap(Rated, register=False):
    """Replaces an entity in the same way wherever the text mentions it."""

    def mentions(self, words: Words) -> Iterator[tuple[int, int, str]]:
        """The position, length in words and kind of each entity."""
        raise NotImplementedError

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        # With the possessive hidden, "Anna's" is a mention of Anna.
        words = Words(regex.sub(r"(?<=\w)['’]s\b", "  ", text))
        found = {words.phrase(at, at + length): kind for at, length, kind in self.mentions(words)}
        return self.choose(text, self._swaps(words, found, draws)) if found else []

    def _swaps(self, words: Words, found: dict[str, str], draws: Draws) -> Iterator[list[Edit]]:
        places: dict[str, list[int]] = {}
        for at, word in enumerate(words.lower):
            places.setdefault(word, []).append(at)
        used = set(places)
        for name in draws.shuffled(list(found)):
            new, parts = draws.choice(lexicon.table("entities")[found[name]]), name.split()
            for _ in range(8):
                if used.isdisjoint(new.lower().split()):
                    break
                new = draws.choice(lexicon.table("entities")[found[name]])
            used.update(new.lower().split())
            spots = [at for at in places[parts[0]] if words.lower[at : at + len(parts)] == parts]
            yield [
                edit
                for at in spots
                for edit in words.replace(at, new.lower() if words.written[at].islower() else new, len(parts))
            ]


class ChangeLocation(_EntitySwap):
    """Replaces a city, a state or a country with another."""

    alters_facts = True

    def mentions(self, words: Words) -> Iterator[tuple[int, int, str]]:
        found = list(_places(words))
        if not found:
            return
        # A place must stay if its adjective, a longer name or an address would still point to it.
        inside = {index for at, length, _ in found for index in range(at, at + length)}
        others = (word for at, word in enumerate(words.lower) if at not in inside and words.written[at][0].isupper())
        stems = {_PLACE_OF.get(word, word)[:4] for word in others}
        tied = {words[at] for at, length, _ in found if _continues_name(words, at, length)}
        for at, length, kind in found:
            if words[at] not in tied and words[at + length - 1][:4] not in stems:
                yield at, length, kind


def _places(words: Words) -> Iterator[tuple[int, int, str]]:
    known, uncased, done = lexicon.entities("countries", "states", "cities"), words.text.islower(), 0
    for at in [at for at, word in enumerate(words.lower) if word in _place_openers()]:
        for length in (3, 2, 1):
            kind = known.get(words.phrase(at, at + length)) if done <= at <= len(words) - length else None
            cased = words.written[at][0].isupper() or (uncased and words[at - 1] in ("in", "to", "from"))
            if kind and cased:
                done = at + length
                yield at, length, kind


@cache
def _place_openers() -> frozenset[str]:
    return frozenset(name.split()[0] for name in lexicon.entities("countries", "states", "cities"))


def _continues_name(words: Words, at: int, length: int) -> bool:
    """Whether a place is part of a longer name or an address: "the New York Times", or "Kabul, Afghanistan"."""
    town = at > 1 and words[at - 1] == "," and words.written[at - 2][0].isupper() and not g.tag(words[at - 2])
    if town and words[at + length] not in (",", "and", "or"):
        return True
    after = at + length < len(words) and words.written[at + length].istitle() and words[at + length] != "i"
    return after or (
        at > 0
        and words.written[at - 1].istitle()
        and (words[at - 1] in _PLACE_LEADS or not words.opens_sentence(at - 1))
    )


class ChangeName(_EntitySwap):
    """Replaces a person's name with another of the same gender."""

    def mentions(self, words: Words) -> Iterator[tuple[int, int, str]]:
        first_names, surnames = lexicon.entities("female", "male"), lexicon.entities("surnames")
        uncased = words.text.islower()
        for at, word in enumerate(words.lower):
            if (word not in first_names and word not in surnames) or not (uncased or words.written[at][0].isupper()):
                continue
            before = words[at - 1 - (words[at - 1] == ".")]
            if word in surnames and (words[at - 1] in first_names or before in _TITLES):
                yield at, 1, "surnames"
            elif word in first_names and before not in _PLACE_LEADS and not (uncased and g.tag(word)):
                yield at, 1, first_names[word]
