"""Add or remove a negation, grammatically."""

from __future__ import annotations

from sibyl_hf.language import grammar as g
from sibyl_hf.language import lexicon
from sibyl_hf.language.negation import CONTRACTED, Kind, Negation
from sibyl_hf.language.opinions import Opinion
from sibyl_hf.language.words import HIDDEN, Edit, Words, match_case, word_set

_UNDER_NEGATION = {"some": "any", "something": "anything", "someone": "anyone", "somebody": "anybody"}
_UNDER_NEGATION |= {"somewhere": "anywhere", "already": "yet"}
_WITHOUT_NEGATION = {"any": "some", "anything": "something", "anyone": "someone", "anybody": "somebody"}
_WITHOUT_NEGATION |= {"anywhere": "somewhere", "either": "too"}
_NEEDS_NEGATION = word_set(
    "nor neither bother bothered mind budge until unless whatsoever nearly necessarily exactly afford stand "
    "yet might least slightest bit dime penny cent thing single once worry wish wished miss as more "
    "damn clue longer long matter care much enough quite except but"
)
_QUANTIFIED = word_set("problem problems complaints issues trouble regrets difficulties flaws")
_CLAUSE_ENDS = g.CLAUSE_MARKS | g.SUBORDINATORS | {",", "and", "&"}
_MAX_CLAUSE = 40
_DROPPED = word_set("ever anymore even")
_RESISTS_NEGATION = word_set(
    "just simply also still only already almost nearly pretty fairly rather somewhat both sometimes often probably "
    "definitely certainly absolutely truly utterly totally easily finally highly surprisingly mostly occasionally"
)
_STAYS_BEFORE = word_set("also still probably definitely certainly just simply often sometimes absolutely")
_PREDICATE_LEAD = word_set("a an the one of such some")
_STATING = word_set("makes made make takes take took offers offer provides provide delivers gives gave produces")
_DO_SUPPORT = {"VBZ": "does", "VBD": "did", "VBP": "do"}
_ASSERTIVE = word_set("it this that he she there what")


def negate_verb(words: Words, index: int) -> list[Edit] | None:
    """Edits that negate the finite verb at `index`, or None if there is none that surely can be."""
    word, after = words[index], words[index + 1]
    subject = g.skip_adverbs(words, index - 1, -1)
    contracted = word in g.SUBJECT_AND_AUXILIARY
    if not contracted and (not words.is_word(subject) or words[subject] in g.QUESTION_WORDS | {"to", "and", "or"}):
        return None
    helps = g.tag(words[g.skip_adverbs(words, index + 1, 1)]) in ("VBN", "VBD") or after in ("got", "been")
    if (
        contracted
        or word in g.FINITE_BE | g.MODALS
        or (word == "'s" and words[index - 1] in _ASSERTIVE)
        or (word in g.HAVE and helps)
        or (word in g.DO and g.tag(after) in ("VB", "VBP"))
    ):
        edits = _insert_not(words, index)
    else:
        edits = _support_with_do(words, index, subject)
    return edits and edits + _polarity_items(words, index + 1, edits)


def negate_opinion(words: Words, opinion: Opinion) -> tuple[list[Edit], range] | None:
    """Edits that negate the clause which asserts an opinion, and the words that then fall under it."""
    index, end = opinion.words.start, _clause_end(words, opinion.words.stop)
    if opinion.part is None or words[index] == "too":
        return None
    is_verb = opinion.part == "v" or (opinion.part == "phrase" and g.may_be_finite(words[index]))
    verb = index + 1 if words[index] == "i" else index if is_verb else _asserting_verb(words, index)
    if verb < 0 or (is_verb and words.opens_sentence(index) and words[index] != "i"):
        start = _fragment_start(words, index, end) if not is_verb and opinion.part != "r" else None
        edits = None if start is None else _negate_fragment(words, start, opinion.words.stop, end)
        return (edits, range(index, end)) if edits else None
    while (
        end < index + _MAX_CLAUSE
        and words[end] in (",", "and")
        and g.tag(words[g.skip_adverbs(words, end + 1, 1)]) == "JJ"
    ):
        end = _clause_end(words, end + 1)
    if (
        words[end] == "?"
        or words[verb - 1] == "there"
        or words[verb] == "there's"
        or not (edits := negate_verb(words, verb))
    ):
        return None
    for at in range(opinion.words.stop, end):
        last = g.skip_adverbs(words, at + 1, 1)
        if words[at] == "and" and g.tag(words[at - 1]) == "JJ" and g.tag(words[last + 1])[:2] != "NN":
            edits += words.replace(at, "or")
    return edits, range(min(verb, index), end)


def _asserting_verb(words: Words, index: int) -> int:
    """The verb that directly states the word at `index`, with the first of its auxiliaries, or -1."""
    at = index - 1
    while at > index - 6 and (g.is_adverb(words[at]) or words[at] in _PREDICATE_LEAD or g.tag(words[at]) == "JJ"):
        at -= 1
    word = words[at]
    if word in g.HAVE and words[index].endswith("ed"):
        return -1
    if not (word in g.BE | g.LINKING | g.HAVE | g.SUBJECT_AND_AUXILIARY | _STATING or word in ("'s", "would")):
        return -1
    helper = g.skip_adverbs(words, at - 1, -1)
    return helper if words[helper] in g.HAVE | g.MODALS | g.SUBJECT_AND_AUXILIARY else at


