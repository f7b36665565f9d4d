"""What a negation does. Many cues deny nothing: "Isn't it lovely?" and "It couldn't be better" both praise."""

from __future__ import annotations

import re
from enum import StrEnum

from sibyl_hf.text import grammar
from sibyl_hf.text.negation.cues import CONTRACTED, NEGATIVE_PRONOUNS
from sibyl_hf.text.words import Words, word_set


class Kind(StrEnum):
    """What a cue does. Only `DENIAL` asserts that its scope is untrue."""

    DENIAL = "denial"  # "It is not rude."
    DOUBLE = "double negation"  # "Nobody can deny it."
    IDIOM = "idiom"  # "It is not only rude."
    SUPERLATIVE = "superlative"  # "I have never seen a bigger mess."
    QUESTION = "question"  # "Isn't it rude?"
    CONDITION = "condition"  # "If it were not rude, I would."
    COMMAND = "command"  # "Don't be rude."
    ANSWER = "answer"  # "No, it is rude."


# In the patterns, "~" stands for the cue, and words are joined by single spaces.
_IDIOMS = (
    r"~ (?:only|merely|simply|solely)\b",  # "Not only rude"
    r"(?<!do )(?<!did )~ just\b(?! yet)",  # "Not just rude", unlike "don't just sit there"
    r"~ (?:to mention|least|for nothing|but)\b",  # "Not to mention rude"
    r"~ (?:wonder|doubt|matter|question|denying|surprise|surprising|surprised|offen[cs]e|less|end of|shortage)\b",
    r"(?:can|could|ca) ~ (?:\w+ )?(?:believe|help|wait|stress|emphasi[sz]e|get over|get enough)\b",  # "Can't wait"
    r"(?:can|could|ca) ~ (?:\w+ ){1,5}enough\b",  # "Can't praise it enough"
    r"or ~ (?:$|\W)|whether or ~",  # "Like it or not,"
    r"~ (?:short of|other than|else but|more than|better than)\b",  # "Nothing short of rude"
)
_IDIOM = re.compile("|".join(_IDIOMS))
_LONGEST_IDIOM = 8
"""The words after a cue that the idioms are matched against. It must cover the longest of them."""

_EXPERIENCE = word_set("seen met heard read known had been encountered witnessed come felt experienced saw")
_EXPERIENCE_REACH = 5
"""Enough to find the verb in "never in my whole life seen"."""
_UNEQUALLED = re.compile(
    r"~ (?:\S+ ){0,6}?(?:such|so|this|as \w+ as|more|bigger|greater|worse|better|dumber|happier|\w+er than)\b"
)
_UNSURPASSABLE = re.compile(r"~ (?:\S+ ){0,3}?(?:more|less|\w+ier|bigger|greater|worse|better|dumber|stupider)\b")

_REVERSERS = word_set(
    "deny denies denied denying doubt doubts dispute disputes disagree untrue false wrong incorrect fail fails failed "
    "cease ceases stop stops refuse refuses unlike lie lying unfair unreasonable exaggeration"
)
_REVERSER_REACH = 3
"""Enough for "nobody can really deny". Further on, such a word is more often what the sentence is about."""
_CONDITIONS = word_set("if unless wish whether suppose until pretend")
_LEAD_INS = word_set("please and but so just now then well , oh hey")
"""Words that may stand before the verb which opens a command or a question."""


def kind_of(words: Words, cue: range, scope: range, clause_start: int) -> Kind:
    """What a cue does. The first rule that fits decides."""
    if _is_answer(words, cue, scope):
        return Kind.ANSWER
    if _is_idiom(words, cue):
        return Kind.IDIOM
    if _is_superlative(words, cue, scope):
        return Kind.SUPERLATIVE
    if not _REVERSERS.isdisjoint(words.at(scope[:_REVERSER_REACH])):
        return Kind.DOUBLE
    if _is_question(words, cue, scope, clause_start):
        return Kind.QUESTION
    if not _CONDITIONS.isdisjoint(words.between(clause_start - 1, cue.start)):
        return Kind.CONDITION
    if _is_command(words, cue, clause_start):
        return Kind.COMMAND
    return Kind.DENIAL


def _auxiliary(words: Words, cue: range) -> str:
    """The verb inside a contracted cue, or else the word before the cue."""
    return CONTRACTED.get(words[cue.start]) or words[cue.start - 1]


def _is_answer(words: Words, cue: range, scope: range) -> bool:
    """A "no" that stands alone: "No, it is rude", or "no it is rude"."""
    return words.at(cue) == ["no"] and (not scope or words[cue.stop] in grammar.ANY_SUBJECT)


def _is_idiom(words: Words, cue: range) -> bool:
    if words[cue.start] == "nothing" and "but" in words.between(cue.stop, cue.stop + 3):  # "Nothing at all but"
        return True
    context = f"{_auxiliary(words, cue)} ~ {words.phrase(cue.stop, cue.stop + _LONGEST_IDIOM)}"
    return _IDIOM.search(context) is not None


def _is_superlative(words: Words, cue: range, scope: range) -> bool:
    """A denied comparison, which stresses: "I have never seen such a mess", or "it couldn't be worse"."""
    auxiliary = _auxiliary(words, cue)
    governed = words.at(scope)
    context = f"~ {' '.join(governed)}"
    looks_back = words[cue.start] == "never" or auxiliary in grammar.HAVE or "ever" in governed
    if looks_back and not _EXPERIENCE.isdisjoint(governed[:_EXPERIENCE_REACH]) and _UNEQUALLED.search(context):
        return True
    rules_out = auxiliary in ("can", "could", "ca", "will", "wo") or words[cue.start] in NEGATIVE_PRONOUNS
    return rules_out and _UNSURPASSABLE.search(context) is not None


def _is_question(words: Words, cue: range, scope: range, clause_start: int) -> bool:
    """A question, with its mark or without: "why not", or "isn't it rude"."""
    opener = next((index for index in range(clause_start, cue.stop) if words[index] not in _LEAD_INS), cue.start)
    if words[scope.stop] == "?" or words[opener] in ("why", "how"):
        return True
    opens_with_verb = words[opener] in grammar.AUXILIARIES or words[opener] in CONTRACTED
    subject = words[opener + 2] if words[opener + 1] in ("n't", "not") else words[opener + 1]
    return opens_with_verb and (subject in grammar.SUBJECTS or subject in ("there", "this", "that"))


def _is_command(words: Words, cue: range, clause_start: int) -> bool:
    """An order, which has no subject: "please don't go", "do not go", or "try not to go"."""
    lead = [word for word in words.between(clause_start, cue.start) if word not in _LEAD_INS]
    if words[cue.start] in ("not", "n't"):
        return lead in (["do"], ["try"])
    # In "I like tea and don't like coffee", the subject is that of the first clause.
    is_joined = clause_start > 1 and words[clause_start - 1] in ("and", "or") and words[clause_start - 2] != ","
    return words[cue.start] in ("don't", "dont") and not lead and not is_joined
