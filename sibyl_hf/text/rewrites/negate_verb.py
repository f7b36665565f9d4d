"""Negate a verb: put "not" after an auxiliary, or "do not" before any other verb, and mend the rest of the clause."""

from __future__ import annotations

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.lexicon import FiniteVerb
from sibyl_hf.text.words import Edit, Words, word_set

RESISTS_NEGATION = word_set(
    "just simply also still only already almost nearly pretty fairly rather somewhat both sometimes often probably "
    "definitely certainly absolutely truly utterly totally easily finally highly surprisingly mostly occasionally "
    "extremely incredibly super insanely amazingly exceptionally remarkably unbelievably relatively reasonably kinda "
    "thoroughly completely strongly"
)
"""Adverbs that cannot follow "not", or change their sense there: "not pretty good", "not just good"."""
_STAYS_BEFORE_NOT = word_set(
    "also still probably definitely certainly just simply often sometimes absolutely overall ultimately however "
    "actually generally honestly"
)
_LINKS = word_set("so then now overall also")
"""Adverbs that tie a clause to the one before, and are therefore never dropped."""
_CLAUSE_ENDS = grammar.CLAUSE_MARKS | grammar.SUBORDINATORS | {",", "and", "&"}
_NO_SUBJECT = grammar.QUESTION_WORDS | {"to", "and", "or"}
_IS_AFTER = word_set("it this that he she there what")
"""After these words, "'s" is "is" and no possessive."""
_DO_FOR_TAG = {"VBP": "do", "VBZ": "does", "VBD": "did"}
_UNDER_NEGATION = {
    "some": "any",
    "something": "anything",
    "someone": "anyone",
    "somebody": "anybody",
    "somewhere": "anywhere",
}
_CLOSING_UNDER_NEGATION = {"already": "yet", "too": "either", "as well": "either"}
"""These change only at the end of a clause: "I like it too", but not "it is too big"."""


def can_precede_not(word: str) -> bool:
    """Whether an adverb reads well before "not", as in "it is definitely not good"."""
    return word in _STAYS_BEFORE_NOT


def clause_end(words: Words, index: int) -> int:
    """The first position from `index` on that ends a clause, or may."""
    limit = index + grammar.LONGEST_CLAUSE
    return next((position for position in range(index, limit) if words[position] in _CLAUSE_ENDS), limit)


def negate_verb(words: Words, index: int) -> list[Edit] | None:
    """Edits that negate the word at `index`, or None unless it surely is a verb with a subject.

    Examples:
        >>> from sibyl_hf.text.edits import splice
        >>> text = "He wants some tea too."
        >>> splice(text, negate_verb(Words(text), 1))
        'He does not want any tea either.'
    """
    subject = grammar.before_adverbs(words, index)
    holds_its_subject = words[index] in grammar.SUBJECT_AND_AUXILIARY  # "It's"
    if not holds_its_subject and (not words.is_word(subject) or words[subject] in _NO_SUBJECT):
        return None
    if holds_its_subject or _is_auxiliary(words, index):
        return _with_clause_mended(words, index, _put_not_after(words, index))
    verb = lexicon.finite_verb(words[index])
    if verb is None or not _is_verb_of(words, index, subject, verb):
        return None
    return _with_clause_mended(words, index, _put_do_not_before(words, index, subject, verb))


def negate_without_subject(words: Words, index: int) -> list[Edit] | None:
    """Edits that negate a verb whose subject is left out: "Loved it", or "and works well"."""
    word = words[index]
    previous = grammar.before_adverbs(words, index)
    if words.is_word(previous) and words[previous] != "and":
        return None
    if word in grammar.FINITE_BE or word in grammar.MODALS or word == "its":  # "Its" is a common spelling of "it's".
        return _with_clause_mended(words, index, _put_not_after(words, index))
    verb = lexicon.finite_verb(word)
    if verb is None:
        return None
    may_be_infinitive = verb.tag == "VBP" and words[previous] in ("and", ",")  # "Easy to clean and fit"
    if may_be_infinitive:
        return None
    return _with_clause_mended(words, index, _put_do_not_before(words, index, previous, verb))


def _is_auxiliary(words: Words, index: int) -> bool:
    """Whether "not" can follow this verb. It can in "I have seen it", but not in "I have a car"."""
    word = words[index]
    after = words[index + 1]
    if word == "'s":
        return words[index - 1] in _IS_AFTER
    if word in grammar.HAVE:
        return after in ("got", "been") or grammar.is_past_form(words[grammar.after_adverbs(words, index)])
    if word in grammar.DO:
        return grammar.is_base_verb(after)
    return word in grammar.FINITE_BE or word in grammar.MODALS


