"""Contractions and their long forms."""

from __future__ import annotations

import re
from collections.abc import Iterator

import regex

from sibyl_hf.text import grammar as g
from sibyl_hf.text.negation import CONTRACTED
from sibyl_hf.text.words import HIDDEN, Edit, Words, match_case, word_set

_HOSTS = word_set("i you he she it we they that there here what who where how")
_ENDINGS = {"m": "am", "re": "are", "ve": "have", "ll": "will", "d": "would", "s": "is"}
_SHORT = {
    f"{host} {verb}": f"{host}'{ending}"
    for hosts, verb, ending in (
        ("i", "am", "m"),
        ("you we they", "are", "re"),
        ("he she it that there what who here", "is", "s"),
        ("i you we they", "have", "ve"),
        ("i you he she it we they", "will", "ll"),
        ("i you he she we they", "would", "d"),
    )
    for host in hosts.split()
}
_SHORT |= {
    f"{verb} not": short
    for short, verb in CONTRACTED.items()
    if "'" in short and short not in ("ain't", "shan't", "mightn't", "needn't")
}
_CONTRACTIBLE = regex.compile(
    rf"(?<![\w'’{HIDDEN}-])(?:cannot|[a-z]+ (?:am|are|is|have|will|would|not)(?! not\b))(?![\w'’{HIDDEN}-])",
    regex.IGNORECASE,
)
_NEXT_WORD = re.compile(r" +([a-z]+)", re.IGNORECASE)
_LAST_WORD = re.compile(r"(\w+) $")


def expansions(text: str) -> Iterator[list[Edit]]:
    """For each contraction, the edits that write it out. A possessive "'s" is not one."""
    if "'" not in text and "’" not in text:
        return
    words = Words(text)
    for index in [index for index, word in enumerate(words.lower) if "'" in word and len(word) > 1]:
        # Tokenised text writes "do n't" and "it 's".
        first = index - (words[index] == "n't" or words[index].startswith("'"))
        if first >= 0 and (long := _long_form(words, words.phrase(first, index + 1).replace(" ", ""), index)):
            count = index + 1 - first
            if long.endswith("not") and _is_inverted(words, first, index):
                if words[index + 1] not in g.SUBJECTS:
                    continue
                long, count = f"{long.removesuffix('not').strip()} {words.written[index + 1]} not", count + 1
            yield words.replace(first, long, count)


def _is_inverted(words: Words, first: int, last: int) -> bool:
    """Whether the subject follows the verb, as in a question. An order such as "Don't go" has none."""
    opens = not words.is_word(first - 1) or words[first - 1] in g.QUESTION_WORDS | {"and", "but", "so"}
    return opens and g.tag(words[g.skip_adverbs(words, last + 1, 1)]) not in ("VB", "VBP")


def _long_form(words: Words, word: str, index: int) -> str | None:
    if word in CONTRACTED:
        return None if word == "ain't" else "cannot" if word == "can't" else f"{CONTRACTED[word]} not"
    if word == "let's":
        return "let us"
    host, _, ending = word.partition("'")
    if ending not in _ENDINGS or not (host in _HOSTS or (ending == "ve" and host in g.MODALS)):
        return None
    position = g.skip_adverbs(words, index + 1, 1)
    verb, after = words[position], words[position + 1]
    participle = g.tag(verb) in ("VBN", "VBD")
    if ending == "d" and host in g.QUESTION_WORDS:
        return None
    if ending == "d" and (participle or words[index + 1] == "better"):
        return f"{host} had"
    if ending == "s" and (verb in ("been", "got", "had", "become") or (participle and after in g.DETERMINERS)):
        return f"{host} has"
    if ending == "s" and ((participle and after != "by") or (host in g.QUESTION_WORDS and verb in g.SUBJECTS)):
        return None  # "It's finished" may be either verb, and "what's it do" is neither.
    return f"{host} {_ENDINGS[ending]}"


def contractions(text: str) -> Iterator[list[Edit]]:
    """For each pair of words that can be contracted, the edit that does so."""
    apostrophe = "’" if "’" in text else "'"
    for match in _CONTRACTIBLE.finditer(text):
        long = match[0].lower()
        short = "can't" if long == "cannot" else _SHORT.get(long)
        if short and (long.endswith("not") or _can_lean(text, match)) and not text.startswith(" only", match.end()):
            yield [(*match.span(), match_case(match[0], short.replace("'", apostrophe)))]


def _can_lean(text: str, match: regex.Match[str]) -> bool:
    """A verb leans on its subject only if more follows, and "have" only as an auxiliary."""
    following = _NEXT_WORD.match(text, match.end())
    before = _LAST_WORD.search(text[max(match.start() - 12, 0) : match.start()])
    if not following or following[1].lower() in g.SUBORDINATORS | {"and", "or"}:
        return False
    lead = before[1].lower() if before else ""
    is_object = match[0].lower().startswith(("it ", "you ", "that ")) and g.tag(lead).startswith("VB")
    if is_object or lead in g.PARTICLES | g.QUESTION_WORDS or lead in ("than", "as"):
        return False
    return not match[0].lower().endswith("have") or g.tag(following[1].lower()) in ("VBN", "VBD")
