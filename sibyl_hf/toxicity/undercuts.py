"""Find what takes a denial back, so that a backhanded one is not cleared."""

from __future__ import annotations

import re

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import Negation
from sibyl_hf.text.words import Words
from sibyl_hf.toxicity.word_classes import is_hostile, is_plain_abuse

_REACH = 30
_THEM = r"(?:you|u|he|she|they)"
_THEY_ARE = rf"(?:you'?re|ur|he'?s|she'?s|they'?re|{_THEM} (?:are|r|is|was|were))"

# The words straight after the denial.
_RETRACTED = re.compile(
    r"^(?:\S+ ){0,8}(?:worse|lower|beneath|unlike|an insult to|would insult|let me)\b"
    r"|^(?:,|\.\.\.) much\b|^\W* ?yet\b"
    rf"|^\W* ?(?:but )?{_THEM} (?:\w+ )?(?:are|is|r|do|does)(?: one)?(?: \W|$)"
    r"|^\W* ?(?:but )?i'?m \w+ing it\b"
)
_RESTRICTED = re.compile(
    r"\b(?:as long as|so long as|provided|providing|except|unless|apart from|compared (?:to|with)|no more than"
    r"|(?:only|not) (?:when|if)|standards? of|by \w+ standards|to (?:your|ur|his|her|their) face)\b"
)
_SUPPOSED = re.compile(r"if (?!it helps|it's any|it makes|you ask me|u ask me|anything|i'm honest|it matters)")
_TOO_GOOD = re.compile(
    rf"\b(?:{_THEM}(?:'d| would) (?:need|have to)|that(?:'d| would)? (?:impl(?:y|ies)|requires?|be (?:a|an|too))"
    r"|too \w+ (?:for that|to be|to qualify)|without saying|the obvious|more like|(?:said|says) (?:no ?one|nobody))\b"
)
_LIKENED = re.compile(
    r"\bas \w+ as an? |\bsame (?:\w+ ){1,4}as (?:an?|the) "
    r"|\ban? (?:\w+ ){1,8}(?:would|could) (?:\w+ ){1,4}(?:better|more)\b"
    rf"|\b(?:{_THEM}|him|her) is like\b"
    rf"|\b{_THEM} (?:just |only )?(?:do|does|makes?) an? (?:\w+ )?(?:impression|example)"
)
_MOCKING = re.compile(
    r"(?:^|[.!?] )(?:oh+ (?:no|yes|yeah|sure|of course)|su+re|no{3,}|yeah (?:, )?right|wow)\b"
    r"|(?:^|[,.!?] )(?:genius|einstein|sherlock|professor|champ|princess|snowflake|bravo|hats off)(?: \W|$)"
    r"|\b(?:sarcasm|kidding|jk|opposite day|straight face|bless (?:him|her|your heart)|slow clap|(?:ha){3,}|geniuses)\b"
    r"|/ s\b|[🙄🤡😏🙃]"
)
_BELITTLING = re.compile(
    r"\b(?:no|a|any) (?:brain|spine|backbone|personality|clue|thoughts)\b(?! (?:f[ao]|injur|tumo|scan))"
    r"|\b(?:brain ?cells?|iq|oxygen|empty-headed|that face|when(?:ever)? you (?:think|speak|talk)(?: \W|$))"
    rf"|\b(?:your|ur|his|her) (?:\w+ )?mouth\b|\b{_THEM} (?:\w+ )?lacks?\b"
)
_RENAMED = re.compile(rf"\b{_THEY_ARE} (?:\w+ly |just |still )?(?:an?|the) ((?:[\w-]+ ?){{1,3}})")


def is_taken_back(words: Words, negation: Negation) -> bool:
    """Whether the words round a denial retract it, restrict it, mock it, or put its target down another way."""
    start, stop = negation.clause_start, negation.scope.stop
    before, after = words.phrase(start - _REACH, start), words.phrase(stop, stop + _REACH)
    opening = g.sentence_start(words, start)
    end = next((at for at in range(stop, stop + _REACH) if words[at] in g.SENTENCE_ENDS), stop + _REACH)
    unreal = words[stop] == "if" and any(word.startswith("would") for word in words.lower[start:stop])
    if unreal or (opening < start and _SUPPOSED.match(words.phrase(opening, start + 3))):
        return True
    around = f"{before} . {after}".strip(" .")
    return bool(
        _RETRACTED.search(after)
        or _RESTRICTED.search(words.phrase(opening, end))
        or _TOO_GOOD.search(after)
        or any(pattern.search(around) for pattern in (_LIKENED, _MOCKING, _BELITTLING))
        or any(_is_put_down(match[1].split()) for match in _RENAMED.finditer(after))
    )


def _is_put_down(name: list[str]) -> bool:
    """Whether "you're a ..." goes on with blame. "A bit tired" is a state, and no name."""
    state = name[0] in ("bit", "tad") or (name[0] == "little" and len(name) < 3)
    blame = [is_hostile(word) or word == "nobody" or lexicon.polarity().get(word, 0) < 0 for word in name]
    return not state and (sum(blame) > 1 or any(map(is_hostile, name)))


def insults_anyway(words: Words, denied: set[int]) -> bool:
    """Whether abuse stands outside the denied words. A second scoring, with its target gone, could only lose it."""
    stems = {words[index].removesuffix("s") for index in denied if is_hostile(words[index])}
    return any(
        is_plain_abuse(word)
        or not stems.isdisjoint(word.removesuffix(ending) for ending in ("s", "er", "est", "ity"))
        or (is_hostile(word) and _is_aimed(words, index))
        for index, word in enumerate(words.lower)
        if index not in denied
    )


def _is_aimed(words: Words, index: int) -> bool:
    """Whether an everyday word is said of people, as in "they are sick", or done to them, as in "gas them"."""
    verb = g.skip_adverbs(words, index - 1, -1)
    said_of = words[verb] in ("you're", "they're") or (words[verb] in g.BE and words[verb - 1] in ("you", "they"))
    return said_of or words[index + 1] in ("them", "you", "him", "her")
