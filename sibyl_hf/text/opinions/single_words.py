"""Opinions of one word, and which of the word's listed opposites fit where it stands.

The table of opposites lists them by part of speech. It has two special kinds of adjective.
"""

from __future__ import annotations

from collections.abc import Container

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.opinions.opinion import SURE, WEAK, Opinion
from sibyl_hf.text.words import Words, word_set

_ONLY_AS_VERDICT = "a?"
"""An adjective that judges only when it is said of something: "it is fine", but not "fine print"."""
_GENERAL_OPPOSITE = "a*"
"""An adjective outside the curated list, whose opposite is often no closer than "awful" or "wonderful"."""

_MOSTLY_NEUTRAL = word_set("like well pretty work right")
_JUDGES_IN_COMPOUNDS = word_set("good bad great easy")
"""These keep their sense in a listed compound, such as "bad luck"."""
_OFTEN_NO_ADJECTIVE = word_set("better best worse worst fast quick slow clean fun easy moving")
"""As in "had better", "slow down" and "clean the room"."""
_INTERJECTIONS = word_set("ok okay fine")
_BEFORE_A_VERB = word_set("i we you they he she will dont didnt") | grammar.DO


def word_at(words: Words, index: int) -> Opinion | None:
    """The opinion that the word at a position gives, if it gives one."""
    word = words[index]
    sign = lexicon.polarity().get(word)
    if not sign:
        return None
    here = range(index, index + 1)
    weak = Opinion(here, sign, WEAK)
    opposites = lexicon.relation("opposites").get(word, {})
    if _may_be_a_name(words, index, opposites):
        return weak
    if not opposites:
        return None if word in _MOSTLY_NEUTRAL else weak
    if _GENERAL_OPPOSITE in opposites:
        fitting = opposites[_GENERAL_OPPOSITE] if _takes_any_adjective(words, index) else []
        return Opinion(here, sign, WEAK, fitting, "a")
    entry = _entry_that_applies(words, index, opposites)
    if entry is None:
        is_neutral_otherwise = word in ("like", "likes") or _ONLY_AS_VERDICT in opposites
        return None if is_neutral_otherwise else weak
    opens_compound = entry != "v" and words.phrase(index, index + 2) in lexicon.compounds()  # "Fast food"
    if opens_compound and word not in _JUDGES_IN_COMPOUNDS:
        return None
    return Opinion(here, sign, SURE, opposites[entry], part=entry[0])


def _may_be_a_name(words: Words, index: int, entries: Container[str]) -> bool:
    """As in "Joy is a nurse" and "I saw Brave". An adjective that opens an item, as in "Great Food", is none."""
    after = words[index + 1]
    if words.written[index].istitle() and (after in grammar.FINITE_BE or after in grammar.HAVE):
        return True
    return words.is_name(index) and not ("a" in entries and _opens_item(words, index))


def _opens_item(words: Words, index: int) -> bool:
    """Whether a word starts a sentence or an item of a list."""
    previous = grammar.before_adverbs(words, index)
    return not words.is_word(previous) or words[previous] == "and"


def _takes_any_adjective(words: Words, index: int) -> bool:
    """True in "it is tedious" and "long, tedious and loud". In "oblivious to it", "wonderful" could not stand."""
    before = words[index - 1]
    after = words[index + 1]
    is_listed = not words.is_word(index + 1) or after == "and" or before in ("and", ",")
    return after not in grammar.PARTICLES and (is_listed or grammar.is_predicate(words, index))


def _entry_that_applies(words: Words, index: int, entries: Container[str]) -> str | None:
    """Which of a word's entries applies here, if one surely does."""
    if "v" in entries and _is_used_as_verb(words, index):
        return "v"
    if _ONLY_AS_VERDICT in entries:
        return _ONLY_AS_VERDICT if _is_verdict(words, index) else None
    if "a" in entries:
        return "a" if _is_used_as_adjective(words, index) else None
    if "n" in entries:
        return "n" if _is_used_as_noun(words, index) else None
    return "r" if "r" in entries else None


def _is_used_as_verb(words: Words, index: int) -> bool:
    if grammar.is_predicate(words, index):  # "It is like a dream"
        return False
    word = words[index]
    previous = words[grammar.before_adverbs(words, index)]
    if previous in _BEFORE_A_VERB or previous.endswith(("'ll", "n't")):  # "I love", "didn't love"
        return True
    if index == 0 and words[index + 1] in grammar.OBJECTS:  # "Like it a lot"
        return True
    opens_clause = not previous[-1:].isalnum() and not word.startswith("like")  # "Love the plot", unlike "like a dream"
    is_inflected = word.endswith(("ed", "s")) and previous not in grammar.DETERMINERS  # "Dad loves the plot"
    return (opens_clause or is_inflected) and words[index + 1] in grammar.OBJECT_OPENERS


def _is_verdict(words: Words, index: int) -> bool:
    """As in "the room is fine", and in "small, solid, and cheap"."""
    after = words[index + 1]
    if grammar.is_predicate(words, index) and grammar.tag(after) not in ("NN", "NNS", "RP"):
        return True
    beside_comma = "," in (words[grammar.before_adverbs(words, index)], after)
    ends_item = after in grammar.SENTENCE_ENDS or after in (",", "and")
    return beside_comma and ends_item and _opens_item(words, index) and words[index] not in _INTERJECTIONS


def _is_used_as_adjective(words: Words, index: int) -> bool:
    word = words[index]
    before = words[index - 1]
    after = words[index + 1]
    has_subject = words[grammar.before_adverbs(words, index)] in grammar.SUBJECTS
    if word.endswith(("ing", "ed")) and (has_subject or after in grammar.OBJECT_OPENERS):  # "It bored me"
        return False
    if word not in _OFTEN_NO_ADJECTIVE:
        return True
    if after in ("up", "down"):
        return False
    describes_noun = grammar.tag(after) in ("NN", "NNS", "JJ") or before in grammar.DETERMINERS  # "A fast car"
    is_item = _opens_item(words, index) and (word in ("easy", "fun") or not words.is_word(index + 1))  # ", easy to use"
    return describes_noun or is_item or index == 0 or before in grammar.DEGREE or grammar.is_predicate(words, index)


def _is_used_as_noun(words: Words, index: int) -> bool:
    """As in "a disaster" and "a real disaster", but not "a disaster movie"."""
    before = words[index - 1]
    in_noun_phrase = before in grammar.DETERMINERS or grammar.tag(before).startswith("JJ")
    return in_noun_phrase and grammar.tag(words[index + 1]) != "NN"
