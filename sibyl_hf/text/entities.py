"""Find the people and places that a text names, where another name could stand without breaking the text."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.words import Words, word_set

_PLACE_KINDS = ("countries", "states", "cities")
_LONGEST_PLACE = 3
"""The words in "New York City"."""
_TITLES = word_set("mr mrs ms miss dr prof sir president senator")
_PLACE_LEADS = word_set("san santa st saint los new fort lake port the north south east west prince")
"""After these, a name is part of a longer one: "Santa Maria", "West Texas"."""

_STEM = 4
"""This many letters tie most countries to their adjectives: "Ital" for Italy and Italian."""
_COUNTRY_OF_ADJECTIVE = {
    "danish": "denmark",
    "dutch": "netherlands",
    "finnish": "finland",
    "french": "france",
    "irish": "ireland",
    "polish": "poland",
    "spanish": "spain",
    "swiss": "switzerland",
    "welsh": "wales",
}
"""The adjectives that do not start as their country does."""


class Mention(NamedTuple):
    """Where a name stands, and its kind, as `lexicon.entities_of_kind` takes it."""

    words: range
    kind: str


def find_people(words: Words) -> Iterator[Mention]:
    """First names, and surnames that follow a first name or a title.

    Examples:
        >>> [mention.kind for mention in find_people(Words("Anna met Dr. Miller in Santa Maria"))]
        ['female', 'surnames']
    """
    first_names = lexicon.entities("female", "male")
    surnames = lexicon.entities("surnames")
    is_uncased = words.text.islower()
    for index, word in enumerate(words.lower):
        if word not in first_names and word not in surnames:
            continue
        if not (is_uncased or words.written[index][0].isupper()):
            continue
        here = range(index, index + 1)
        lead = words[index - 2] if words[index - 1] == "." else words[index - 1]  # "Dr." and "St." have a full stop.
        may_be_plain_word = is_uncased and bool(grammar.tag(word))
        if word in surnames and (words[index - 1] in first_names or lead in _TITLES):
            yield Mention(here, "surnames")
        elif word in first_names and lead not in _PLACE_LEADS and not may_be_plain_word:
            yield Mention(here, first_names[word])


def find_places(words: Words) -> Iterator[Mention]:
    """Cities, states and countries, but for those that an adjective, a longer name or an address points to.

    Examples:
        >>> words = Words("A Japanese firm left Japan for Oslo")
        >>> [words.at(mention.words) for mention in find_places(words)]
        [['oslo']]
    """
    places = list(_listed_places(words))
    if not places:
        return
    inside = {index for place in places for index in place.words}
    capitalised = [
        words[index] for index, word in enumerate(words.written) if word[0].isupper() and index not in inside
    ]
    stems_elsewhere = {_COUNTRY_OF_ADJECTIVE.get(word, word)[:_STEM] for word in capitalised}
    in_longer_names = {words[place.words[0]] for place in places if _is_in_longer_name(words, place.words)}
    for place in places:
        if words[place.words[0]] not in in_longer_names and words[place.words[-1]][:_STEM] not in stems_elsewhere:
            yield place


def _listed_places(words: Words) -> Iterator[Mention]:
    known = lexicon.entities(*_PLACE_KINDS)
    is_uncased = words.text.islower()
    read_up_to = 0
    for start in words.positions_of(_first_words_of_places()):
        looks_like_place = words.written[start][0].isupper() or (
            is_uncased and words[start - 1] in ("in", "to", "from")
        )
        if start < read_up_to or not looks_like_place:
            continue
        for stop in range(min(start + _LONGEST_PLACE, len(words)), start, -1):
            kind = known.get(words.phrase(start, stop))
            if kind:
                yield Mention(range(start, stop), kind)
                read_up_to = stop
                break


@cache
def _first_words_of_places() -> frozenset[str]:
    return frozenset(name.split()[0] for name in lexicon.entities(*_PLACE_KINDS))


def _is_in_longer_name(words: Words, place: range) -> bool:
    """As in "New York Times", "Radio France" and the address "Herat, Afghanistan"."""
    if words.is_capitalised(place.stop) or _follows_a_town(words, place):
        return True
    before = place.start - 1
    if before < 0 or not words.written[before].istitle():
        return False
    return words[before] in _PLACE_LEADS or not words.opens_sentence(before)


def _follows_a_town(words: Words, place: range) -> bool:
    town = place.start - 2
    if town < 0 or words[town + 1] != ",":
        return False
    is_unknown_name = words.written[town][0].isupper() and not grammar.tag(words[town])
    is_in_list = words[place.stop] in (",", "and", "or")
    return is_unknown_name and not is_in_list
