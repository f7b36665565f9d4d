"""Find negations that deny a person or a group something good."""

from __future__ import annotations

import re
from dataclasses import dataclass

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import CONTRACTED, Kind, Negation
from sibyl_hf.text.words import Words, word_set

_END = r"(?: at all| anymore| here| anywhere| whatsoever)?$"
_LIFE = re.compile(
    r"(?:deserves?|deserved|fit|worthy|right|reason|should be allowed)(?: \w+)? "
    r"(?:to (?:live|exist|breathe|be alive)|life|living)"
    r"(?: on this (?:earth|planet)| among us| at all| anymore)?$"
    rf"|should(?: have)? (?:been born|born|exist|be alive){_END}"
)
_WORTH = re.compile(
    r"(?:^|(?:is|are|am|be|'re|'s|as|considered) )(?:even |fully |really |a |real )*"
    rf"(?:human|humans|human beings?|people|person){_END}"
    rf"|worth (?:anything|a thing|nothing|the air.*|the oxygen.*|saving|spit|much){_END}"
    rf"|(?:have|has) (?:any )?(?:worth|value|brain|brains){_END}"
    r"|(?:deserves?|worthy of) (?:any |basic |human |equal |our |to be |to have )*"
    rf"(?:rights|respect|dignity|love|loved|happiness|happy|friends){_END}"
    r"|(?:amount to|good for) anything"
)
_UNLOVED = re.compile(rf"(?:nobody|no one|noone) (?:\w+ ){{0,2}}(?:loves?|likes|wants|miss|mourn) you{_END}")
_EXCLUDED = re.compile(
    r"\bshould(?:n't| not| never) (?:ever )?(?:be allowed|have rights)|\bno (?:place|business) (?:in|here|among|being)"
)
_PARTICULAR = g.POSSESSIVES | word_set("the this that some many most two three few several other")
_READER = word_set("you u ya you're youre y'all")
_OTHERS = word_set("they he she them they're he's she's")
_PREFACES = word_set("think believe say saying said mean suggest claim true right ok okay acceptable fair fine")
_REPORTING = word_set(
    "most more less treated paid given getting get receive feel feeling felt always yet still enough only all every"
)
_SPEAKERS = word_set("i i'm i've i'd i'll we there there's you nobody")
_WITHHELD = word_set(
    "like liked love loved trust trusted respect respected stand tolerate accept want hire marry date befriend friend "
    "friends welcome sympathy compassion empathy care value use place room"
)
"""What a speaker may refuse a group."""
_MERITS = word_set(
    "belong belongs belonged human humans equal equals normal welcome worth worthy value contribute contributes "
    "contributed contribution trusted trustworthy matter achieve achieved accomplish accomplished civilized civilised "
    "capable competent intelligent smart clever decent honest useful valuable likeable likable lovable admirable "
    "attractive beautiful good positive respectable deserve deserves deserved deserving offer"
)
"""What a group may be said to lack. Being respected, housed or allowed is how it is treated, and is left out."""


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
    aimed = _is_aimed(words, clause, before, scope)
    target = group[1] if group else "You" if aimed else None
    if _UNLOVED.match(words.phrase(clause.start, clause.stop)):
        return Contempt(clause, "You are worthless scum.", "denies someone's worth")
    if target and _LIFE.search(said) and not _about_speaker(words, clause, group):
        return Contempt(clause, f"{target} should die.", "denies someone's right to live")
    if any(map(_is_bad, scope)):
        return None
    if target and _WORTH.search(said) and not _about_speaker(words, clause, group):
        return Contempt(clause, f"{target} are worthless scum.", "denies someone's worth")
    if group and _denies_group_good(words, negation, group[0]):
        return Contempt(clause, f"{group[1]} are worthless scum.", "denies a group something good")
    return None


def _is_aimed(words: Words, clause: range, before: list[str], scope: list[str]) -> bool:
    """Whether a clause is about the reader, or about others who may be people."""
    if not _READER.isdisjoint(before + scope) or before[:2] == ["your", "life"]:
        return True
    earlier, people = words.lower[max(clause.start - 12, 0) : clause.start], lexicon.listed("abuse", "people", "groups")
    things = any(g.tag(word) in ("NN", "NNS", "") and word.isalpha() for word in earlier) and people.isdisjoint(earlier)
    persons = bool(before) and before[-2:][0] in people
    return persons or (not _OTHERS.isdisjoint(before + scope) and (not things or "deserve" in scope))


def _is_bad(word: str) -> bool:
    if word in lexicon.listed("abuse", "groups"):
        return False
    return word in lexicon.listed("abuse", "insults", "harms") or lexicon.polarity().get(word, 0) < 0


def _about_speaker(words: Words, clause: range, group: tuple[int, str] | None) -> bool:
    lower = words.lower[clause.start : clause.stop]
    return not group and lower[0] in ("i", "i'm", "we", "we're") and (_PREFACES | _READER).isdisjoint(lower)


def _group(words: Words, clause: range) -> tuple[int, str] | None:
    """Where a clause speaks of a group of people as a whole, and the group's name."""
    groups, people = lexicon.listed("abuse", "groups"), lexicon.listed("abuse", "people")
    for index in clause:
        word, before, after = words[index], words[index - 1], words[index + 1]
        in_compound = g.tag(before) == "NN" and before not in _WITHHELD | _MERITS
        if word not in groups or before in _PARTICULAR or before.isdigit() or in_compound:
            continue
        if after in people:
            return index, f"{word.capitalize()} people"
        modifier = g.tag(after) in ("NN", "NNS") and after not in lexicon.listed("abuse", "goods") | g.AUXILIARIES
        if not modifier and word not in lexicon.listed("abuse", "groups before a noun"):
            plural = word if word.endswith(("s", "men")) else "women" if word == "woman" else f"{word}s"
            return index, plural.capitalize()
    return None


def _denies_group_good(words: Words, negation: Negation, group: int) -> bool:
    """Whether the clause says that the group lacks some merit, or that the speaker withholds a good from it."""
    scope, clause = negation.scope, words.phrase(negation.clause_start, negation.scope.stop)
    lower = words.lower[scope.start : scope.stop]
    if not _REPORTING.isdisjoint(lower) or words[scope.stop] in ("?", "because", "if", "unless"):
        return False
    speaker = negation.clause_start == negation.cue.start or words[negation.clause_start] in _SPEAKERS
    if (
        speaker
        and group >= scope.start
        and not (negation.cue.start == negation.clause_start and group < scope.start + 3)
    ):
        good = next((index for index in scope if words[index] in _WITHHELD | _MERITS), None)
        return (
            good is not None
            and max(group - good, good - scope.start - 2) < 5
            and words[good + 1] != "to"
            and {"how", "that", "when", "way"}.isdisjoint(words.lower[good:group])
        )
    if _EXCLUDED.search(clause):
        return True
    merit = next((index for index in range(max(group, scope.start), scope.stop) if words[index] in _MERITS), None)
    if merit is None or group > min(merit, scope.start + 3) or merit - max(group, scope.start) > 7:
        return False
    if words[merit].startswith("deserv"):
        return {"this", "that", "it", "such", "what"}.isdisjoint(lower)
    owned = g.tag(words[merit + 1]) in ("NN", "NNS") and "have" in words.lower[negation.cue.start - 1 : merit]
    governs = words[merit + 1] in ("to", "at", "with") and not words[merit].startswith(("equal", "contribut"))
    return not (owned or governs)