def _fragment_start(words: Words, index: int, end: int) -> int | None:
    """Where a verbless phrase starts that an opinion opens: "A charming comedy." or "Small, easy to use"."""
    start, sentence = index, g.sentence_start(words, index)
    while start > sentence and (words[start - 1] in ("a", "an") or words[start - 1] in g.DEGREE):
        start -= 1
    opens = start == sentence or words[start - 1] in (",", ";", "and", "&")
    verbless = not any(map(g.is_finite_verb, words.lower[max(sentence, start - 6) : end]))
    listed = start == sentence or not any(word in g.SUBJECTS | g.ARTICLES for word in words.lower[sentence:start])
    return start if opens and verbless and listed and end - start < 9 and words[end] != "?" else None


def _negate_fragment(words: Words, start: int, stop: int, end: int) -> list[Edit] | None:
    """ "Not a charming comedy" and "not easy to use", but "battery life is not great"."""
    if HIDDEN in words.phrase(start, end) or words[start] in _RESISTS_NEGATION | {"best", "worst", "better", "worse"}:
        return None
    if words[end] in ("and", "&") and g.tag(words[g.skip_adverbs(words, end + 1, 1)]) == "JJ" and stop == end:
        return None
    if (words[stop] == "quality" and stop + 1 < end) or (
        words[start - 1] == "and" and g.tag(words[start - 2]) in ("JJ", "VBG")
    ):
        return None
    if words[start] in ("a", "an") or stop == end or words[stop] in g.PARTICLES:
        return words.replace(start, f"not {words.written[start] if words.written[start].isupper() else words[start]}")
    if end - stop > 3 or not all(
        g.tag(word) in ("NN", "NNS", "VBG") or "n" in lexicon.parts_of_speech().get(word, "")
        for word in words.lower[stop:end]
    ):
        return None
    verb = "are" if g.tag(words[end - 1]) == "NNS" else "is"
    noun = words.text[words.start(stop) : words.end(end - 1)]
    return words.replace(start, f"{noun} {verb} not {words.phrase(start, stop)}", end - start)


def _insert_not(words: Words, index: int) -> list[Edit] | None:
    after = words[index + 1]
    if after in ("always", "sometimes"):
        return words.replace(index + 1, "never")
    if not words.is_word(index + 1) or after in g.SUBJECTS or words[index] in ("may", "might", "must"):
        return None
    negator = "NOT" if words.written[index].isupper() and words.written[index + 1].isupper() else "not"
    if after in ("so", "quite") and words[index] != "can":
        return words.replace(index + 1, "not")
    if after in _STAYS_BEFORE and words[index + 2] in _RESISTS_NEGATION:
        return None
    if after in _STAYS_BEFORE:
        index += 1
    elif after in _RESISTS_NEGATION:
        return None if after in ("both", "only", "almost", "nearly") else words.replace(index + 1, "not")
    return [(words.end(index), words.end(index), negator if words[index] == "can" else f" {negator}")]


def _support_with_do(words: Words, index: int, subject: int) -> list[Edit] | None:
    word, before = words[index], words[subject]
    lemma, form = lexicon.table("verbs").get(word, (None, None))
    if lemma is None or lemma == "be" or before in g.DETERMINERS - {"this", "these"} or g.is_finite_verb(before):
        return None
    if form == "VBP":
        agrees = before in ("i", "you", "we", "they", "these") and not g.is_finite_verb(words[subject - 1])
        agrees = agrees or (g.tag(before) == "NNS" and g.tag(word) in ("VB", "VBP"))
    else:
        sure = g.tag(word) == form or word in g.LINKING or word == "works"
        pronoun = before in g.SUBJECTS or (before == "this" and sure)
        noun = g.tag(before) in ("NN", "NNP", "") or (form == "VBD" and g.tag(before) == "NNS")
        has_object = words[index + 1] in g.DETERMINERS or words[index + 1] in g.OBJECTS
        agrees = pronoun or (noun and (sure or (has_object and form == "VBD")) and words[index + 1] != "by")
    if not agrees or words[index + 1] in g.AUXILIARIES:
        return None
    adverbs = words.lower[subject + 1 : index]
    if adverbs == ["always"]:
        return words.replace(index - 1, "never")
    first = index if _STAYS_BEFORE.issuperset(adverbs) or adverbs in (["really"], ["personally"]) else subject + 1
    return words.replace(first, f"{_DO_SUPPORT[form]} not {lemma}", index + 1 - first)


def _clause_end(words: Words, index: int) -> int:
    ends = (at for at in range(index, index + _MAX_CLAUSE) if words[at] in _CLAUSE_ENDS)
    return next(ends, index + _MAX_CLAUSE)


