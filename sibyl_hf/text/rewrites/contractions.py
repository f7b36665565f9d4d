"""Contractions and their long forms."""

from __future__ import annotations

import re
from collections.abc import Iterator

import regex

from sibyl_hf.text import grammar
from sibyl_hf.text.negation import CONTRACTED
from sibyl_hf.text.words import HIDDEN, Edit, Words, match_case, word_set

_HOSTS = word_set("i you he she it we they that there here what who where how")
"""Words on which a verb leans. After any other, "'s" may be a possessive."""
_VERB_OF_ENDING = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_USUAL_HOSTS_OF_ENDING = {
    "m": "i",
    "re": "you we they",
    "s": "he she it that there what who here",
    "ve": "i you we they",
    "ll": "i you he she it we they",
    "d": "i you he she we they",
}
_UNUSUAL_NEGATIVES = ("ain't", "shan't", "mightn't", "needn't")

_SHORT_FORMS = {
    f"{host} {_VERB_OF_ENDING[ending]}": f"{host}'{ending}"
    for ending, hosts in _USUAL_HOSTS_OF_ENDING.items()
    for host in hosts.split()
}
_SHORT_FORMS |= {
    f"{verb} not": short for short, verb in CONTRACTED.items() if "'" in short and short not in _UNUSUAL_NEGATIVES
}
_SHORT_FORMS["cannot"] = "can't"

# "It is not" becomes "it isn't", so a verb before "not" does not lean on its subject.
_CONTRACTIBLE = regex.compile(
    rf"(?<![\w'’{HIDDEN}-])(?:cannot|[a-z]+ (?:am|are|is|have|will|would|not)(?! not\b))(?![\w'’{HIDDEN}-])",
    regex.IGNORECASE,
)
_NEXT_WORD = re.compile(r" +([a-z]+)", re.IGNORECASE)
_LAST_WORD = re.compile(r"(\w+) $")
_LOOK_BACK = 12
"""Enough characters for the preposition or verb before a pronoun."""


def expansions(text: str) -> Iterator[list[Edit]]:
    """For each contraction, the edits that write it out.

    Examples:
        >>> list(expansions("Ann's sure it's fine"))
        [[(11, 15, 'it is')]]
    """
    if "'" not in text and "’" not in text:
        return
    words = Words(text)
    for last, word in enumerate(words.lower):
        if "'" not in word or word == "'":
            continue
        is_split_off = word == "n't" or word.startswith("'")  # Some datasets write "do n't" and "it 's".
        first = last - 1 if is_split_off else last
        edits = _expand(words, first, last) if first >= 0 else None
        if edits:
            yield edits


def _expand(words: Words, first: int, last: int) -> list[Edit] | None:
    long = _long_form(words, "".join(words.between(first, last + 1)), last)
    if long is None:
        return None
    count = last + 1 - first
    if not (long.endswith("not") and _is_inverted(words, first, last)):
        return words.replace(first, long, count)
    # "Don't you" becomes "do you not". The end of a longer subject is not known.
    if words[last + 1] not in grammar.SUBJECTS:
        return None
    auxiliary = long.removesuffix("not").strip()
    return words.replace(first, f"{auxiliary} {words.written[last + 1]} not", count + 1)


def _is_inverted(words: Words, first: int, last: int) -> bool:
    """Whether the subject follows the verb, as in a question. An order such as "Don't go" has none."""
    before = words[first - 1]
    opens_clause = not words.is_word(first - 1) or before in grammar.QUESTION_WORDS or before in ("and", "but", "so")
    return opens_clause and not grammar.is_base_verb(words[grammar.after_adverbs(words, last)])


def _long_form(words: Words, contraction: str, last: int) -> str | None:
    if contraction == "ain't":  # It stands for "am", "is", "are" or "have".
        return None
    if contraction == "can't":
        return "cannot"
    if contraction == "let's":
        return "let us"
    if contraction in CONTRACTED:
        return f"{CONTRACTED[contraction]} not"
    host, _, ending = contraction.partition("'")
    is_known_host = host in _HOSTS or (ending == "ve" and host in grammar.MODALS)  # "Could've"
    if ending not in _VERB_OF_ENDING or not is_known_host:
        return None
    verb: str | None = _VERB_OF_ENDING[ending]
    if ending == "d":
        verb = _had_or_would(words, host, last)
    elif ending == "s":
        verb = _has_or_is(words, host, last)
    return None if verb is None else f"{host} {verb}"


def _had_or_would(words: Words, host: str, last: int) -> str | None:
    if host in grammar.QUESTION_WORDS:  # In "where'd you go", it is "did".
        return None
    is_perfect = grammar.is_past_form(words[grammar.after_adverbs(words, last)])  # "I'd seen"
    return "had" if is_perfect or words[last + 1] == "better" else "would"


def _has_or_is(words: Words, host: str, last: int) -> str | None:
    position = grammar.after_adverbs(words, last)
    following = words[position]
    if following in ("been", "got", "had", "become"):
        return "has"
    if grammar.is_past_form(following):
        if words[position + 1] in grammar.DETERMINERS:  # "She's written a book"
            return "has"
        if words[position + 1] != "by":  # "It's finished" may be either.
            return None
    if host in grammar.QUESTION_WORDS and following in grammar.SUBJECTS:  # In "what's it do", it is "does".
        return None
    return "is"


def contractions(text: str) -> Iterator[list[Edit]]:
    """For each pair of words that can be contracted, the edit that does so.

    Examples:
        >>> list(contractions("It is what it is"))
        [[(0, 5, "It's")]]
    """
    apostrophe = "’" if "’" in text else "'"
    for match in _CONTRACTIBLE.finditer(text):
        long = match[0].lower()
        short = _SHORT_FORMS.get(long)
        if short is None or text.startswith(" only", match.end()):  # "Not only" is stressed.
            continue
        if long.endswith("not") or _verb_can_lean(text, match):
            yield [(match.start(), match.end(), match_case(match[0], short.replace("'", apostrophe)))]


def _verb_can_lean(text: str, match: regex.Match[str]) -> bool:
    """A verb leans on its subject only if more of its clause follows, and "have" only as an auxiliary."""
    host, verb = match[0].lower().split()
    next_word = _NEXT_WORD.match(text, match.end())
    if next_word is None:
        return False
    after = next_word[1].lower()
    if after in grammar.SUBORDINATORS or after in ("and", "or"):
        return False
    last_word = _LAST_WORD.search(text[max(match.start() - _LOOK_BACK, 0) : match.start()])
    before = last_word[1].lower() if last_word else ""
    is_object = host in ("it", "you", "that") and grammar.tag(before).startswith("VB")  # "Cleaning it is easy"
    is_stressed = before in grammar.QUESTION_WORDS or before in ("than", "as")  # "Who you are matters"
    if is_object or is_stressed or before in grammar.PARTICLES:  # "Some of it is good"
        return False
    return verb != "have" or grammar.is_past_form(after)
