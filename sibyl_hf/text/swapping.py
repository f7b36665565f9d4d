"""Decide whether a word can be swapped where it stands."""

from __future__ import annotations

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.words import Words, word_set

_CLAUSE_OPENERS = word_set("that i he she we they i'm it's they're there")
_NOT_OBJECTS = word_set("me you him us them")
_COMPLEMENTS = word_set("to with for on in about at of from that as")
_OPEN_TO_OF = word_set(
    "movie film photo photograph picture story tale portrait portrayal depiction kind sort type part portion element "
    "aspect price cost idea notion result outcome method aim goal amount quantity variety version beginning middle"
)


def replacements(words: Words, index: int, relation: str) -> list[str]:
    """The related words that fit at a position. Empty when in doubt."""
    entries = lexicon.relation(relation).get(words[index])
    if not entries or words.is_name(index) or _is_fixed(words, index):
        return []
    part = g.part_of_speech(words, index)
    if part == "v":
        options = entries.get(_verb_frame(words, index), [])
    else:
        options = entries.get(part, []) if part and _stands_free(words, index, part, relation) else []
    near = words.lower[max(index - 4, 0) : index + 5]
    return [option for option in options if option not in near]


def _is_fixed(words: Words, index: int) -> bool:
    pairs = (words.phrase(index - 1, index + 1), words.phrase(index, index + 2))
    joined = words[index - 1] in ("-", "/") or words[index + 1] in ("-", "/")
    joined = joined or words[index - 1] in lexicon.entities("female", "male")  # A surname in lower case
    return joined or not (lexicon.compounds().isdisjoint(pairs) and lexicon.fixed_phrases().isdisjoint(pairs))


def _stands_free(words: Words, index: int, part: str, relation: str) -> bool:
    """Whether the word is no part of a compound, and governs no preposition that its replacement might not."""
    before, after = words[index - 1], words[index + 1]
    if part == "r":
        return not (before in ("not", "n't") or before.endswith("n't")) or words[index] == "really"
    if part == "a":
        return after not in _COMPLEMENTS and g.tag(after)[:2] != "RB"
    governs = after in _COMPLEMENTS if relation == "synonyms" else after == "of"
    if governs and not (words[index].removesuffix("s") in _OPEN_TO_OF and after != "to"):
        return False
    compound = any(g.tag(word) in ("NN", "NNS", "NNP", "") and word.isalnum() for word in (before, after))
    compound = compound or (g.tag(after) == "VB" and "n" in lexicon.parts_of_speech().get(after, ""))
    return not compound and g.tag(before) not in ("IN", "TO") or (not compound and words[index].endswith("s"))


def _verb_frame(words: Words, index: int) -> str:
    """Which of the lexicon's verb lists applies, by what follows."""
    after = words[index + 1]
    if after in _CLAUSE_OPENERS and words[index - 1] != "to":
        return "clause"
    if after == "to":
        return "linking"
    has_object = (after in g.DETERMINERS or after in ("it", "them")) and after not in _NOT_OBJECTS - {"them"}
    tail = words.lower[index + 2 : index + 5]
    particle = any(word in ("up", "out", "off", "down", "back", "away", "over", "to", "into") for word in tail)
    return "v" if has_object and not particle and not (after in ("it", "them") and words.is_word(index + 2)) else ""
