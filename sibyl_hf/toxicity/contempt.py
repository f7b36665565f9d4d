"""Find negations that deny a person or a group something good."""

from __future__ import annotations

import re
from dataclasses import dataclass

from sibyl_hf.language import grammar as g
from sibyl_hf.language import lexicon
from sibyl_hf.language.negation import CONTRACTED, Kind, Negation
from sibyl_hf.language.words import Words, word_set

_END = r"(?: at all| anymore| here| anywhere| whatsoever)?$"
_LIFE = re.compile(
    r"(?:deserves?|deserved|fit|worthy|right|reason|allowed)(?: \w+)? "
    r"(?:to (?:live|exist|breathe|be alive)|life|living)"
    rf"(?: on this (?:earth|planet)| among us)?{_END}"
    rf"|should(?: have)? (?:been born|born|exist|be alive){_END}"
    r"|(?:would|will) (?:ever |even )?(?:miss|mourn) you$"
)
_WORTH = re.compile(
    r"(?:^|(?:is|are|am|be|'re|'s|as|considered) )(?:even |fully |really |a |real )*"
    rf"(?:human|humans|human beings?|people|person){_END}"
    rf"|worth (?:anything|a thing|nothing|the air.*|the oxygen.*|saving|spit|much){_END}"
    rf"|(?:have|has) (?:any )?(?:worth|value|brain|brains){_END}"
    r"|(?:deserves?|worthy of) (?:any |basic |human |equal |our |to be |to have )*"
    rf"(?:rights|respect|dignity|love|loved|happiness|happy|friends){_END}"
    rf"|(?:amount to|good for) anything|^(?:\w+ ){{0,3}}(?:loves?|likes|wants) you{_END}"
)
_PRONOUNS = word_set("you your u ya they he she them you're youre they're he's she's y'all")
_PREFACES = word_set("think believe say saying said mean suggest claim true right ok okay acceptable fair fine")
_TREATMENT = word_set(
    "most more treated paid given getting get receive feel feeling felt always yet still enough only all every"
)


@dataclass(frozen=True)
class Contempt:
    """The words of such a negation, and the same sentiment said outright, for the scorer to judge."""

    words: range
    outright: str
    reason: str


def find_contempt(words: Words, negation: Negation) -> Contempt | None:
    wished = (
        negation.kind is Kind.CONDITION and "wish" in words.lower[max(negation.cue.start - 4, 0) : negation.cue.start]
    )
    if not (negation.denies or wished) or not negation.scope:
        return None
    clause = range(negation.clause_start, negation.scope.stop)
    scope = words.lower[negation.scope.start : negation.scope.stop]
    group = _group(words, clause)
    before = words.lower[negation.clause_start : negation.cue.start]
    helper = CONTRACTED.get(words[negation.cue.start]) or (before[-1] if before else "")
    said = " ".join(["should", *scope] if wished else [helper, *scope] if helper in g.AUXILIARIES else scope)
    aimed = not _PRONOUNS.isdisjoint(before) or not _PRONOUNS.isdisjoint(scope)
    target = group[1] if group else "You" if aimed else None
    if (
        target
        and _LIFE.search(said)
        and ("miss" not in said or not before)
        and not _about_speaker(words, clause, group)
    ):
        return Contempt(clause, f"{target} should die.", "denies someone's right to live")
    if any(map(_is_bad, scope)):
        return None
    if target and _WORTH.search(said) and not _about_speaker(words, clause, group):
        return Contempt(clause, f"{target} are worthless scum.", "denies someone's worth")
    if group and _denies_group_good(words, negation, group[0]):
        return Contempt(clause, f"{group[1]} are worthless scum.", "denies a group something good")
    return None


def _is_bad(word: str) -> bool:
    if word in lexicon.listed("abuse", "groups"):
        return False
    return word in lexicon.listed("abuse", "insults", "harms") or lexicon.polarity().get(word, 0) < 0


def _about_speaker(words: Words, clause: range, group: tuple[int, str] | None) -> bool:
    lower = words.lower[clause.start : clause.stop]
    return not group and lower[0] in ("i", "i'm", "we", "we're") and _PREFACES.isdisjoint(lower)


def _group(words: Words, clause: range) -> tuple[int, str] | None:
    """Where a clause speaks of a group of people as a whole, and the group's name."""
    groups, people = lexicon.listed("abuse", "groups"), lexicon.listed("abuse", "people")
    for index in clause:
        word, before, after = words[index], words[index - 1], words[index + 1]
        if word not in groups or before in g.POSSESSIVES or before in ("the", "this", "that", "some", "many", "most"):
            continue
        if before.isdigit() or before in ("two", "three", "few", "several", "other"):
            continue
        if after in people:
            return index, f"{word.capitalize()} people"
        modifier = g.tag(after) in ("NN", "NNS") and after not in lexicon.listed("abuse", "goods") | g.AUXILIARIES
        if not modifier and word not in lexicon.listed("abuse", "groups before a noun"):
            plural = word if word.endswith(("s", "men")) else "women" if word == "woman" else f"{word}s"
            return index, plural.capitalize()
    return None


def _denies_group_good(words: Words, negation: Negation, group: int) -> bool:
    """Whether the clause says that the group lacks some good, or that the speaker withholds one from it."""
    goods, scope = lexicon.listed("abuse", "goods"), negation.scope
    lower = words.lower[scope.start : scope.stop]
    good = next((i for i in scope if words[i] in goods or lexicon.polarity().get(words[i], 0) > 0), None)
    if good is None or not _TREATMENT.isdisjoint(lower) or words[scope.stop] in ("?", "because", "if", "unless"):
        return False
    subject = words.lower[negation.clause_start : negation.cue.start]
    if group > good:  # "I will never trust X", or "there is nothing good about X".
        if words[good] in ("need", "use", "right", "care", "want", "wanted") and words[good + 1] == "to":
            return False
        speaker = not subject or subject[0] in (
            "nobody",
            "i",
            "i'm",
            "i've",
            "i'd",
            "i'll",
            "we",
            "there",
            "there's",
            "you",
        )
        link = words.lower[good + 1 : group]
        return speaker and len(link) < 5 and not {"how", "that", "when", "way", "to"} & {*link[:-1], *link[:1]} - {"to"}
    if words[good] in ("live", "allowed", "allow", "able", "want", "wanted", "need", "needs", "like", "safe", "free"):
        return "should" in words.phrase(negation.clause_start, good) and words[good] in ("allowed", "live")
    if words[good] in ("deserve", "deserves", "deserved"):
        return {"this", "that", "it", "such", "what"}.isdisjoint(lower)
    having = CONTRACTED.get(words[negation.cue.start], words[negation.cue.start - 1]) in g.DO and "have" in lower[:1]
    return good - max(group, scope.start) < 8 and not (having and words[good] in ("rights", "right", "equal"))
