"""Decide which of a word's synonyms, antonyms or related nouns can stand in its place."""

from __future__ import annotations

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.words import Words, word_set

_CLAUSE_OPENERS = word_set("that i he she we they i'm it's they're there")
_COMPLEMENT_OPENERS = word_set("to with for on in about at of from that as")
"""A word may govern one of these where its replacement does not: "keen on", but "eager for"."""
_TAKES_ANY_COMPLEMENT = word_set(
    "movie film photo photograph picture story tale portrait portrayal depiction kind sort type part portion element "
    "aspect price cost idea notion result outcome method aim goal amount quantity variety version beginning middle"
)
"""Nouns whose relatives take the same prepositions: "the price of", and "the cost of"."""
_VERB_PARTICLES = word_set("up out off down back away over to into")

_ECHO_REACH = 4
"""A replacement that already stands within this many words would read as a stutter: "a large, large house"."""
_PARTICLE_REACH = 4
"""How far after its verb a particle may stand, as in "pick the red box up"."""


def replacements(words: Words, index: int, relation: str) -> list[str]:
    """The words of one of `lexicon.relation`'s tables that fit at a position. Empty when in doubt.

    Examples:
        >>> replacements(Words("We saw the movies"), 3, "synonyms")
        ['films']
    """
    entries = lexicon.relation(relation).get(words[index])
    if not entries or words.is_name(index) or _is_part_of_something(words, index):
        return []
    entry = _entry_that_applies(words, index, relation)
    if entry is None:
        return []
    nearby = words.between(index - _ECHO_REACH, index + _ECHO_REACH + 1)
    return [option for option in entries.get(entry, []) if option not in nearby]


def _is_part_of_something(words: Words, index: int) -> bool:
    """As in "hard drive", "of course", "hit - man" and the lower-case name "john little"."""
    before = words[index - 1]
    if before in ("-", "/") or words[index + 1] in ("-", "/") or before in lexicon.entities("female", "male"):
        return True
    pairs = (words.phrase(index - 1, index + 1), words.phrase(index, index + 2))
    return any(pair in lexicon.compounds() or pair in lexicon.fixed_phrases() for pair in pairs)


def _entry_that_applies(words: Words, index: int, relation: str) -> str | None:
    part = grammar.part_of_speech(words, index)
    if part == "v":
        return _verb_entry(words, index)
    if part == "r":  # After "not", adverbs differ: "not very" is less than "not extremely".
        follows_not = words[index - 1] == "not" or words[index - 1].endswith("n't")
        return part if not follows_not or words[index] == "really" else None
    if part == "a":
        after = words[index + 1]
        return None if after in _COMPLEMENT_OPENERS or grammar.tag(after).startswith("RB") else part  # "Big enough"
    if part == "n":
        return part if _noun_stands_free(words, index, relation) else None
    return None


def _noun_stands_free(words: Words, index: int, relation: str) -> bool:
    noun = words[index]
    before = words[index - 1]
    after = words[index + 1]
    # A broader or narrower noun is a concrete one, and those govern "of" alone: "a cup of".
    governs = after in _COMPLEMENT_OPENERS if relation == "synonyms" else after == "of"
    if governs and (after == "to" or noun.removesuffix("s") not in _TAKES_ANY_COMPLEMENT):
        return False
    verb_may_be_noun = grammar.tag(after) == "VB" and grammar.may_be(after, "n")
    if _may_join_compound(before) or _may_join_compound(after) or verb_may_be_noun:  # "Car park"
        return False
    is_set_phrase = grammar.tag(before) in ("IN", "TO") and not noun.endswith("s")  # "By car", "to school"
    return not is_set_phrase


def _may_join_compound(word: str) -> bool:
    return word.isalnum() and grammar.tag(word) in ("NN", "NNS", "NNP", "")


def _verb_entry(words: Words, index: int) -> str | None:
    """Verbs are listed by what follows them: a clause ("said that"), "to" ("seems to"), or an object ("v")."""
    after = words[index + 1]
    if after in _CLAUSE_OPENERS and words[index - 1] != "to":
        return "clause"
    if after == "to":
        return "linking"
    ends_with_pronoun = after in ("it", "them") and not words.is_word(index + 2)  # "Found it", unlike "found it dull"
    has_plain_object = ends_with_pronoun or after in grammar.DETERMINERS
    has_particle = not _VERB_PARTICLES.isdisjoint(words.between(index + 2, index + 1 + _PARTICLE_REACH))
    return "v" if has_plain_object and not has_particle else None
