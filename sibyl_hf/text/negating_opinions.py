"""Find the verb or the fragment that asserts an opinion, and negate it."""

from __future__ import annotations

from itertools import takewhile

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negating import MAX_CLAUSE, RESISTS_NEGATION, clause_end, negate_verb, negate_without_subject
from sibyl_hf.text.opinions import Opinion
from sibyl_hf.text.words import HIDDEN, Edit, Words, article, word_set

_PREDICATE_LEAD = word_set("a an the one of such some")
_STATING = word_set(
    "makes made make takes take took offers offer offered provides provide provided delivers gives gave produces "
    "gets get got does did serve serves served"
)
_PERFORMING = word_set(
    "work works worked fit fits fitted run runs ran perform performs performed play plays played hold holds held "
    "function functions functioned print prints printed cut cuts handles charges cleans drives reads"
)
"""Verbs that an opinion follows as an adverb: "fits perfectly"."""
_JUDGING = word_set("find found finds makes made")
_HELPERS = g.HAVE | g.MODALS | g.SUBJECT_AND_AUXILIARY
_EXCLAIMING = ("what a", "what an")
_UNCOUNTED = word_set("value quality service food sound stuff fun work music acting writing support reception life")
_ITEM_MARKS = word_set(", ; and & - : * +")


def negate_opinion(words: Words, opinion: Opinion) -> tuple[list[Edit], range] | None:
    """Edits that negate the clause which asserts an opinion, and the words that then fall under it."""
    index, end = opinion.words.start, clause_end(words, opinion.words.stop)
    if opinion.part is None or words[index] == "too":
        return None
    if words.phrase(index, end) == "highly recommended" and words.opens_sentence(index):
        return words.replace(index, "not"), opinion.words
    if (verb := _asserting_verb(words, opinion)) is not None:
        edits = _negate_clause(words, verb, index)
        return _over_list(words, edits, opinion, min(verb, index), _list_end(words, end, (",", "and")))
    start = None if opinion.part == "r" else _fragment_start(words, index, end)
    if start is None or not (edits := _negate_fragment(words, start, opinion.words, end)):
        return None
    if opinion.words.stop < end:
        return edits, range(index, end)
    return _over_list(words, edits, opinion, index, _list_end(words, end, ("and",)))


def _negate_clause(words: Words, verb: int, index: int) -> list[Edit] | None:
    """Edits that negate a verb, and drop an adverb that could not stay before the opinion at `index`."""
    if "there" in (words[verb - 1], words[verb].removesuffix("'s")):
        return None
    edits = negate_verb(words, verb) or negate_without_subject(words, verb)
    if edits and words[index - 1] in RESISTS_NEGATION and verb < index - 2:  # "Is a pretty good film"
        plain = words.replace(index - 1, words.written[index], 2, recase=False)
        edits += plain if min(plain)[0] >= max(edit[1] for edit in edits if edit[0] < words.start(index)) else []
    return edits


def _over_list(
    words: Words, edits: list[Edit] | None, opinion: Opinion, start: int, end: int
) -> tuple[list[Edit], range] | None:
    """Carry a negation over the adjectives up to `end`, where "and" becomes "or"."""
    if not edits or words[end] == "?":
        return None
    for at in range(opinion.words.stop, end):
        last = g.skip_adverbs(words, at + 1, 1)
        if words[at] == "and" and _is_adjective(words, at - 1) and g.tag(words[last + 1])[:2] != "NN":
            edits += words.replace(at, "or")
    return edits, range(start, end)


def _is_adjective(words: Words, index: int) -> bool:
    word = words[index]
    listed = any(part.startswith("a") for part in lexicon.table("opposites").get(word, ()))
    return g.tag(word) == "JJ" or (listed and (not words.is_word(index + 1) or words[index + 1] == "and"))


def _list_end(words: Words, end: int, joints: tuple[str, ...]) -> int:
    """Where a list of adjectives stops. A clause that only opens with one is no part of it."""
    limit = end + MAX_CLAUSE
    while end < limit and words[end] in joints and _is_adjective(words, first := g.skip_adverbs(words, end + 1, 1)):
        following = clause_end(words, first)
        if g.tag(words[first + 1])[:2] == "NN" or any(map(g.is_finite_verb, words.lower[first:following])):
            break
        end = following
    return end


def _asserting_verb(words: Words, opinion: Opinion) -> int | None:
    """The verb that is the opinion or states it, or else the first of its auxiliaries."""
    index = opinion.words.start
    own = g.skip_adverbs(words, index + (words[index] in g.SUBJECTS), 1)
    is_verb = opinion.part == "v" or (opinion.part == "phrase" and _opens_with_verb(words, index, own))
    if (verb := own if is_verb else _stating_verb(words, index)) is None:
        return None
    for _ in range(2):
        helper = g.skip_adverbs(words, verb - 1, -1)
        if words[helper] in (g.BE if words[verb].endswith("ing") else _HELPERS) and words[verb] not in g.FINITE_BE:
            verb = helper
    subject = g.skip_adverbs(words, verb - 1, -1)
    in_relative = words[subject] in g.SUBJECTS and g.tag(words[subject - 1]) in ("NN", "NNS")
    only_possible = words[verb] in ("can", "could", "should") and not is_verb
    return None if in_relative or only_possible else verb


