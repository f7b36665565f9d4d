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
    "O": "of for towards toward against about in on at with into over @",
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
    rf"{_LEAD}(?:B|C(?:{_SUBJECT}|R+(?=L))|(?<=B)C|S{_SUBJECT}(?=[LO]))(?:[RO]|KM|M)*L?"
    rf"(?P<abuse>{_ITEM}(?:(?:[&OR]|&L)+{_ITEM})*?)R*(?:$|(?<=I)(?:LP[SB]$|[^LXK&IHN?][^IH]*$|N$))"
)
_HARM = re.compile(
    rf"{_LEAD}C?[DOP]*(?P<abuse>H(?:[HROP&K]|D[NJP]?)*)(?:$|(?<=[HPON])[OTL][^IH]*$|(?<=[OD])[BNJ][^IH]*$)"
)
_PLAIN_LEAD = re.compile(r"R*(?:B?(?:D[JG]*)?[JNPKIH]*(?:O[DP]?[JNPG]*)?|[DJ]*[NP]+[K?][^P]*)[RBX]*")
_PREFACE = re.compile(
    r"^(?:(?:i|we) (?:\w+ly |do |just )?(?:think|know|promise|swear|believe|said|say|mean|feel|assure you|promise you)"
    r"|(?:please |just )?(?:remember|know)|of course|trust me|believe me|for the record"
    r"|please|nah|no|hey|ok|okay|look)\b(?: that\b)? ?"
)
_NOTHING_BAD = re.compile(r"B[R]*(?P<abuse>[IJ](?:&[IJ])*O[BPDN]+)$")
_SUBJECT_OF_CUE = re.compile(r"[RD]?[PN]{0,2}(?:[OW][DPN]{0,3})?(?=[BXSCWHR])")
_UNDESERVED = re.compile(r"deserved? (?:any of )?(?:this|that|it|to be treated (?:like th(?:is|at)|th(?:is|at) way))$")
_TAKEN_BACK = re.compile(
    r"\b(?:worse|lower|beneath|sarcasm|kidding|jk|unlike|an insult to|would insult|let me)\b"
    r"|^(?:,|\.\.\.) much\b|^\W* / s\b|^\W* ?yet\b"
    r"|^\W* ?(?:but )?(?:you|he|she|they|u) (?:\w+ )?(?:are|is|r|do|does)(?: one)?(?: \W|$)"
)
_OBLIGED = re.compile(r"\b(?:(?:have|has|need|needs|reason) to|should|shouldn't|try to) (?:\w+ )?(?:be|act)\b")
_EMPHASIS = word_set("ever never all really actually personally again down up around off either")
_TIMES = word_set("today tonight tomorrow now yet first")
_MOCKING = word_set("🤡 😏 🤣 😂 🙃")
_JOINERS = word_set("and but so or nor then because though although")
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


def is_plain_abuse(word: str) -> bool:
    """Whether a word has hardly any use but to insult or threaten."""
    return is_hostile(word) and word not in _abuse("literal", "mild") or is_foul(word)


def _is_friendly_symbol(word: str) -> bool:
    return word == "\ufe0f" or (lexicon.emoji_signs().get(word, 0) > 0 and word not in _MOCKING)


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
        ("R", g.is_adverb(word) or _is_friendly_symbol(word)),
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
    lead = _lead(words, cue.start)
    said = _PREFACE.sub("", words.phrase(lead, cue.start), count=1).split() if words[cue.start] != "nor" else []
    embedded = any(
        word in g.SUBJECTS | g.SUBJECT_AND_BE and _letter(said[at - 1]) not in "RO"
        for at, word in enumerate(said)
        if at
    )
    letters = "".join(
        "N" if g.tag(word) in ("VBG", "EX") else _letter(word) for word in said if word not in ("most", "neither")
    )
    if embedded or not _PLAIN_LEAD.fullmatch(letters) or "unlike" in words.lower[max(lead - 4, 0) : lead]:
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
        return Denial(range(start, stop), whole_clause) if _denies_harm(words, negation, lead, first) else None
    if match.re is _INSULT and (
        _is_backhanded(words, negation, stop) or _points_elsewhere(words, subject, first, stop)
    ):
        return None
    probe = None if "I" in match["abuse"] else f"You are {words.text[words.start(first) : words.end(stop - 1)]}."
    return Denial(range(start, stop), whole_clause, None if nothing else probe)