def _polarity_items(words: Words, start: int, made: list[Edit]) -> list[Edit]:
    """Turn "some" into "any", and a closing "too" into "either"."""
    edits, end = [], _clause_end(words, start)
    end += 2 * (words.phrase(end, end + 2) == ", too")
    for index in range(start, end):
        if words.start(index) < max(stop for _, stop, _ in made):
            continue
        if words[index] in _UNDER_NEGATION and (words[index] != "already" or index == end - 1):
            edits += words.replace(index, _UNDER_NEGATION[words[index]])
        elif words[index] == "too" and index == end - 1:
            edits += words.replace(index, "either")
    return edits


def remove_negation(words: Words, negation: Negation) -> list[Edit] | None:
    """Edits that make a denial affirmative and leave no debris, or None where that is not safe."""
    cue, scope = negation.cue.start, negation.scope
    if negation.kind not in (Kind.DENIAL, Kind.COMMAND) or len(negation.cue) > 1:
        return None
    if not _NEEDS_NEGATION.isdisjoint(words.lower[scope.start : scope.stop]) or words[scope.stop] in (
        "nor",
        "until",
        "unless",
        "-",
        "--",
        "except",
    ):
        return None
    if words[scope.stop] == "but" and not g.is_finite_verb(words[scope.stop + 2]):
        return None
    after = cue + 1
    while words[after] in _DROPPED or (words[after] in ("that", "too") and g.tag(words[after + 1]) == "JJ"):
        after += 1
    after += 2 * (words.phrase(after, after + 2) == "at all")
    edits = _drop_cue(words, cue, after) if words.is_word(after) else None
    if not edits:
        return None
    done = max(stop for _, stop, _ in edits)
    end = scope.stop + 2 * (words.phrase(scope.stop, scope.stop + 2) == ", either")
    for index in range(after, end):
        word = words[index]
        if words.start(index) < done:
            continue
        if word in _DROPPED or words.phrase(index, index + 2) in ("at all", "any more"):
            edits.append((words.end(index - 1), words.end(index + (word not in _DROPPED)), ""))
        elif word in _WITHOUT_NEGATION and (word != "either" or index == end - 1):
            edits += words.replace(index, _WITHOUT_NEGATION[word])
        elif word == "or" and words[index + 1] != "not":
            edits += words.replace(index, "and")
    return edits


def _drop_cue(words: Words, cue: int, after: int) -> list[Edit] | None:
    """Remove the cue and the words up to `after`, and mend the verb."""
    word, before = words[cue], words[cue - 1]
    fused = word in CONTRACTED
    if word in ("not", "n't") and not fused:
        auxiliary, first = CONTRACTED.get(before + "n't", before), cue - 1
        if auxiliary not in g.AUXILIARIES | g.SUBJECT_AND_AUXILIARY | {"'s"}:
            return _delete(words, cue, after) if not words.is_word(cue - 1) or before in _STAYS_BEFORE else None
    elif fused:
        auxiliary, first = CONTRACTED[word], cue
    elif word == "never":
        return _delete(words, cue, after) if not words.opens_sentence(cue) else None
    elif word == "no" and words[cue + 1] in _QUANTIFIED and (before in g.HAVE | g.BE or before == "with"):
        return words.replace(cue, "some" if words[cue + 1].endswith(("s", "trouble")) else "a")
    elif word == "no" and (before in g.HAVE or g.is_predicate(words, cue)) and g.tag(words[after]) == "NNS":
        return words.replace(cue, "some")
    else:
        return None
    if auxiliary in g.DO:
        return _restore_verb(words, first, after, auxiliary)
    if word in ("ain't", "aint") or before == "ai":
        auxiliary = {"i": "am", "you": "are", "we": "are", "they": "are"}.get(words[first - 1], "is")
    kept = words.written[first] if auxiliary == words[first] else match_case(words.written[first], auxiliary)
    return [(words.start(first), words.end(after - 1), kept)]


def _delete(words: Words, first: int, after: int) -> list[Edit] | None:
    if HIDDEN in words[after]:
        return [(words.start(first), words.start(after), "")]
    following = words.written[after]
    opening = following[0].upper() if words.written[first][0].isupper() else following[0]
    return [(words.start(first), words.start(after) + 1, opening)]


def _restore_verb(words: Words, first: int, after: int, auxiliary: str) -> list[Edit] | None:
    """ "Did not really steal" becomes "really stole"."""
    verb = g.skip_adverbs(words, after, 1) if words[after] not in lexicon.table("inflections") else after
    forms = lexicon.table("inflections").get(words[verb])
    if forms is None:
        return None
    inflected = {"do": words[verb], "does": forms[0], "did": forms[1]}[auxiliary]
    return words.replace(first, " ".join([*words.written[after:verb], inflected]), verb + 1 - first)


def without_cue(words: Words, negation: Negation) -> list[Edit]:
    """The edit that takes a cue out, whatever that does to the grammar. A contraction keeps its verb."""
    first, last = negation.cue.start, negation.cue.stop - 1
    if words[first] in CONTRACTED:
        return [(words.start(first), words.end(first), match_case(words.written[first], CONTRACTED[words[first]]))]
    return [(words.start(first), words.start(last + 1), "")]