def _put_not_after(words: Words, index: int) -> list[Edit] | None:
    """Negate an auxiliary, minding the adverb that may follow it."""
    verb = words[index]
    after = words[index + 1]
    second = words[index + 2]
    if after in ("always", "sometimes"):  # "Is always late" becomes "is never late".
        return words.replace(index + 1, "never")
    is_question = after in grammar.SUBJECTS
    stays_undecided = verb in ("may", "might", "must")  # "May not be good" is no opposite of "may be good".
    if is_question or stays_undecided or not words.is_word(index + 1):
        return None
    if after in ("so", "quite"):
        if second in RESISTS_NEGATION:  # "Is so incredibly good" becomes "is not good".
            return words.replace(index + 1, "not", count=2)
        if verb != "can":  # "Is quite good" becomes "is not good". "Cannot" is one word, and is written below.
            return words.replace(index + 1, "not")
    end_of_verb = index
    if can_precede_not(after):  # "Is also good" becomes "is also not good", and so does "is also pretty good".
        if second in RESISTS_NEGATION or second in ("so", "quite"):
            return words.replace(index + 2, "not")
        end_of_verb = index + 1
    elif after in ("both", "only", "almost", "nearly"):  # These can neither follow "not" nor be dropped.
        return None
    elif after in RESISTS_NEGATION:  # "Is pretty good" becomes "is not good".
        return words.replace(index + 1, "not")
    is_shouted = words.written[index].isupper() and words.written[index + 1].isupper()
    negator = "NOT" if is_shouted else "not"
    return words.insert_after(end_of_verb, negator if words[end_of_verb] == "can" else f" {negator}")


def _is_verb_of(words: Words, index: int, subject: int, verb: FiniteVerb) -> bool:
    """Whether a word that can be a verb surely is one, with the word at `subject` as its subject."""
    previous = words[subject]
    in_noun_phrase = previous in grammar.DETERMINERS and previous not in ("this", "these")  # "The plays"
    has_another_verb = grammar.is_finite_verb(previous) or words[index + 1] in grammar.AUXILIARIES  # "Kids plays are"
    if verb.base == "be" or in_noun_phrase or has_another_verb:
        return False
    if verb.tag == "VBP":
        return _agrees_with_plural(words, index, subject)
    return _agrees_when_inflected(words, index, subject, verb)


def _agrees_with_plural(words: Words, index: int, subject: int) -> bool:
    """As in "we like" and "the kids enjoy". In "do you like" and "makes you laugh", another verb came first."""
    if words[subject] in ("i", "you", "we", "they", "these") and not grammar.is_finite_verb(words[subject - 1]):
        return True
    return grammar.tag(words[subject]) == "NNS" and grammar.is_base_verb(words[index])


def _agrees_when_inflected(words: Words, index: int, subject: int, verb: FiniteVerb) -> bool:
    """As in "she walks" and "the driver helped us". After a noun, "walks" may be a noun and "helped" a participle."""
    word = words[index]
    after = words[index + 1]
    if words[subject] in grammar.SUBJECTS:
        return True
    is_mostly_this_verb = grammar.tag(word) == verb.tag or word in grammar.LINKING or word == "works"
    if words[subject] == "this":
        return is_mostly_this_verb
    is_past = verb.tag == "VBD"
    subject_tag = grammar.tag(words[subject])
    noun_agrees = subject_tag in ("NN", "NNP", "") or (is_past and subject_tag == "NNS")
    is_passive = after == "by"
    return noun_agrees and not is_passive and (is_mostly_this_verb or (is_past and after in grammar.OBJECT_OPENERS))


def _put_do_not_before(words: Words, index: int, subject: int, verb: FiniteVerb) -> list[Edit]:
    """Negate a full verb. "I really liked" becomes "I really did not like", but "I highly rate" loses its adverb."""
    adverbs = words.lower[subject + 1 : index]
    if adverbs == ["always"]:
        return words.replace(index - 1, "never")
    first = index
    if not all(map(can_precede_not, adverbs)) and adverbs not in (["really"], ["personally"]):
        first = next((position for position in range(subject + 1, index) if words[position] not in _LINKS), index)
    return words.replace(first, f"{_DO_FOR_TAG[verb.tag]} not {verb.base}", count=index + 1 - first)


def _with_clause_mended(words: Words, verb: int, edits: list[Edit] | None) -> list[Edit] | None:
    """Add the edits that the rest of a negated clause needs: "some" becomes "any", and a closing "too" "either"."""
    if not edits:
        return None
    end = clause_end(words, verb + 1)
    if words.phrase(end, end + 2) == ", too":
        end += 2
    edited_up_to = max(stop for _, stop, _ in edits)
    for index in range(verb + 1, end):
        if words.start(index) < edited_up_to:
            continue
        rest = words.phrase(index, end)
        if words[index] in _UNDER_NEGATION:
            edits += words.replace(index, _UNDER_NEGATION[words[index]])
        elif rest in _CLOSING_UNDER_NEGATION:
            edits += words.replace(index, _CLOSING_UNDER_NEGATION[rest], count=len(rest.split()))
    return edits
