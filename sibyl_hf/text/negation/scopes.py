"""How far a negation reaches: forwards over its scope, and backwards to the start of its clause."""

from __future__ import annotations

from sibyl_hf.text import grammar
from sibyl_hf.text.negation.cues import CONTRACTED, ONE_WORD_CUES
from sibyl_hf.text.words import Words, word_set

_REPORTING = word_set(
    "think thinks thought thinking believe believes believed say says said saying mean means meant claim claims "
    "claimed claiming suggest suggests suggested suggesting imply implies implied implying feel feels felt know knew "
    "suppose agree true that like sure pretend understand see tell told telling hope expect guess"
)
"""The clause after one of these is still denied: "I don't think you are rude"."""
_ANY_AUXILIARY = grammar.AUXILIARIES | CONTRACTED.keys()
_CLAUSE_OPENERS = grammar.ANY_SUBJECT | _ANY_AUXILIARY | grammar.QUESTION_WORDS | grammar.SUBORDINATORS | {"there"}
_BEFORE_A_CLAUSE = grammar.CLAUSE_MARKS | grammar.SUBORDINATORS | word_set(', " “ ` and or')
_SURE_SUBJECTS = word_set("who which i he she we they") | grammar.SUBJECT_AND_BE
"""Unlike "it" and "you", these are never objects."""
_CORRECTIONS = ONE_WORD_CUES | word_set("just only rather more")
"""After a comma or "and", these start a statement of their own: "not slow, just careful"."""

_LONGEST_ASIDE = 4
"""Enough for "to be quite honest". A longer stretch between commas is more often a clause."""
_LONGEST_SUBJECT = 3
"""Enough for "the new manager"."""
_LONGEST_LIST = 8
"""How many words after a comma the "or" that closes a list may come."""


def scope_of(words: Words, cue: range) -> range:
    """The words that a cue governs. They run over lists of like words, and stop at a new clause."""
    start = _after_aside(words, cue)
    is_wrapped_line = words[start] == "\n" and words.is_word(start + 1)
    first = start + 1 if is_wrapped_line else start
    limit = min(len(words), start + grammar.LONGEST_CLAUSE)
    for index in range(first, limit):
        if _ends_scope(words, index, is_first=index == start):
            return range(start, index)
    return range(start, limit)


def _after_aside(words: Words, cue: range) -> int:
    """Where a scope starts: after the cue, and after an aside such as the one in "not, in my view, a fool"."""
    aside_start = cue.stop + 1
    following = words.lower[aside_start : aside_start + _LONGEST_ASIDE + 1]
    if words[cue.stop] == "," and "," in following and grammar.is_predicate(words, cue.start):
        resumed = aside_start + following.index(",") + 1
        if words[resumed] in grammar.ARTICLES or grammar.is_adjective(words[resumed]):
            return resumed
    return cue.stop


def _ends_scope(words: Words, index: int, is_first: bool) -> bool:
    word = words[index]
    if word in grammar.CLAUSE_MARKS:
        return True
    if word in ("just", "only", "simply") and words[index + 1] == "because":
        return True
    if word in (",", "and", "or", "so"):
        return _joins_a_new_statement(words, index)
    if is_first or words[index - 1] in _REPORTING:
        return False
    if word in grammar.SUBORDINATORS:
        return words[index - 1] != "as"  # "It is not as if you are rude" goes on.
    return _runs_on(words, index)


def _joins_a_new_statement(words: Words, joint: int) -> bool:
    """True of the "and" in "not rude and she is kind", but not of the one in "not rude and lazy"."""
    word = words[joint]
    following = joint + 2 if word == "," and words[joint + 1] in ("and", "or") else joint + 1
    if word != "so" and words[following] in _CORRECTIONS:
        return True
    return _opens_clause(words, following) or (word == "," and not _is_in_list(words, joint))


def _opens_clause(words: Words, index: int) -> bool:
    """Whether a subject with its verb, or a verb of its own, starts here."""
    if words[index] in _CLAUSE_OPENERS:
        return True
    for ahead in range(index + 1, index + 1 + _LONGEST_SUBJECT):
        if not words.is_word(ahead) or words[ahead] in ("who", "that", "which", "and", "or"):
            return False
        if words[ahead] in _ANY_AUXILIARY or grammar.tag(words[ahead]) == "VBZ":
            return True
    return False


def _runs_on(words: Words, index: int) -> bool:
    """Whether a new clause starts with no mark before it: "im not stupid you are", "its not bad dont worry"."""
    word = words[index]
    after = words[index + 1]
    if word in ("dont", "don't") and after in ("worry", "say", "listen", "let", "be"):
        return True
    has_subject = word in grammar.SUBJECT_AND_BE or (word in grammar.SUBJECTS and after in grammar.AUXILIARIES)
    return has_subject and grammar.is_adjective(words[index - 1])


def _is_in_list(words: Words, comma: int) -> bool:
    """Whether a comma separates items: "stupid, lazy or rude", or "a dumb, lazy fool"."""
    if grammar.is_adjective(words[comma - 1]) and grammar.is_adjective(words[comma + 1]):
        return True
    for index in range(comma + 1, comma + 1 + _LONGEST_LIST):
        word = words[index]
        if word in ("or", "nor", "and"):
            return not _opens_clause(words, index + 1)
        if word in grammar.CLAUSE_MARKS or word in grammar.SUBJECTS or grammar.is_finite_verb(word):
            return False
    return False


def clause_start(words: Words, cue: range) -> int:
    """The first word of the clause that holds a cue: "he" in "I think he is not rude"."""
    index = cue.start
    if words[index] in ("without", "nor"):  # These open a phrase of their own.
        return index
    has_verb = words[index] in CONTRACTED
    earliest = max(0, cue.start - grammar.LONGEST_CLAUSE)
    while index > earliest:
        before = words[index - 1]
        # "That" opens the clause in "I said that Bob is not", and is the subject in "that is not".
        is_conjunction = before in ("that", "so", "as") and words[index] not in _ANY_AUXILIARY
        if before in _BEFORE_A_CLAUSE or (has_verb and is_conjunction):
            break
        index -= 1
        has_verb = has_verb or grammar.is_finite_verb(before)
        if has_verb and before in _SURE_SUBJECTS:
            break
    return index
