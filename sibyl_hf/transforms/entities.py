"""Transforms that change numbers, names and places."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

import regex

from sibyl_hf.data.draws import Draws
from sibyl_hf.text import lexicon
from sibyl_hf.text.entities import Mention, find_people, find_places
from sibyl_hf.text.words import HIDDEN, Edit, Words
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.families import Family

_NUMBER = regex.compile(
    rf"(?<![\w{HIDDEN}#])(?<!\d[.,:/-])"  # No part of a word, a date, a time or a version comes before it,
    r"(?P<whole>\d{1,9}(?:,\d{3})*)(?P<fraction>(?:\.\d+)?)"
    rf"(?![\w{HIDDEN}]|[.,:-]\d)"  # and none after it.
)
_CHAT_SPELLINGS = ("2", "4")
"""As in "2 good 4 you"."""
_RATING_AFTER = re.compile(r"\s*(?:/|out of\b|of \d|-?\s?(?:stars?|points?|thumbs)\b|[*★⭐%+])", re.IGNORECASE)
_RATING_WORDS = r"rat(?:e[ds]?|ing)|score[ds]?|g[ai]ve[sn]?|giving|vote[ds]?|grade|stars?|deserves?|an?|solid"
_RATING_BEFORE = re.compile(
    r"(?:/|\b(?:out of|of|number|no\.)"  # Directly before it: "out of 10", "number 1"
    rf"|\b(?:{_RATING_WORDS})\b[^.!?\d]{{0,20}})\s*$",  # A few words before it: "I gave this film 7"
    re.IGNORECASE,
)
_RATING_LOOK_BACK = 40
"""Characters enough for `_RATING_BEFORE`."""
_HIGHEST_RATING = 100
_HIGHEST_BOUNDED = 100
"""Up to here a number may be a day, an hour or a percentage. It only goes down, so that it stays a valid one."""
_YEARS = range(1801, 2100)
_MOST_YEARS_MOVED = 5
_PARTS_OF_A_NUMBER = 5
"""Any other number moves by up to a fifth, so that it stays plausible."""

_POSSESSIVE = regex.compile(r"(?<=\w)['’]s\b")
_MOST_REDRAWS = 8
"""How often a name is drawn again if the text has it already. A text that lists every state would never get one."""


class ChangeNumber(Rated):
    """Replaces numbers with ones that are close to them.

    It leaves 0, 1, 2 and 4 alone, which often stand for words. Unless the task is "topic", it leaves ratings too.

    Examples:
        >>> ChangeNumber()("We drove 25 miles.")
        'We drove 23 miles.'
    """

    family = Family.ENTITIES
    example = "We drove 250 miles in 1998."
    alters_facts = True

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, self._changes(text, draws, task))

    def _changes(self, text: str, draws: Draws, task: str | None) -> Iterator[list[Edit]]:
        for number in draws.shuffled(list(_NUMBER.finditer(text))):
            whole = number["whole"]
            value = int(whole.replace(",", ""))
            is_code = whole.startswith("0")  # "007"
            if value <= 1 or is_code or number[0] in _CHAT_SPELLINGS:
                continue
            if task != "topic" and value <= _HIGHEST_RATING and _is_rating(text, *number.span()):
                continue
            new = _nearby(value, draws)
            written = f"{new:,}" if "," in whole else str(new)
            yield [(number.start(), number.end(), written + number["fraction"])]


def _is_rating(text: str, start: int, end: int) -> bool:
    before = text[max(start - _RATING_LOOK_BACK, 0) : start]
    return bool(_RATING_AFTER.match(text, end) or _RATING_BEFORE.search(before))


def _nearby(value: int, draws: Draws) -> int:
    reach = _MOST_YEARS_MOVED if value in _YEARS else max(value // _PARTS_OF_A_NUMBER, 1)
    distance = 1 + draws.below(reach)
    would_be_singular = value == 2
    goes_up = would_be_singular or (value > _HIGHEST_BOUNDED and draws.below(2) == 1)
    return value + distance if goes_up else value - distance


class _EntitySwap(Rated, register=False):
    """Replaces a name in the same way wherever the text mentions it."""

    def mentions(self, words: Words) -> Iterator[Mention]:
        """The names that may be replaced."""
        raise NotImplementedError

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words = Words(_POSSESSIVE.sub("  ", text))  # So "Anna's" is a mention of Anna, and the offsets still hold.
        kinds = {tuple(words.at(mention.words)): mention.kind for mention in self.mentions(words)}
        return self.choose(text, self._swaps(words, kinds, draws)) if kinds else []

    def _swaps(self, words: Words, kinds: dict[tuple[str, ...], str], draws: Draws) -> Iterator[list[Edit]]:
        positions = defaultdict(list)
        for index, word in enumerate(words.lower):
            positions[word].append(index)
        used = set(words.lower)
        for name in draws.shuffled(list(kinds)):
            new = _unused_name(kinds[name], used, draws)
            used.update(new.lower().split())
            edits = []
            for index in positions[name[0]]:
                if tuple(words.between(index, index + len(name))) == name:
                    edits += words.replace(index, new.lower() if words.written[index].islower() else new, len(name))
            yield edits


def _unused_name(kind: str, used: set[str], draws: Draws) -> str:
    names = lexicon.entities_of_kind(kind)
    name = draws.choice(names)
    for _ in range(_MOST_REDRAWS):
        if used.isdisjoint(name.lower().split()):
            break
        name = draws.choice(names)
    return name


class ChangeLocation(_EntitySwap):
    """Replaces a city, a state or a country with another.

    Examples:
        >>> ChangeLocation()("We flew to Oslo, and Oslo was cold.")
        'We flew to Delhi, and Delhi was cold.'
    """

    family = Family.ENTITIES
    example = "We took the train to Ghent."
    alters_facts = True

    def mentions(self, words: Words) -> Iterator[Mention]:
        return find_places(words)


class ChangeName(_EntitySwap):
    """Replaces a person's name with another of the same gender.

    Examples:
        >>> ChangeName()("Anna left when Anna's bus came.")
        "Meredith left when Meredith's bus came."
    """

    family = Family.ENTITIES
    example = "Anna left when Anna's bus came."

    def mentions(self, words: Words) -> Iterator[Mention]:
        return find_people(words)
