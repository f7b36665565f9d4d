"""Find the abusive phrases that a negation really denies.

Each word after the cue is given a class letter, and the letters must spell one of a few frames.
"Think you are a fool" passes a denial on to its insult, and "know why you are a fool" does not.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import CONTRACTED, NEGATIVE_PRONOUNS, Kind, Negation
from sibyl_hf.text.words import Words, word_set
from sibyl_hf.toxicity.undercuts import is_taken_back
from sibyl_hf.toxicity.word_classes import is_foul, is_hostile, letter

# The letters are those of `word_classes.letter`.
_SUBJECT = r"(?:D?P{1,2}(?:O[DP]{1,2})?|D?J?[NP]{1,2}|[DK])"
_LEAD = (
    rf"(?:[RXTWB]|(?<=B)C(?=TB)|(?:SR*|(?<=B)L)K?{_SUBJECT}?(?:K{_SUBJECT}?)?"
    rf"|(?<=W){_SUBJECT}|(?<=R){_SUBJECT}(?=[BX]))*"
)
_ITEM = r"[RDO]*[JINP]+"
_INSULT = re.compile(
    rf"{_LEAD}(?:B|C(?:{_SUBJECT}|R+(?=L))|(?<=B)C|SO?{_SUBJECT}(?=[LO]))[RO]*L?"
    rf"(?P<abuse>{_ITEM}(?:(?:[&OR]|&L)+{_ITEM})*?)R*(?:$|(?<=I)(?:LP[SB]$|[^LXK&IHN?][^IH]*$|N$))"
)
_HARM = re.compile(
    rf"{_LEAD}C?[DOP]*(?P<abuse>H(?:[HROP&K]|D[NJP]?)*)(?:$|(?<=[HPON])[OTL][^IH]*$|(?<=[OD])[BNJ][^IH]*$)"
)
_PLAIN_LEAD = re.compile(r"R*(?:B?(?:D[JG]*)?[JNPKIH]*(?:O[DP]?[JNPG]*)?|[DJ]*[NP]+[K?][^P]*)[RBX]*")
_PREFACE = re.compile(
    r"^(?:(?:(?:i|we) (?:\w+ly |do |just |can |want you to )?"
    r"(?:assure you|promise you|hope you know|think|know|promise|swear|believe|said|say|mean|feel)"
    r"|(?:please |just )?(?:remember|know)|of course|trust me|believe me|for the record|for what it's worth|fwiw"
    r"|please|nah|no|hey|ok|okay|look|dude|man|mate|bro|girl|honey|sweetie|friend|buddy)\b(?: that\b)? ?)+"
)
_NOTHING_BAD = re.compile(r"B[R]*(?P<abuse>[IJ](?:&[IJ])*O[BPDN]+)$")
_SUBJECT_OF_CUE = re.compile(r"[RD]{0,2}[PN]{0,2}(?:[OW][DPN]{0,3})?(?=[BXSCWHR])")
_UNDESERVED = re.compile(
    r"deserved? (?:any of )?(?:this|that|it|to be treated (?:like th(?:is|at)|th(?:is|at) way))$"
    r"|against(?: \w+){1,2}$"
)
_OBLIGED = re.compile(
    r"\b(?:(?:have|has|need|needs|reason) to|should|shouldn't|try to) (?:\w+ )?(?:be|act) (?!\w+ed |made )"
)
_SOFTENERS = re.compile(
    r"\b(?:for (?:a|one) (?:second|minute|moment)|(?:that |very )?much|close to|a (?:little|single)|in any way)\b"
)
_CONDEMNED = re.compile(r"(?:ever )?(?:ok|okay|acceptable|right|fair|justified|cool|allowed)(?: at all| here)?$")
_EMPHASIS = word_set("ever never all really actually personally again down up around off either")
_TIMES = word_set("today tonight tomorrow now yet first")
_JOINERS = word_set("and but so or nor then because though although")
_ORDERS_ABOUT = word_set("be act sound look get")
_MAX_WORDS = 20


@dataclass(frozen=True)
class Denial:
    """The words to neutralise. `probe` affirms a predicate that the lexicon does not know, for the scorer to judge."""

    words: range
    whole_clause: bool
    probe: str | None = None


def find_denial(words: Words, negation: Negation) -> Denial | None:
    """What a negation denies, if that is or may be abuse and nothing takes it back."""
    denial = _denied(words, negation)
    return None if denial is None or is_taken_back(words, negation) else denial


def _denied(words: Words, negation: Negation) -> Denial | None:
    cue, scope = negation.cue, negation.scope
    if not scope or not _asserts(words, negation):
        return None
    lead, said = _lead(words, cue.start), words.phrase(scope.start, min(scope.stop, scope.start + _MAX_WORDS))
    if not _is_main_clause(words, lead, cue.start):
        return None
    subject = words.lower[negation.clause_start : cue.start]
    whole_clause = all(letter(word) not in "IH" and not is_foul(word) and _is_known(word) for word in subject)
    start = negation.clause_start if whole_clause else cue.start
    if _UNDESERVED.match(said) and (words[cue.start] == "nothing") == said.startswith("against"):
        return None if any(map(is_hostile, said.split())) else Denial(range(start, scope.stop), whole_clause)
    if _CONDEMNED.match(said) and words[lead].endswith("ing") and letter(words[lead]) in "CH":
        return None if any(map(is_foul, subject)) else Denial(range(lead, scope.stop), True)

    softened = _SOFTENERS.sub(lambda match: " ".join(["ever"] * len(match[0].split())), said)
    letters = "".join(map(letter, softened.split(" ")))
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


def _is_main_clause(words: Words, lead: int, cue: int) -> bool:
    """Whether only a subject leads up to the cue, and no frame such as "too bad" or "stop pretending"."""
    said = _PREFACE.sub("", words.phrase(lead, cue), count=1).split() if words[cue] != "nor" else []
    subjects = [at for at, word in enumerate(said) if at and word in g.SUBJECTS | g.SUBJECT_AND_BE]
    if "unlike" in words.lower[max(lead - 4, 0) : lead] or any(letter(said[at - 1]) not in "RO" for at in subjects):
        return False
    letters = "".join("N" if g.tag(word) == "EX" else letter(word) for word in said if word not in ("most", "neither"))
    gerund = any(word.endswith("ing") for word in said[:2])
    return gerund or _PLAIN_LEAD.fullmatch(letters) is not None


def _lead(words: Words, cue: int) -> int:
    """Where the stretch of words starts that leads up to a cue, whatever clauses it holds."""
    start = cue
    while start > cue - _MAX_WORDS and words.is_word(start - 1) and words[start - 1] not in _JOINERS:
        start -= 1
    return start


def _is_known(word: str) -> bool:
    """Whether a word is ordinary, so that dropping it cannot hide an insult."""
    return lexicon.polarity().get(word, 0) >= 0 and bool(g.tag(word)) or letter(word) in "PBX" or not word.isalpha()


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
        return f"S{letters}", shift - 1
    if first == "nor" and (subject := re.match(r"[DPN]+(?=[BX])", letters)):
        return letters[subject.end() :], shift + subject.end()
    misspelt = words[cue.start - 1] == "your" and first == "not"
    if g.is_predicate(words, cue.start) or CONTRACTED.get(first) in g.BE or first == "nor" or misspelt:
        existential = first != "nothing" and words[negation.clause_start].startswith("there")
        return (letters, shift) if existential else (f"B{letters}", shift - 1)
    opens_subject = first in NEGATIVE_PRONOUNS or (
        first in ("no", "neither", "not") and cue.start == negation.clause_start
    )
    if opens_subject and (subject := _SUBJECT_OF_CUE.match(letters)):
        return letters[subject.end() :], shift + subject.end()
    start = g.sentence_start(words, cue.start)
    contrast = (
        words[cue.start - 1] == "," and cue.start - start < 7 and "B" in map(letter, words.lower[start : start + 2])
    )
    verbless = first == "not" and len(letters) < 5 and (start == cue.start or words[cue.start - 1] == "and" or contrast)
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
        return any(letter(word) == "W" or word.startswith("should") for word in before)
    return True


def _is_backhanded(words: Words, negation: Negation, stop: int) -> bool:
    """ "Not stupid for a woman", "no need to be an idiot", and "I'm not saying you're a fool, but"."""
    clause, end = words.phrase(negation.clause_start, stop), negation.scope.stop
    hedged = re.search(r"\bnot (?:saying|calling)\b", clause) and "but" in words.lower[end : end + 2]
    return bool(hedged or _OBLIGED.search(clause)) or words.phrase(stop, stop + 2) in ("for a", "for an")


def _points_elsewhere(words: Words, subject: list[str], first: int, stop: int) -> bool:
    """Whether the insult is meant for someone: "I'm not the idiot here", or "that's not relevant idiot"."""
    if words[first] == "the" and not (subject and {"i", "i'm", "im", "we", "we're"}.isdisjoint(subject)):
        return True
    last, before = words[stop - 1], words[stop - 2]
    named = letter(last) == "I" and "a" not in lexicon.parts_of_speech().get(last, "") and stop - first > 1
    named = named and letter(before) in "JNP" and not (before in g.SUBJECTS and words[stop - 3] in g.BE)
    has_article = not {"a", "an", "some"}.isdisjoint(words.lower[first:stop])
    return named and (letter(before) != "J" or not (has_article or last.endswith("s")))
