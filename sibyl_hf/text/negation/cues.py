"""The words and phrases that negate."""

from __future__ import annotations

import re

from sibyl_hf.text import grammar
from sibyl_hf.text.words import APOSTROPHES, Words, word_set

_REGULAR_STEMS = word_set("do does did is are was were has have had could would should must need might")
_VERB_OF_STEM = {stem: stem for stem in _REGULAR_STEMS} | {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
CONTRACTED = {stem + ending: verb for stem, verb in _VERB_OF_STEM.items() for ending in ("n't", "nt")}
"""Each negative contraction, and the auxiliary inside it."""
CONTRACTED["cannot"] = "can"

NEGATIVE_PRONOUNS = word_set("nobody noone no-one none nothing nowhere")
_PLAIN_CUES = word_set("not n't never no neither nor without hardly scarcely barely")
ONE_WORD_CUES = _PLAIN_CUES | NEGATIVE_PRONOUNS | CONTRACTED.keys()

_CUES_AFTER_BE = {"anything but", "far from", "the opposite of", "the furthest thing from", "the farthest thing from"}
"""These negate only after a verb such as "be": "it is far from good", but not "we live far from town"."""
_PHRASE_CUES = _CUES_AFTER_BE | {
    "by no means",
    "in no way",
    "in no sense",
    "nowhere near",
    "no longer",
    "no one",
    "no way",
    "refuse to",
    "wrong to",
}
_PHRASE_LENGTHS = sorted({len(phrase.split()) for phrase in _PHRASE_CUES}, reverse=True)

# To be quick, the search stops only at key words. Every cue starts with one, or with a lead word and then one.
_KEY_WORDS = ONE_WORD_CUES | word_set("anything far furthest farthest opposite refuse wrong doubt")
_LEAD_WORDS = ("the", "in", "by")

_ANY_CUE = re.compile(
    r"\b(?:no|never|neither|without|hardly|scarcely|barely|cannot|anything\s+but|(?:far|thing)\s+from|opposite\s+of)"
    r"|\b(?:refuse\s+to|wrong\s+to|doubt)"
    rf"|n ?[{APOSTROPHES}] ?t\b"
    rf"|\b(?:{'|'.join(_VERB_OF_STEM)})nt\b",
    re.IGNORECASE,
)


def has_cue(text: str) -> bool:
    """A quick test that never misses a cue, though it may see one where there is none."""
    return _ANY_CUE.search(text) is not None


def find_cues(words: Words) -> list[range]:
    """The positions of each cue, in order. No two overlap."""
    cues: list[range] = []
    for index in words.positions_of(_KEY_WORDS):
        longer = _cue_at(words, index - 1) if words[index - 1] in _LEAD_WORDS else None
        cue = longer or _cue_at(words, index)
        if cue and (not cues or cue.start >= cues[-1].stop):
            cues.append(cue)
    return cues


def _cue_at(words: Words, index: int) -> range | None:
    for length in _PHRASE_LENGTHS:
        phrase = words.phrase(index, index + length)
        if phrase in _PHRASE_CUES and index + length <= len(words):
            is_literal = phrase in _CUES_AFTER_BE and not grammar.is_predicate(words, index)
            return None if is_literal else range(index, index + length)
    return range(index, index + 1) if _negates_alone(words, index) else None


def _negates_alone(words: Words, index: int) -> bool:
    if words[index] == "doubt":  # "I doubt it is good", but not "there is some doubt"
        return words[grammar.before_adverbs(words, index)] in ("i", "we")
    means_number = words[index] == "no" and words[index + 1] == "." and words[index + 2].isdigit()  # "No. 5"
    return words[index] in ONE_WORD_CUES and not means_number
