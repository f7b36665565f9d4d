"""Negation cues and scopes, shared by the transforms and the toxicity methods."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from sibyl_hf.text import grammar as g
from sibyl_hf.text.words import APOSTROPHES, Words, word_set

_STEMS = {
    stem: stem for stem in word_set("do does did is are was were has have had could would should must need might")
}
_STEMS |= {"ca": "can", "wo": "will", "sha": "shall", "ai": "is"}
CONTRACTED = {stem + ending: verb for stem, verb in _STEMS.items() for ending in ("n't", "nt")} | {"cannot": "can"}
"""Each negative contraction, and the auxiliary inside it."""
NEGATIVE_PRONOUNS = word_set("nobody noone no-one none nothing nowhere")
_CUES = word_set("not n't never no neither nor without hardly scarcely barely") | NEGATIVE_PRONOUNS | {*CONTRACTED}
_PREDICATE_CUES = ("anything but", "far from", "the opposite of", "the furthest thing from", "the farthest thing from")
_LONG_CUES = {
    tuple(phrase.split())
    for phrase in (
        *(
            "by no means",
            "in no way",
            "in no sense",
            "nowhere near",
            "no longer",
            "no one",
            "no way",
            "refuse to",
            "wrong to",
        ),
        *_PREDICATE_CUES,
    )
}
_KEY_WORDS = _CUES | word_set("anything far furthest farthest opposite refuse wrong doubt")
_ANY_CUE = re.compile(
    rf"\b(?:no|never|neither|without|hardly|scarcely|barely|cannot|anything\s+but|(?:far|thing)\s+from|opposite\s+of)"
    r"|\b(?:refuse\s+to|wrong\s+to|doubt)"
    rf"|n ?[{APOSTROPHES}] ?t\b"
    rf"|\b(?:{'|'.join(_STEMS)})nt\b",
    re.IGNORECASE,
)
_MAX_SCOPE = 40

# These match the cue, written "~", with the words around it.
_IDIOM = re.compile(
    r"~ (?:only|merely|simply|solely)\b|(?<!do )(?<!did )~ just\b(?! yet)|~ (?:to mention|least|for nothing|but)\b"
    r"|~ (?:wonder|doubt|matter|question|denying|surprise|surprising|surprised|offen[cs]e|less|end of|shortage)\b"
    r"|(?:can|could|ca) ~ (?:\w+ )?(?:believe|help|wait|stress|emphasi[sz]e|get over|get enough)\b"
    r"|(?:can|could|ca) ~ (?:\w+ ){1,5}enough\b|or ~ (?:$|\W)|whether or ~|~ (?:short of|other than|else but)\b"
    r"|~ (?:more|better) than\b"
)
_SUPERLATIVE = re.compile(
    r"~ (?:\S+ ){0,6}?(?:such|so|this|as \w+ as|more|bigger|greater|worse|better|dumber|happier|\w+er than)\b"
)
_COMPARED = re.compile(r"~ (?:\S+ ){0,3}?(?:more|less|\w+ier|bigger|greater|worse|better|dumber|stupider)\b")
_EXPERIENCE = word_set("seen met heard read known had been encountered witnessed come felt experienced saw")
_REVERSERS = word_set(
    "deny denies denied denying doubt doubts dispute disputes disagree untrue false wrong incorrect fail fails failed "
    "cease ceases stop stops refuse refuses unlike lie lying unfair unreasonable exaggeration"
)
_CONDITIONS = word_set("if unless wish whether suppose until pretend")
_LEAD_INS = word_set("please and but so just now then well , oh hey")
_REPORTING = word_set(
    "think thinks thought thinking believe believes believed say says said saying mean means meant claim claims "
    "claimed claiming suggest suggests suggested suggesting imply implies implied implying feel feels felt know knew "
    "suppose agree true that like sure mean pretend understand see tell told telling hope expect guess"
)


class Kind(StrEnum):
    """What a cue does. Only `DENIAL` asserts that its scope is untrue."""

    DENIAL = "denial"
    DOUBLE = "double negation"
    IDIOM = "idiom"
    SUPERLATIVE = "superlative"
    QUESTION = "question"
    CONDITION = "condition"
    COMMAND = "command"
    ANSWER = "answer"


@dataclass(frozen=True)
class Negation:
    """A cue, the words after it that it governs, and the start of its clause, as word positions."""

    cue: range
    scope: range
    clause_start: int
    kind: Kind

    @property
    def denies(self) -> bool:
        return self.kind is Kind.DENIAL


def has_cue(text: str) -> bool:
    """A quick test that never misses a cue."""
    return _ANY_CUE.search(text) is not None


def find_negations(words: Words) -> list[Negation]:
    """Every negation in a text, in order."""
    cues: list[range] = []
    for index in [index for index, word in enumerate(words.lower) if word in _KEY_WORDS]:
        cue = (words[index - 1] in ("the", "in", "by") and _cue_at(words, index - 1)) or _cue_at(words, index)
        if cue and not (cues and cue.start < cues[-1].stop):
            cues.append(cue)
    found = []
    for cue in cues:
        start, first = _clause_start(words, cue), _scope_start(words, cue)
        scope = range(first, _scope_end(words, range(cue.start, first)))
        found.append(Negation(cue, scope, start, _kind(words, cue, scope, start)))
    for position, (outer, inner) in enumerate(zip(found, found[1:], strict=False)):
        if inner.cue.start in outer.scope and inner.scope and _cancel(words, outer, inner):
            found[position : position + 2] = (replace(one, kind=Kind.DOUBLE) for one in (outer, inner))
    return found


def _cue_at(words: Words, index: int) -> range | None:
    for length in (4, 3, 2):
        if tuple(words.lower[index : index + length]) in _LONG_CUES and index + length <= len(words):
            if words.phrase(index, index + length) in _PREDICATE_CUES and not g.is_predicate(words, index):
                return None
            return range(index, index + length)
    if words[index] == "doubt":
        return range(index, index + 1) if words[g.skip_adverbs(words, index - 1, -1)] in ("i", "we") else None
    abbreviation = words[index] == "no" and words[index + 1] == "." and words[index + 2].isdigit()
    return range(index, index + 1) if words[index] in _CUES and not abbreviation else None


def opens_clause(words: Words, index: int) -> bool:
    """Whether a subject with its verb, or a verb of its own, starts here."""
    word = words[index]
    if word in g.SUBJECT_AND_AUXILIARY or word in g.SUBJECTS or word == "there":
        return True
    if word in g.AUXILIARIES or word in CONTRACTED or word in g.QUESTION_WORDS or word in g.SUBORDINATORS:
        return True
    for ahead in range(index + 1, index + 4):
        if not words.is_word(ahead) or words[ahead] in ("who", "that", "which", "and", "or"):
            return False
        if words[ahead] in g.AUXILIARIES or words[ahead] in CONTRACTED or g.tag(words[ahead]) == "VBZ":
            return True
    return False


def _scope_start(words: Words, cue: range) -> int:
    """After the cue, and after an aside such as the one in "not, in my view, a fool"."""
    aside = words.lower[cue.stop + 1 : cue.stop + 6]
    if words[cue.stop] == "," and "," in aside and g.is_predicate(words, cue.start):
        first = cue.stop + 2 + aside.index(",")
        return first if words[first] in g.ARTICLES or g.tag(words[first]) == "JJ" else cue.stop
    return cue.stop


def _scope_end(words: Words, cue: range) -> int:
    """A scope runs over commas and conjunctions between like words, and stops at a new clause."""
    index = first = cue.stop + (words[cue.stop] == "\n" and words.is_word(cue.stop + 1))
    for index in range(first, min(len(words), cue.stop + _MAX_SCOPE) + 1):
        word, before = words[index], words[index - 1]
        if word in g.CLAUSE_MARKS or (
            word in g.SUBORDINATORS and index > cue.stop and before not in _REPORTING and before != "as"
        ):
            break
        if word in ("just", "only", "simply") and words[index + 1] == "because":
            break
        if word in (",", "and", "or", "so"):
            joined = index + 1 + (word == "," and words[index + 1] in ("and", "or"))
            if word != "so" and (words[joined] in _CUES or words[joined] in ("just", "only", "rather", "more")):
                break
            if opens_clause(words, joined) or (word == "," and not _is_list(words, index)):
                break
        elif index > cue.stop and _runs_on(words, index) and before not in _REPORTING:
            break
    return index


def _runs_on(words: Words, index: int) -> bool:
    """Whether a new clause starts with no mark before it, as in "im not stupid you are"."""
    subject = words[index] in g.SUBJECT_AND_BE or (words[index] in g.SUBJECTS and words[index + 1] in g.AUXILIARIES)
    plea = words[index] in ("dont", "don't") and words[index + 1] in ("worry", "say", "listen", "let", "be")
    return plea or (subject and g.tag(words[index - 1]) == "JJ")


def _is_list(words: Words, comma: int) -> bool:
    """Whether a comma separates items: "stupid, lazy or rude", or "a dumb, lazy fool"."""
    if g.tag(words[comma - 1]) == g.tag(words[comma + 1]) == "JJ":
        return True
    for index in range(comma + 1, comma + 9):
        if words[index] in ("or", "nor", "and"):
            return not opens_clause(words, index + 1)
        if words[index] in g.CLAUSE_MARKS or g.is_finite_verb(words[index]) or words[index] in g.SUBJECTS:
            break
    return False


def _clause_start(words: Words, cue: range) -> int:
    index = cue.start
    if words[index] in ("without", "nor"):
        return index
    seen_verb = words[index] in CONTRACTED
    while index > max(0, cue.start - _MAX_SCOPE):
        before = words[index - 1]
        if before in g.CLAUSE_MARKS or before in g.SUBORDINATORS or before in (",", '"', "“", "`", "and", "or"):
            break
        if seen_verb and (before in ("that", "so", "as") and words[index] not in g.AUXILIARIES | {*CONTRACTED}):
            break
        index -= 1
        seen_verb = seen_verb or g.is_finite_verb(before)
        if seen_verb and (before in ("who", "which", "i", "he", "she", "we", "they") or before in g.SUBJECT_AND_BE):
            break
    return index


def _kind(words: Words, cue: range, scope: range, start: int) -> Kind:
    first = words[cue.start]
    if len(cue) == 1 and first == "no" and (not scope or words[cue.stop] in g.SUBJECTS | g.SUBJECT_AND_AUXILIARY):
        return Kind.ANSWER
    auxiliary = CONTRACTED.get(first) or words[cue.start - 1]
    context = f"{auxiliary} ~ {words.phrase(cue.stop, cue.stop + 8)}"
    if _IDIOM.search(context) or (first == "nothing" and "but" in words.lower[cue.stop : cue.stop + 3]):
        return Kind.IDIOM
    within = f"~ {words.phrase(scope.start, scope.stop)}"
    experience = first == "never" or auxiliary in g.HAVE or "ever" in within.split()
    if experience and not _EXPERIENCE.isdisjoint(within.split()[:6]) and _SUPERLATIVE.search(within):
        return Kind.SUPERLATIVE
    if (auxiliary in ("can", "could", "ca", "will", "wo") or first in NEGATIVE_PRONOUNS) and _COMPARED.search(within):
        return Kind.SUPERLATIVE
    if not _REVERSERS.isdisjoint(words.lower[scope.start : min(scope.start + 3, scope.stop)]):
        return Kind.DOUBLE
    if _is_question(words, cue, scope, start):
        return Kind.QUESTION
    if not _CONDITIONS.isdisjoint(words.lower[max(start - 1, 0) : cue.start]):
        return Kind.CONDITION
    lead = [word for word in words.lower[start : cue.start] if word not in _LEAD_INS]
    subjectless = words[start - 1] in ("and", "or") and start > 1 and words[start - 2] != ","
    if (not lead and not subjectless and first in ("don't", "dont")) or (
        lead in (["do"], ["try"]) and first in ("not", "n't")
    ):
        return Kind.COMMAND
    return Kind.DENIAL


def _is_question(words: Words, cue: range, scope: range, start: int) -> bool:
    opener = next((index for index in range(start, cue.stop) if words[index] not in _LEAD_INS), cue.start)
    word = words[opener]
    inverted = word in g.AUXILIARIES or word in CONTRACTED
    subject = words[opener + 1 + (words[opener + 1] in ("n't", "not"))]
    if word in ("why", "how") or (inverted and (subject in g.SUBJECTS or subject in ("there", "this", "that"))):
        return True
    return words[scope.stop] == "?"


def _cancel(words: Words, outer: Negation, inner: Negation) -> bool:
    """Whether two cues undo each other. "Neither ... nor" and "ain't no" deny once."""
    word = words[inner.cue.start]
    between = words.lower[outer.cue.stop : inner.cue.start]
    concord = word in ("no", "nothing", "nobody") and len(between) < 2
    return not (concord or word in ("nor", "neither") or outer.kind in (Kind.IDIOM, Kind.ANSWER))
