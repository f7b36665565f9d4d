"""Find the abusive phrases that a negation really denies.

The test is a path: every word between the cue and the abuse must be one that passes a denial on, as
"think you are" does in "I don't think you are a fool" and "know why" does not.
"""

from __future__ import annotations

from dataclasses import dataclass

from sibyl_hf.language import grammar as g
from sibyl_hf.language import lexicon
from sibyl_hf.language.negation import CONTRACTED, NEGATIVE_PRONOUNS, Negation
from sibyl_hf.language.words import Words, word_set

_SAYING = word_set(
    "think thinks thought thinking believe believes believed say says said saying mean means meant claim claims "
    "claimed claiming suggest suggests suggested suggesting imply implies implied implying feel feels felt agree "
    "true accusing accuse accused write wrote argue arguing case"
)
_CASTING = word_set(
    "call calls called calling consider considers considered considering find finds found make makes made making "
    "see sees saw seen view views viewed regard regards regarded treat treats treated treating label labelled labeled "
    "describe described strike strikes struck take takes took come comes came across off turn turns"
)
_INTENDING = word_set(
    "going gonna want wants wanted wanna wish wishes wished intend intends intended intention intentions plan plans "
    "planned planning try trying tried about dream desire hope hoping out here let ought supposed dare get gets got "
    "deserve deserves deserved reason need cause excuse justification right acceptable ok okay fair justify justifies "
    "condone support advocate"
)
_FILLERS = word_set(
    "a an the some any all of at kind sort type bit least in slightest way sense as like for to that one ever even "
    "remotely being been be with towards toward against on my your life once there anyone anybody anything person "
    "people 's else whatsoever single means around"
)
_BLOCKERS = g.QUESTION_WORDS | word_set(
    "only just merely simply such first last biggest worst other another every enough more most less than if because "
    "this these those always usually too yet still"
)
_RELATIVES = word_set("who that which")
_TAIL_OPENERS = word_set("for because just when if to after in about with over")
_MAX_PATH = 14


@dataclass(frozen=True)
class Denial:
    """The words to neutralise. `probe` affirms a predicate that the lexicon does not know, for the scorer to judge."""

    words: range
    whole_clause: bool
    probe: str | None = None


def _abuse(*headings: str) -> frozenset[str]:
    return lexicon.listed("abuse", *headings)


def is_hostile(word: str) -> bool:
    return word in _abuse("insults", "harms", "expletives", "slurs")


def is_foul(word: str) -> bool:
    """Whether a word counts as abuse even where it is denied."""
    return word in _abuse("expletives", "slurs") or "*" in word or "fuck" in word


def is_person(word: str) -> bool:
    return word in g.SUBJECTS | g.OBJECTS | g.SUBJECT_AND_AUXILIARY or word in _abuse("groups", "people")


def find_denial(words: Words, negation: Negation) -> Denial | None:
    """What a negation denies, if that is or may be abuse."""
    scope = negation.scope
    if not negation.denies or not scope or _corrected_upward(words, scope.stop):
        return None
    end = _follow(words, negation)
    if end is None:
        return None
    stop, known = end
    inside = words.lower[negation.cue.stop : stop]
    if any(map(is_foul, inside)):
        return None
    subject = words.lower[negation.clause_start : negation.cue.start]
    whole_clause = not any(is_hostile(word) or lexicon.polarity().get(word, 0) < 0 or not _is_plain(word) for word in subject)
    start = negation.clause_start if whole_clause else negation.cue.start
    if known is not None:
        return Denial(range(start, stop), whole_clause, f"You are {words.text[words.start(known) : words.end(stop - 1)]}.")
    return Denial(range(start, stop), whole_clause)


def _is_plain(word: str) -> bool:
    """Whether a word is known to be ordinary, so that dropping it cannot hide an insult."""
    return bool(g.tag(word)) or is_person(word) or word in CONTRACTED or not word.isalpha()


def _corrected_upward(words: Words, index: int) -> bool:
    """Whether what follows takes the denial back: "not stupid, you are worse", "not a fool, much"."""
    following = words.lower[index : index + 8]
    return not {"worse", "lower", "beneath", "sarcasm", "/", "kidding", "jk"}.isdisjoint(following) or following[:2] in (
        [",", "much"],
        ["...", "much"],
    )


