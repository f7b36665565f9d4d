"""Take a negation out of its clause, and leave no debris."""

from __future__ import annotations

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.negation import CONTRACTED, Kind, Negation
from sibyl_hf.text.rewrites.negate_verb import can_precede_not
from sibyl_hf.text.words import HIDDEN, Edit, Words, match_case, word_set

_NEEDS_NEGATION = word_set(
    "nor neither bother bothered mind budge until unless whatsoever what-so-ever nearly necessarily exactly afford "
    "stand yet might least slightest bit dime penny cent thing single once worry wish wished miss as more "
    "damn clue longer long matter care much enough quite except but"
)
"""Words whose phrase falls apart without its negation: "I can stand it", "it was worth a dime"."""
_BUILDS_ON_NEGATION = word_set("nor until unless - -- except")
"""After a negated clause, these carry the negation on: "it did not start until noon"."""
_WITHOUT_NEGATION = {
    "any": "some",
    "anything": "something",
    "anyone": "someone",
    "anybody": "somebody",
    "anywhere": "somewhere",
    "either": "too",
}
_GOES_WITH_THE_CUE = word_set("ever anymore even")
_TROUBLES = word_set("problem problems complaints issues trouble regrets difficulties flaws")
_TAKES_NOT = grammar.AUXILIARIES | grammar.SUBJECT_AND_AUXILIARY | {"'s"}
_BE_FOR_SUBJECT = {"i": "am", "you": "are", "we": "are", "they": "are"}


def remove_negation(words: Words, negation: Negation) -> list[Edit] | None:
    """Edits that make a denial affirmative, or None where that is not safe.

    Examples:
        >>> from sibyl_hf.text.edits import splice
        >>> from sibyl_hf.text.negation import find_negations
        >>> words = Words("She doesn't ever want any tea.")
        >>> splice(words.text, remove_negation(words, find_negations(words)[0]))
        'She wants some tea.'
    """
    if not _can_be_affirmed(words, negation):
        return None
    cue = negation.cue.start
    resume = _after_cue_and_companions(words, cue)
    edits = _drop_cue(words, cue, resume) if words.is_word(resume) else None
    if not edits:
        return None
    edited_up_to = max(stop for _, stop, _ in edits)
    end = negation.scope.stop
    if words.phrase(end, end + 2) == ", either":
        end += 2
    for index in range(resume, end):
        if words.start(index) >= edited_up_to:
            edits += _mend_word(words, index, is_last=index == end - 1)
    return edits


def without_cue(words: Words, negation: Negation) -> list[Edit]:
    """The edit that takes a cue out, whatever that does to the grammar. A contraction keeps its verb."""
    first = negation.cue.start
    if words[first] in CONTRACTED:
        return [(words.start(first), words.end(first), match_case(words.written[first], CONTRACTED[words[first]]))]
    return [(words.start(first), words.start(negation.cue.stop), "")]


def _can_be_affirmed(words: Words, negation: Negation) -> bool:
    scope = negation.scope
    if negation.kind not in (Kind.DENIAL, Kind.COMMAND) or len(negation.cue) > 1:
        return False
    if not _NEEDS_NEGATION.isdisjoint(words.at(scope)) or words[scope.stop] in _BUILDS_ON_NEGATION:
        return False
    # "Don't touch anything" has no affirmative: "touch something" is another order.
    has_any = any(word in _WITHOUT_NEGATION for word in words.between(negation.cue.start, scope.stop))
    if negation.kind is Kind.COMMAND and has_any:
        return False
    # "Not red but blue" is a correction. In "not red but it is nice", a verb follows one word after "but".
    is_correction = words[scope.stop] == "but" and not grammar.is_finite_verb(words[scope.stop + 2])
    return not is_correction


def _after_cue_and_companions(words: Words, cue: int) -> int:
    """The first word that stays. In "not even that good" and "not at all good", it is "good"."""
    index = cue + 1
    while words[index] in _GOES_WITH_THE_CUE or _softens_adjective(words, index):
        index += 1
    return index + 2 if words.phrase(index, index + 2) in ("at all", "all that") else index


