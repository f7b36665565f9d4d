"""Negate an opinion: find the verb that asserts it and negate that, or else treat it as a fragment."""

from __future__ import annotations

from typing import NamedTuple

from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.opinions import Opinion
from sibyl_hf.text.rewrites.negate_fragment import negate_fragment
from sibyl_hf.text.rewrites.negate_verb import RESISTS_NEGATION, clause_end, negate_verb, negate_without_subject
from sibyl_hf.text.words import Edit, Words, word_set

_PROVIDING = word_set(
    "makes made make takes take took offers offer offered provides provide provided delivers gives gave produces "
    "gets get got does did serve serves served"
)
_STATING = grammar.BE | grammar.LINKING | grammar.HAVE | grammar.SUBJECT_AND_AUXILIARY | _PROVIDING | {"'s", "would"}
"""Verbs that assert the opinion after them: "is good", "has a good lens", "takes good photos"."""
_PERFORMING = word_set(
    "work works worked fit fits fitted run runs ran perform performs performed play plays played hold holds held "
    "function functions functioned print prints printed cut cuts handles charges cleans drives reads"
)
"""Verbs that an opinion follows as an adverb: "fits perfectly"."""
_JUDGING = word_set("find found finds makes made")
"""Verbs whose object stands before the opinion: "found the menus intuitive"."""
_VERBS_OF_SET_PHRASES = word_set("sucks stinks excels falls")
"""Verbs that open a listed phrase, and that the lexicon may take for nouns."""
_PREDICATE_LEADS = word_set("a an the one of such some")
_HELPERS = grammar.HAVE | grammar.MODALS | grammar.SUBJECT_AND_AUXILIARY

_VERB_REACH = 6
"""How far before an opinion its verb may stand. It is five words back in "is one of the very best"."""
_LONGEST_OBJECT = 3
"""The object of a judging verb, such as "the new menus"."""
_MOST_HELPERS = 2
"""As in "would have loved"."""


class NegatedOpinion(NamedTuple):
    """The edits, and the positions that fall under the new negation. Other opinions there are turned too."""

    edits: list[Edit]
    scope: range


def negate_opinion(words: Words, opinion: Opinion) -> NegatedOpinion | None:
    """Negate the clause or the fragment that asserts an opinion. None where no rule surely fits.

    Examples:
        >>> from sibyl_hf.text.edits import splice
        >>> from sibyl_hf.text.opinions import find_opinions
        >>> words = Words("The room was clean and comfortable.")
        >>> splice(words.text, negate_opinion(words, find_opinions(words)[0]).edits)
        'The room was not clean or comfortable.'
    """
    index = opinion.words.start
    if opinion.part is None or words[index] == "too":  # "Not too slow" is hardly praise.
        return None
    end = clause_end(words, opinion.words.stop)
    if words.phrase(index, end) == "highly recommended" and words.opens_sentence(index):
        return NegatedOpinion(words.replace(index, "not"), opinion.words)

    verb = _asserting_verb(words, opinion)
    if verb is not None:
        scope = range(min(verb, index), _end_of_adjectives(words, end, joints=(",", "and")))
        return _carried_over_list(words, _negate_clause(words, verb, index), opinion, scope)

    edits = None if opinion.part == "r" else negate_fragment(words, opinion.words, end)
    if not edits:
        return None
    if opinion.words.stop < end:  # Its noun follows, so it opens no list of adjectives.
        return NegatedOpinion(edits, range(index, end))
    # Between fragments, a comma starts a new one, which needs a negation of its own.
    return _carried_over_list(words, edits, opinion, range(index, _end_of_adjectives(words, end, joints=("and",))))


def _negate_clause(words: Words, verb: int, opinion: int) -> list[Edit] | None:
    """Edits that negate a verb, and drop an adverb that could not stay before the opinion."""
    if "there" in (words[verb - 1], words[verb].removesuffix("'s")):  # "There is a good bar" would need "no".
        return None
    edits = negate_verb(words, verb) or negate_without_subject(words, verb)
    adverb = opinion - 1
    # An adverb right after the verb has been seen to. This is for "is a pretty good film".
    if edits and words[adverb] in RESISTS_NEGATION and adverb > verb + 1:
        dropping = words.replace(adverb, words.written[opinion], count=2, recase=False)
        edited_up_to = max(stop for start, stop, _ in edits if start < words.start(opinion))
        if all(start >= edited_up_to for start, _, _ in dropping):
            edits += dropping
    return edits


def _carried_over_list(words: Words, edits: list[Edit] | None, opinion: Opinion, scope: range) -> NegatedOpinion | None:
    """Make a negation cover the adjectives that follow: "not cute and comfy" becomes "not cute or comfy"."""
    if not edits or words[scope.stop] == "?":
        return None
    for index in range(opinion.words.stop, scope.stop):
        if words[index] != "and" or not _is_listed_adjective(words, index - 1):
            continue
        following = grammar.after_adverbs(words, index)
        if not grammar.is_noun(words[following + 1]):  # "Not a warm and funny film" keeps its "and".
            edits += words.replace(index, "or")
    return NegatedOpinion(edits, scope)