def _follow(words: Words, negation: Negation) -> tuple[int, int | None] | None:
    """Walk from the cue to the end of the denied phrase.

    Returns that end, and where the predicate starts if the scorer has to confirm that it is abuse.
    """
    scope, cue = negation.scope, negation.cue
    first = words[cue.start]
    subject_cue = first in NEGATIVE_PRONOUNS or words.phrase(cue.start, cue.stop) == "no one"
    subject_cue = subject_cue or (first in ("no", "neither", "not") and cue.start == negation.clause_start)
    copula = g.is_predicate(words, cue.start) or CONTRACTED.get(first, "") in g.BE
    for index in range(scope.start, min(scope.stop, scope.start + _MAX_PATH)):
        word = words[index]
        if word in _abuse("harms") and not (copula and word in _abuse("insults")):
            return _harm_end(words, negation, index)
        if word in _abuse("insults"):
            return _predicate_end(words, negation, index, True) if copula or first in ("no", "nor", "nothing") else None
        if word in _BLOCKERS and words.phrase(index - 2, index + 1) != "in the least" or is_foul(word):
            return None
        if word in g.BE | g.LINKING | g.SUBJECT_AND_BE | _CASTING or word in ("as", "act", "acting", "'s"):
            copula = True
        elif word in g.AUXILIARIES | _SAYING | _INTENDING | _FILLERS or g.is_adverb(word) or word in ("\n", '"', "“"):
            continue
        elif is_person(word) or word in g.POSSESSIVES or words[index - 1] in g.POSSESSIVES:
            continue
        elif copula and lexicon.polarity().get(word, 0) <= 0 and word not in _abuse("goods"):
            return _predicate_end(words, negation, index, False)
        elif not (subject_cue and not copula and g.tag(word)[:2] in ("NN", "IN")) and words[index + 1] not in g.BE:
            return None
    return None


def _predicate_end(words: Words, negation: Negation, index: int, known: bool) -> tuple[int, int | None] | None:
    """The end of a run of adjectives and nouns, such as "a dumb, lazy fool or a liar"."""
    start, stop = index - (words[index - 1] in g.ARTICLES), index
    if words[index - 1] == "the" and not any(word in g.BE for word in words.lower[index - 4 : index]):
        return None
    for stop in range(index, negation.scope.stop + 1):
        word = words[stop]
        if stop == negation.scope.stop or word in _TAIL_OPENERS | _RELATIVES | g.SUBJECTS | g.SUBJECT_AND_AUXILIARY:
            break
        if word in _BLOCKERS or word in ("like", "as") or g.is_finite_verb(word) and word not in _abuse("insults"):
            return None if word in _BLOCKERS | {"like", "as"} else (stop, None if known else start)
        if lexicon.polarity().get(word, 0) > 0 and not is_hostile(word):
            return None
        if word in _abuse("insults") and not known and _is_address(words, stop):
            return None
        if word in _abuse("insults") and stop > index and g.tag(words[stop - 1]) == "NN" and not is_hostile(words[stop - 1]):
            break
    known = known or any(word in _abuse("insults") for word in words.lower[index:stop])
    return (stop, None if known else start) if stop > index else None


def _is_address(words: Words, index: int) -> bool:
    """Whether an insult is a name thrown at the reader, as in "that is not relevant idiot"."""
    has_article = any(word in ("a", "an", "some", "no") for word in words.lower[max(index - 4, 0) : index])
    return g.tag(words[index]) in ("NN", "") and not has_article


def _harm_end(words: Words, negation: Negation, index: int) -> tuple[int, None] | None:
    """The end of "hurt you or your family". An insult for the victim stays outside it."""
    subject = words.lower[negation.clause_start : negation.cue.start]
    if words[index] in ("die", "dead", "shut", "ashamed", "ban", "banned") and not _wished(words, negation, index):
        return None
    stop = index + 1
    while stop < negation.scope.stop and stop < index + 10:
        word = words[stop]
        if word in _BLOCKERS - {"these", "those", "this"} or word in _abuse("insults") or is_foul(word):
            return None
        if not (is_person(word) or word in _FILLERS | g.POSSESSIVES | _abuse("harms") or word in ("or", ",", "and")):
            if not (words[stop - 1] in g.POSSESSIVES or word in g.PARTICLES or word in ("yourself", "themselves")):
                break
        stop += 1
    threat = words[negation.scope.stop] in ("if", "unless", "until", "yet") or "today" in words.lower[stop : stop + 2]
    return None if threat or "why" in subject else (stop, None)


def _wished(words: Words, negation: Negation, index: int) -> bool:
    """ "I don't want you to die" denies a wish. "They never shut up" denies no abuse."""
    return not (_INTENDING | {"should"}).isdisjoint(words.lower[negation.clause_start : index]) or (
        words[negation.cue.start].startswith("should")
    )
