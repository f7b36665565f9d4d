"""Find the abusive phrases that a negation really denies.

Each word after the cue is given a class letter, and the letters must spell one of a few frames.
"Think you are a fool" passes a denial on to its insult, and "know why you are a fool" does not.
"""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache, lru_cache

from sibyl_hf.language import grammar as g
from sibyl_hf.language import lexicon
from sibyl_hf.language.negation import CONTRACTED, NEGATIVE_PRONOUNS, Kind, Negation
from sibyl_hf.language.words import Words, word_set

_CLASSES = {
    # Verbs of saying and thinking.
    "S": "think thinks thought thinking believe believes believed say says said saying mean means meant claim claims "
    "claimed claiming suggest suggests suggested suggesting imply implies implied implying agree reckon figure "
    "true case tell tells told telling convince accuse accused accusing assume wrote",
    # Verbs that cast someone as something.
    "C": "call calls called calling consider considers considered considering find finds found make makes made making "
    "see sees saw seen view views viewed regard regards regarded treat treats treated treating label labelled labeled "
    "describe described strike strikes struck take takes took come comes came turn turns",
    # Wishes, plans and permissions.
    "W": "going gonna want wants wanted wanna wish wishes wished intend intends intended intention intentions plan "
    "plans planned planning try trying tried dream desire hope hoping let ought supposed dare get gets got deserve "
    "deserves deserved reason need cause excuse justification right acceptable ok okay fair justify justifies "
    "condone support advocate out here harbor harbour hold",
    # Words that only soften or stress a denial.
    "R": "lol haha tbh imo all bit least slightest remotely kind sort type way sense once whatsoever even ever "
    'across off \n " “ ” * _',
    "O": "of for towards toward against about in on at with into over",
    "L": "like as",
    "K": "that though",
    "T": "to",
    "M": "much",
    "&": ", and or nor",
    "P": "anyone anybody everyone someone yourself yourselves themselves one anything",
    # Words that turn a denial into something else: "not only", "not such", "not the first".
    "?": "only just merely simply such so first last biggest worst worse other another every enough more most less "
    "than always usually too yet still else",
}
_LETTERS = {word: letter for letter, words in _CLASSES.items() for word in words.split(" ")}

# Besides the classes above: B is "be" or a verb like it, X another auxiliary, D a determiner, P a person,
# I an insult, H a harm, J an adjective, N a noun, and G a word of praise.
_SUBJECT = r"(?:D?P{1,2}(?:O[DP]{1,2})?|D?J?[NP]{1,2}|[DK])"
_LEAD = rf"(?:[RXTWB]|(?:S|(?<=B)L)K?{_SUBJECT}?(?:K{_SUBJECT}?)?|(?<=W){_SUBJECT}|(?<=R){_SUBJECT}(?=[BX]))*"
_ITEM = r"[RDO]*[JINP]+"
_INSULT = re.compile(
    rf"{_LEAD}(?:B|C{_SUBJECT}?|S{_SUBJECT}(?=[LO]))(?:[RO]|KM|M)*L?(?P<abuse>{_ITEM}(?:(?:[&OR]|&L)+{_ITEM})*?)R*"
    r"(?:$|(?<=I)(?:LP[SB]$|[^LXK&IHN?][^IH]*$|N$))"
)
_HARM = re.compile(
    rf"{_LEAD}C?[DOP]*(?P<abuse>H(?:[HROP&K]|D[NJP]?)*)(?:$|(?<=[HPON])[^IH?N][^IH]*$|(?<=[OD])[NJ][^IH]*$)"
)
_NOTHING_BAD = re.compile(r"B[R]*(?P<abuse>[IJ](?:&[IJ])*O[BPDN]+)$")
_SUBJECT_OF_CUE = re.compile(r"[RD]?[PN]{0,2}(?:[OW][DPN]{0,3})?(?=[BXSCWHR])")
_UNDESERVED = re.compile(r"deserved? (?:any of )?(?:this|that|it|to be treated (?:like th(?:is|at)|th(?:is|at) way))$")
_TAKEN_BACK = re.compile(
    r"\b(?:worse|lower|beneath|sarcasm|kidding|jk|unlike|an insult to|would insult)\b|^(?:,|\.\.\.) much\b|^\W* / s\b"
    r"|^\W* (?:but )?(?:you|he|she|they|u) (?:\w+ )?(?:are|is|r|do|does)(?: \W|$)|^(?:if|unless|until|yet)\b"
)
_ORDERS_ABOUT = word_set("be act sound look get")
_MAX_WORDS = 20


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
    return word in _abuse("expletives", "slurs") or ("*" in word and len(word) > 1) or "fuck" in word


def is_plain_insult(word: str) -> bool:
    """Whether a word has hardly any use but to insult."""
    return is_foul(word) or (word in _abuse("insults") and word not in _abuse("literal", "mild"))


@cache
def _crude() -> frozenset[str]:
    return frozenset(lexicon.table("offensive")) - _abuse("insults", "harms", "groups")


@lru_cache(maxsize=50_000)
def _letter(word: str) -> str:
    tests = (
        ("?", is_foul(word) or word in g.QUESTION_WORDS or word in _crude()),
        ("H", word in _abuse("harms")),
        ("I", word in _abuse("insults")),
        (_LETTERS.get(word), word in _LETTERS),
        ("B", word in g.BE | g.LINKING | g.SUBJECT_AND_BE or word in ("'s", "act", "acting", "acted")),
        ("X", word in g.AUXILIARIES or word in g.SUBJECT_AND_AUXILIARY),
        ("D", word in g.DETERMINERS),
        ("P", word in g.SUBJECTS | g.OBJECTS or word in _abuse("groups", "people")),
        ("R", g.is_adverb(word)),
        ("G", lexicon.polarity().get(word, 0) > 0 or word in _abuse("goods")),
        ("J", g.tag(word) in ("JJ", "VBN") or (word.endswith(("ing", "ed")) and word in lexicon.polarity())),
        ("N", word[:1].isalpha() and (g.tag(word) in ("NN", "NNS", "NNP", "") or word in lexicon.polarity())),
    )
    return next((letter or "?" for letter, passed in tests if passed), "?")