def _is_listed_adjective(words: Words, index: int) -> bool:
    """Whether a word is an adjective. One such as "fun" counts only at the end of an item."""
    if grammar.is_adjective(words[index]):
        return True
    entries = lexicon.relation("opposites").get(words[index], {})
    ends_item = not words.is_word(index + 1) or words[index + 1] == "and"
    return ends_item and any(part.startswith("a") for part in entries)


def _end_of_adjectives(words: Words, end: int, joints: tuple[str, ...]) -> int:
    """Where a list of adjectives stops, given where its first item does."""
    limit = end + grammar.LONGEST_CLAUSE
    while end < limit and words[end] in joints:
        item = grammar.after_adverbs(words, end)
        if not _is_listed_adjective(words, item):
            break
        item_end = clause_end(words, item)
        has_verb = any(map(grammar.is_finite_verb, words.between(item, item_end)))
        if has_verb or grammar.is_noun(words[item + 1]):  # "And friendly staff helped" is no item.
            break
        end = item_end
    return end


def _asserting_verb(words: Words, opinion: Opinion) -> int | None:
    """The verb to negate: the one that is the opinion or states it, or else the first of its auxiliaries."""
    own_verb = _own_verb(words, opinion)
    verb = _stating_verb(words, opinion.words.start) if own_verb is None else own_verb
    if verb is None:
        return None
    verb = _first_auxiliary(words, verb)
    subject = grammar.before_adverbs(words, verb)
    is_relative = words[subject] in grammar.SUBJECTS and grammar.is_common_noun(words[subject - 1])  # "A film I love"
    is_only_possible = own_verb is None and words[verb] in ("can", "could", "should")  # "It can be good"
    return None if is_relative or is_only_possible else verb


def _own_verb(words: Words, opinion: Opinion) -> int | None:
    """The verb inside an opinion: "love", or "recommend" in "highly recommend"."""
    start = opinion.words.start
    verb = grammar.skip_adverbs(words, start + 1 if words[start] in grammar.SUBJECTS else start, 1)
    word = words[verb]
    if opinion.part == "v":
        return verb
    if opinion.part != "phrase":
        return None
    if word in _PERFORMING:
        return verb
    is_participle = verb > start and word.endswith(("ed", "made", "done", "built", "written"))  # "Well made"
    is_noun = words[verb + 1] in ("of", "up")  # "Waste of time", "thumbs up"
    if is_participle or is_noun:
        return None
    return verb if grammar.tag(word).startswith(("VB", "MD")) or word in _VERBS_OF_SET_PHRASES else None


def _stating_verb(words: Words, opinion: int) -> int | None:
    """The verb before an opinion that says it of something: "is" in "it is a really good film"."""
    index = opinion - 1
    while index > opinion - _VERB_REACH and _may_lead_to_opinion(words[index]):
        index -= 1
    word = words[index]
    if word in grammar.HAVE and words[opinion].endswith("ed"):  # "Has disappointed" is a tense, and no statement.
        return None
    if word in _STATING:
        return index
    after = words[opinion + 1]
    has_no_noun = not words.is_word(opinion + 1) or after in grammar.PARTICLES or after == "and"
    if word == "its" and (has_no_noun or words[index + 1] in grammar.ARTICLES):  # "Its great!", unlike "its great cast"
        return index
    if not has_no_noun:
        return None
    if word in _PERFORMING and index == grammar.before_adverbs(words, opinion):
        return index
    if _PREDICATE_LEADS.isdisjoint(words.between(index + 1, opinion)):
        return _judging_verb(words, object_end=index)
    return None


def _may_lead_to_opinion(word: str) -> bool:
    return word in _PREDICATE_LEADS or grammar.is_adverb(word) or grammar.is_adjective(word)


def _judging_verb(words: Words, object_end: int) -> int | None:
    """The position of "found" in "found the menus intuitive", given that of "menus"."""
    for verb in range(object_end - 1, object_end - 1 - _LONGEST_OBJECT, -1):
        if words[verb] in _JUDGING:
            return verb if words[verb + 1] in grammar.OBJECT_OPENERS else None
    return None


def _first_auxiliary(words: Words, verb: int) -> int:
    """The verb that takes the "not": "would" in "would have loved", and "am" in "am loving"."""
    for _ in range(_MOST_HELPERS):
        previous = grammar.before_adverbs(words, verb)
        helpers = grammar.BE if words[verb].endswith("ing") else _HELPERS
        if words[verb] in grammar.FINITE_BE or words[previous] not in helpers:
            break
        verb = previous
    return verb