def _softens_adjective(words: Words, index: int) -> bool:
    return words[index] in ("that", "too") and grammar.is_adjective(words[index + 1])


def _mend_word(words: Words, index: int, is_last: bool) -> list[Edit]:
    """What a word in the old scope needs: "at all" goes, "any" becomes "some", and "or" becomes "and"."""
    word = words[index]
    if word in _GOES_WITH_THE_CUE:
        return [(words.end(index - 1), words.end(index), "")]
    if words.phrase(index, index + 2) in ("at all", "any more"):
        return [(words.end(index - 1), words.end(index + 1), "")]
    if word in _WITHOUT_NEGATION and (word != "either" or is_last):
        return words.replace(index, _WITHOUT_NEGATION[word])
    if word == "or" and words[index + 1] != "not":
        return words.replace(index, "and")
    return []


def _drop_cue(words: Words, cue: int, resume: int) -> list[Edit] | None:
    """Remove the cue and the words up to `resume`, in the way that this cue needs."""
    word = words[cue]
    before = words[cue - 1]
    if word in CONTRACTED:  # "Isn't"
        return _keep_auxiliary(words, cue, resume, CONTRACTED[word])
    if word in ("not", "n't"):
        auxiliary = CONTRACTED.get(f"{before}n't", before)  # Some datasets write "ca n't".
        if auxiliary in _TAKES_NOT:  # "Is not"
            return _keep_auxiliary(words, cue - 1, resume, auxiliary)
        if not words.is_word(cue - 1) or can_precede_not(before):  # "Not good", "definitely not good"
            return _delete(words, cue, resume)
    if word == "never" and words.is_word(cue - 1):  # Without its subject, "Never again" leaves no sentence.
        return _delete(words, cue, resume)
    if word == "no":
        return _replace_no(words, cue, resume)
    return None


def _replace_no(words: Words, cue: int, resume: int) -> list[Edit] | None:
    """As in "had no problem", which becomes "had a problem", and "there are no towels", which gets "some"."""
    before = words[cue - 1]
    noun = words[cue + 1]
    if noun in _TROUBLES and (before in grammar.HAVE or before in grammar.BE or before == "with"):
        return words.replace(cue, "some" if noun.endswith("s") or noun == "trouble" else "a")
    if (before in grammar.HAVE or grammar.is_predicate(words, cue)) and grammar.tag(words[resume]) == "NNS":
        return words.replace(cue, "some")
    return None


def _keep_auxiliary(words: Words, first: int, resume: int, auxiliary: str) -> list[Edit] | None:
    """Replace the words from `first` up to `resume` with the auxiliary alone. "Do" is needed no longer."""
    if auxiliary in grammar.DO:
        return _inflect_main_verb(words, first, resume, auxiliary)
    if words[first] in ("ain't", "aint", "ai"):
        auxiliary = _BE_FOR_SUBJECT.get(words[first - 1], "is")
    written = words.written[first]
    kept = written if auxiliary == words[first] else match_case(written, auxiliary)
    return [(words.start(first), words.end(resume - 1), kept)]


def _inflect_main_verb(words: Words, first: int, resume: int, auxiliary: str) -> list[Edit] | None:
    """Move the tense from "do" to the main verb: "did not really steal" becomes "really stole"."""
    verb = resume if lexicon.inflections(words[resume]) else grammar.skip_adverbs(words, resume, 1)
    forms = lexicon.inflections(words[verb])
    if forms is None:
        return None
    inflected = {"do": words[verb], "does": forms.third_person, "did": forms.past}[auxiliary]
    adverbs = words.written[resume:verb]
    return words.replace(first, " ".join([*adverbs, inflected]), count=verb + 1 - first)


def _delete(words: Words, first: int, resume: int) -> list[Edit]:
    """Delete the words from `first` up to `resume`. A capital passes to the next word, unless that is protected."""
    if HIDDEN in words[resume]:
        return [(words.start(first), words.start(resume), "")]
    initial = words.written[resume][0]
    if words.written[first][0].isupper():
        initial = initial.upper()
    return [(words.start(first), words.start(resume) + 1, initial)]