def find_denial(words: Words, negation: Negation) -> Denial | None:
    """What a negation denies, if that is or may be abuse."""
    cue, scope = negation.cue, negation.scope
    if not scope or not _asserts(words, negation) or _TAKEN_BACK.search(words.phrase(scope.stop, scope.stop + 9)):
        return None
    subject = words.lower[negation.clause_start : cue.start]
    whole_clause = all(_letter(word) not in "IH" and not is_foul(word) and _is_known(word) for word in subject)
    start = negation.clause_start if whole_clause else cue.start
    if _UNDESERVED.match(words.phrase(scope.start, scope.stop)):
        return Denial(range(start, scope.stop), whole_clause)

    letters = "".join(map(_letter, words.lower[scope.start : min(scope.stop, scope.start + _MAX_WORDS)]))
    letters += "?" * (len(scope) > _MAX_WORDS)
    # The letter of word `i` is at `i - shift`.
    letters, shift = _with_context(words, negation, letters)
    nothing = words[cue.start] == "nothing" and _NOTHING_BAD.match(letters)
    match = nothing or _HARM.match(letters) or _INSULT.match(letters)
    if match is None:
        return None
    first, stop = (position + shift for position in match.span("abuse"))
    if match.re is _HARM:
        return Denial(range(start, stop), whole_clause) if _denies_harm(words, negation, first) else None
    if match.re is _INSULT and _points_elsewhere(words, subject, first, stop):
        return None
    probe = None if "I" in match["abuse"] else f"You are {words.text[words.start(first) : words.end(stop - 1)]}."
    return Denial(range(start, stop), whole_clause, None if nothing else probe)


def _is_known(word: str) -> bool:
    """Whether a word is ordinary, so that dropping it cannot hide an insult."""
    return lexicon.polarity().get(word, 0) >= 0 and bool(g.tag(word)) or _letter(word) in "PBX" or not word.isalpha()


def _asserts(words: Words, negation: Negation) -> bool:
    """A denial does, and so does a plea such as "don't feel stupid". "Don't be stupid" does not."""
    cue = negation.cue.start
    if negation.kind is Kind.COMMAND:
        return _ORDERS_ABOUT.isdisjoint(words.lower[negation.scope.start : negation.scope.start + 2])
    in_relative = words[cue - 1] == "to" or not {"who", "which"}.isdisjoint(words.lower[max(cue - 2, 0) : cue])
    unbelieving = words[cue] in ("can't", "cant", "cannot") and words[g.skip_adverbs(words, cue + 1, 1)] == "be"
    return negation.denies and not in_relative and not unbelieving


def _with_context(words: Words, negation: Negation, letters: str) -> tuple[str, int]:
    """Put the "be" before the cue in front, or take off the subject that a cue such as "none of" opens."""
    cue, shift = negation.cue, negation.scope.start
    first = words[cue.start]
    if words.phrase(cue.start, cue.stop) == "no way" and letters[:1] in "PB":
        return f"S{letters}", shift - 1
    if first == "nor" and (subject := re.match(r"[DPN]+(?=[BX])", letters)):
        return letters[subject.end() :], shift + subject.end()
    if g.is_predicate(words, cue.start) or CONTRACTED.get(first) in g.BE or first == "nor":
        existential = first != "nothing" and words[negation.clause_start].startswith("there")
        return (letters, shift) if existential else (f"B{letters}", shift - 1)
    opens_subject = first in NEGATIVE_PRONOUNS or (
        first in ("no", "neither", "not") and cue.start == negation.clause_start
    )
    if opens_subject and (subject := _SUBJECT_OF_CUE.match(letters)):
        return letters[subject.end() :], shift + subject.end()
    verbless = (
        first == "not" and (words.opens_sentence(cue.start) or words[cue.start - 1] == "and") and len(letters) < 5
    )
    return (f"B{letters}", shift - 1) if verbless else (letters, shift)


def _denies_harm(words: Words, negation: Negation, index: int) -> bool:
    """ "I don't want you to die" denies a wish, but "they never shut up" denies no abuse."""
    lead = words.lower[negation.clause_start : index]
    if words[index] in ("die", "dead", "shut", "ashamed", "ban", "banned", "suffer"):
        return any(_letter(word) == "W" or word.startswith("should") for word in lead)
    return True


def _points_elsewhere(words: Words, subject: list[str], first: int, stop: int) -> bool:
    """Whether the insult is meant for someone: "I'm not the idiot here", or "that's not relevant idiot"."""
    if words[first] == "the" and not {"i", "i'm", "im", "we", "we're"}.isdisjoint(subject):
        return True
    last, before = words[stop - 1], words[stop - 2]
    named = _letter(last) == "I" and "a" not in lexicon.parts_of_speech().get(last, "") and stop - first > 1
    named = named and _letter(before) in "JNP" and not (before in g.SUBJECTS and words[stop - 3] in g.BE)
    has_article = not {"a", "an", "some"}.isdisjoint(words.lower[first:stop])
    return named and (_letter(before) != "J" or not (has_article or last.endswith("s")))