def _opens_with_verb(words: Words, index: int, own: int) -> bool:
    word = words[own]
    if own > index and word.endswith(("ed", "made", "done", "built", "written")) or words[own + 1] in ("of", "up"):
        return word in _PERFORMING
    return g.tag(word)[:2] in ("VB", "MD") or word in _PERFORMING or word in ("sucks", "stinks", "excels", "falls")


def _stating_verb(words: Words, index: int) -> int | None:
    at = index - 1
    while at > index - 6 and (g.is_adverb(words[at]) or words[at] in _PREDICATE_LEAD or g.tag(words[at]) == "JJ"):
        at -= 1
    word = words[at]
    if word in g.HAVE and words[index].endswith("ed"):
        return None
    if word in g.BE | g.LINKING | g.HAVE | g.SUBJECT_AND_AUXILIARY | _STATING or word in ("'s", "would"):
        return at
    closes = not words.is_word(index + 1) or words[index + 1] in g.PARTICLES | {"and"}
    if word == "its" and (closes or words[at + 1] in g.ARTICLES):
        return at
    if word in _PERFORMING and closes and at == g.skip_adverbs(words, index - 1, -1):
        return at
    judging = next((verb for verb in range(at - 1, at - 4, -1) if words[verb] in _JUDGING), None)
    has_object = judging is not None and words[judging + 1] in g.DETERMINERS | g.OBJECTS
    return judging if has_object and closes and _PREDICATE_LEAD.isdisjoint(words.lower[at + 1 : index]) else None


def _fragment_start(words: Words, index: int, end: int) -> int | None:
    """Where a verbless phrase starts that an opinion opens: "A charming comedy." or "Small, easy to use"."""
    start, sentence = index, g.sentence_start(words, index)
    while start > sentence and (words[start - 1] in g.ARTICLES or words[start - 1] in g.DEGREE):
        start -= 1
    opens = start == sentence or words[start - 1] in _ITEM_MARKS or words.phrase(sentence, start + 1) in _EXCLAIMING
    relative = next((at for at in range(index, end) if words[at] in g.SUBJECTS | g.SUBJECT_AND_AUXILIARY), end)
    own = words.lower[max(sentence, start - 6) : relative if words[index] in ("best", "worst") else end]
    listed = not any(word in g.SUBJECTS | g.ARTICLES for word in words.lower[sentence:start])
    definite = words[start] == "the" and words[index] not in ("best", "worst")
    verbless = not any(map(g.is_finite_verb, own))
    return start if opens and verbless and listed and not definite and end - start < 12 else None


def _negate_fragment(words: Words, start: int, opinion: range, end: int) -> list[Edit] | None:
    """ "Not a charming comedy" and "not easy to use", but "battery life is not great"."""
    stop, stressed = opinion.stop, words[start] in RESISTS_NEGATION and start < opinion.start
    first = words.written[start] if words.written[start].isupper() and words[start] != "a" else words[start]
    if HIDDEN in words.phrase(start, end) or words[start] in ("better", "worse") or words[end] in ("?", "&"):
        return None
    if (words[stop] == "quality" and stop + 1 < end) or (
        words[start - 1] == "and" and g.tag(words[start - 2]) in ("JJ", "VBG")
    ):
        return None
    if words[start - 1] == "what":
        return words.replace(start - 1, "not")
    if words[start] in ("best", "worst"):
        return words.replace(start, f"not the {first}")
    if words[start] in g.ARTICLES or stop == end or words[stop] in g.PARTICLES:
        return words.replace(start, "not" if stressed else f"not {first}")
    nouns = words.lower[stop:end]
    head = list(takewhile(lambda word: word not in ("for", "to"), nouns))
    if head and (head != nouns or head[0] == "little") and len(head) < 3 and g.tag(head[-1]) in ("NN", "NNS"):
        counted = g.tag(head[-1]) == "NN" and head[-1] not in _UNCOUNTED and not head[-1].endswith(("ity", "ing"))
        return words.replace(start, f"not {article(first)} {first}" if counted else f"not {first}")
    if words[end] == "and" and words[g.skip_adverbs(words, end + 1, 1)] not in lexicon.polarity():
        return None
    if len(nouns) > 3 or g.tag(nouns[-1]) == "JJ" or not all(map(_is_plain_noun, nouns)):
        return None
    verb = "are" if g.tag(nouns[-1]) == "NNS" else "is"
    noun, said = words.text[words.start(stop) : words.end(end - 1)], start + stressed
    return words.replace(start, f"{noun} {verb} not {words.phrase(said, stop)}", end - start)


def _is_plain_noun(word: str) -> bool:
    noun = g.tag(word) in ("NN", "NNS", "VBG") or "n" in lexicon.parts_of_speech().get(word, "")
    return noun and word not in lexicon.polarity()
