"""Add or remove a negation, grammatically."""

from __future__ import annotations

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import CONTRACTED, Kind, Negation
from sibyl_hf.text.words import HIDDEN, Edit, Words, match_case, word_set

_UNDER_NEGATION = {"some": "any", "something": "anything", "someone": "anyone", "somebody": "anybody"}
_UNDER_NEGATION |= {"somewhere": "anywhere", "already": "yet"}
_WITHOUT_NEGATION = {"any": "some", "anything": "something", "anyone": "someone", "anybody": "somebody"}
_WITHOUT_NEGATION |= {"anywhere": "somewhere", "either": "too"}
_NEEDS_NEGATION = word_set(
    "nor neither bother bothered mind budge until unless whatsoever what-so-ever nearly necessarily exactly afford "
    "stand yet might least slightest bit dime penny cent thing single once worry wish wished miss as more "
    "damn clue longer long matter care much enough quite except but"
)
_QUANTIFIED = word_set("problem problems complaints issues trouble regrets difficulties flaws")
_CLAUSE_ENDS = g.CLAUSE_MARKS | g.SUBORDINATORS | {",", "and", "&"}
MAX_CLAUSE = 40
_DROPPED = word_set("ever anymore even")
RESISTS_NEGATION = word_set(
    "just simply also still only already almost nearly pretty fairly rather somewhat both sometimes often probably "
    "definitely certainly absolutely truly utterly totally easily finally highly surprisingly mostly occasionally "
    "extremely incredibly super insanely amazingly exceptionally remarkably unbelievably relatively reasonably kinda "
    "thoroughly completely strongly"
)
_STAYS_BEFORE = word_set(
    "also still probably definitely certainly just simply often sometimes absolutely overall ultimately however "
    "actually generally honestly"
)
_LINKS = word_set("so then now overall also")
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


def negate_without_subject(words: Words, index: int) -> list[Edit] | None:
    """Edits that negate a verb whose subject is left out: "Loved it", or "and works well"."""
    word, before = words[index], g.skip_adverbs(words, index - 1, -1)
    if words.is_word(before) and words[before] != "and":
        return None
    if word == "its" or word in g.FINITE_BE | g.MODALS:
        edits = _insert_not(words, index)
    elif (found := lexicon.table("verbs").get(word)) and (found[1] != "VBP" or words[before] not in ("and", ",")):
        edits = _put_do(words, index, before, *found)
    else:
        return None
    return edits and edits + _polarity_items(words, index + 1, edits)


def _insert_not(words: Words, index: int) -> list[Edit] | None:
    after = words[index + 1]
    if after in ("always", "sometimes"):
        return words.replace(index + 1, "never")
    if not words.is_word(index + 1) or after in g.SUBJECTS or words[index] in ("may", "might", "must"):
        return None
    negator = "NOT" if words.written[index].isupper() and words.written[index + 1].isupper() else "not"
    if after in ("so", "quite") and words[index + 2] in RESISTS_NEGATION:
        return words.replace(index + 1, "not", 2)
    if after in ("so", "quite") and words[index] != "can":
        return words.replace(index + 1, "not")
    if after in _STAYS_BEFORE and (words[index + 2] in RESISTS_NEGATION or words[index + 2] in ("so", "quite")):
        return words.replace(index + 2, "not")
    if after in _STAYS_BEFORE:
        index += 1
    elif after in RESISTS_NEGATION:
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
    return _put_do(words, index, subject, lemma, form)


def _put_do(words: Words, index: int, subject: int, lemma: str, form: str) -> list[Edit]:
    adverbs = words.lower[subject + 1 : index]
    if adverbs == ["always"]:
        return words.replace(index - 1, "never")
    stays = _STAYS_BEFORE.issuperset(adverbs) or adverbs in (["really"], ["personally"])
    first = index if stays else next((at for at in range(subject + 1, index) if words[at] not in _LINKS), index)
    return words.replace(first, f"{_DO_SUPPORT[form]} not {lemma}", index + 1 - first)


def clause_end(words: Words, index: int) -> int:
    ends = (at for at in range(index, index + MAX_CLAUSE) if words[at] in _CLAUSE_ENDS)
    return next(ends, index + MAX_CLAUSE)


def _polarity_items(words: Words, start: int, made: list[Edit]) -> list[Edit]:
    """Turn "some" into "any", and a closing "too" into "either"."""
    edits, end = [], clause_end(words, start)
    end += 2 * (words.phrase(end, end + 2) == ", too")
    for index in range(start, end):
        if words.start(index) < max(stop for _, stop, _ in made):
            continue
        if words[index] in _UNDER_NEGATION and (words[index] != "already" or index == end - 1):
            edits += words.replace(index, _UNDER_NEGATION[words[index]])
        elif words[index] == "too" and index == end - 1:
            edits += words.replace(index, "either")
        elif words.phrase(index, end) == "as well":
            edits += words.replace(index, "either", 2)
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
    if negation.kind is Kind.COMMAND and not _WITHOUT_NEGATION.keys().isdisjoint(words.lower[cue : scope.stop]):
        return None
    if words[scope.stop] == "but" and not g.is_finite_verb(words[scope.stop + 2]):
        return None
    after = cue + 1
    while words[after] in _DROPPED or (words[after] in ("that", "too") and g.tag(words[after + 1]) == "JJ"):
        after += 1
    after += 2 * (words.phrase(after, after + 2) in ("at all", "all that"))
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
        return _delete(words, cue, after) if words.is_word(cue - 1) else None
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