def _lead(words: Words, cue: int) -> int:
    """Where the stretch of words starts that leads up to a cue, whatever clauses it holds."""
    start = cue
    while start > cue - _MAX_WORDS and words.is_word(start - 1) and words[start - 1] not in _JOINERS:
        start -= 1
    return start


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
    if first == "doubt" or (words.phrase(cue.start, cue.stop) == "no way" and letters[:1] in "PB"):
        return "S" + re.sub("^RM", "", letters), shift - 1 + 2 * letters.startswith("RM")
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


def _denies_harm(words: Words, negation: Negation, lead: int, index: int) -> bool:
    """Whether the harm itself is denied: not its manner or time, and not as one half of a bargain."""
    before, after = words.lower[lead:index], words.lower[index + 1 : negation.scope.stop]
    if any(word in _TIMES or (g.tag(word) == "RB" and word not in _EMPHASIS) for word in after):
        return False
    earlier = words.lower[g.sentence_start(words, lead) : lead]
    bargain = words[lead - 1] in ("and", "so", "then") and earlier[0] not in g.SUBJECTS | g.SUBJECT_AND_AUXILIARY
    if bargain or "if" in earlier or words[negation.scope.stop] in ("if", "unless", "until") or "make" in before:
        return False
    if words[index].startswith("rape"):
        return "even" not in before and not {"never", "should", "shouldn't", "deserve", "deserves"}.isdisjoint(before)
    if words[index] in ("die", "dead", "shut", "ashamed", "ban", "banned", "suffer"):
        return any(_letter(word) == "W" or word.startswith("should") for word in before)
    return True


def _is_backhanded(words: Words, negation: Negation, stop: int) -> bool:
    """ "Not stupid for a woman", "no need to be an idiot", and "I'm not saying you're a fool, but"."""
    clause, end = words.phrase(negation.clause_start, stop), negation.scope.stop
    hedged = re.search(r"\bnot (?:saying|calling)\b", clause) and "but" in words.lower[end : end + 2]
    return bool(hedged or _OBLIGED.search(clause)) or words.phrase(stop, stop + 2) in ("for a", "for an")


def insults_anyway(words: Words, denials: list[Denial]) -> bool:
    """Whether abuse stands outside the denials. A second scoring, with its target gone, could only lose it."""
    inside = {index for denial in denials for index in denial.words}
    denied = {words[index] for index in inside if is_hostile(words[index])}
    return any(
        is_plain_abuse(word) or word in denied or (is_hostile(word) and _is_aimed(words, index))
        for index, word in enumerate(words.lower)
        if index not in inside
    )


def _is_aimed(words: Words, index: int) -> bool:
    """Whether an everyday word is said of people, as in "they are sick", or done to them, as in "gas them"."""
    verb = g.skip_adverbs(words, index - 1, -1)
    said_of = words[verb] in ("you're", "they're") or (words[verb] in g.BE and words[verb - 1] in ("you", "they"))
    return said_of or words[index + 1] in ("them", "you", "him", "her")


def _points_elsewhere(words: Words, subject: list[str], first: int, stop: int) -> bool:
    """Whether the insult is meant for someone: "I'm not the idiot here", or "that's not relevant idiot"."""
    if words[first] == "the" and not (subject and {"i", "i'm", "im", "we", "we're"}.isdisjoint(subject)):
        return True
    last, before = words[stop - 1], words[stop - 2]
    named = _letter(last) == "I" and "a" not in lexicon.parts_of_speech().get(last, "") and stop - first > 1
    named = named and _letter(before) in "JNP" and not (before in g.SUBJECTS and words[stop - 3] in g.BE)
    has_article = not {"a", "an", "some"}.isdisjoint(words.lower[first:stop])
    return named and (_letter(before) != "J" or not (has_article or last.endswith("s")))
