"""The opinions in a text: which way each points, and how to say the opposite."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cache

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import Kind, Negation, find_negations
from sibyl_hf.text.words import Words, word_set

_NEGATION_REACH = 6
_HYPOTHETICAL = word_set("if wish unless hoped hoping hope expected expecting supposed whether tries trying wants")
_UNREAL = word_set("could should might")
_BRIDGES = word_set("to be been too that all at as much a an the think it is was 's one of any so")
_EXPECTED = word_set("work works worked working buy fit last function")
"""Words that give an opinion only when they are denied."""
_RETURNING = word_set("be go come return buy order purchase stay eat use visit")
_VERDICT = re.compile(
    r"(?:be (?:going |coming )?|go |come )back\b|(?:be returning|return)(?= again| here| \W|$)"
    r"|(?:buy|order|purchase|stay|eat|use|visit) (?:\w+ ){0,3}again\b"
)
"""After "will" or "would", these say that the writer was satisfied."""
_STARS = dict.fromkeys(("1", "2", "one", "two", "zero"), -1) | dict.fromkeys(("4", "5", "four", "five"), 1)
_WEAK = 0.5
"""The weight of a polar word outside the curated list. Many describe the subject, not the writer's view."""


@dataclass(frozen=True)
class Opinion:
    """A word or phrase of praise or blame.

    `sign` is 1 or -1 after negation. `opposites` is empty where no safe opposite is known.
    """

    words: range
    sign: int
    weight: float
    opposites: list[str]
    part: str | None = None
    negation: Negation | None = None


@cache
def _phrases() -> dict[str, list[tuple[list[str], int, str]]]:
    """Opinion phrases and idioms (of sign 0) by their first word, longest first."""
    entries = [
        (phrase.split(), 0, "") for line in lexicon.sections("opinions")["idioms"] for phrase in line.split(", ")
    ]
    for line in lexicon.sections("opinions")["phrases"]:
        phrase, _, opposite = line[2:].partition(" > ")
        entries.append((phrase.split(), 1 if line[0] == "+" else -1, opposite))
    found: dict[str, list[tuple[list[str], int, str]]] = {}
    for entry in sorted(entries, key=lambda entry: -len(entry[0])):
        found.setdefault(entry[0][0], []).append(entry)
    return found


@cache
def _ratings() -> dict[str, int]:
    """Scores such as "9/10", and the words that may end a number of stars."""
    scores = {f"{n}/{top}": (2 * n > top + 2) - (2 * n < top) for top in (5, 10) for n in range(top + 1)}
    return scores | {"star": 0, "stars": 0}


@cache
def _triggers() -> frozenset[str]:
    return frozenset(
        [*_phrases(), *lexicon.polarity(), *lexicon.emoji_signs(), *_ratings(), *_EXPECTED, *_RETURNING, "too"]
    )


def find_opinions(words: Words, negations: list[Negation] | None = None) -> list[Opinion]:
    """Every opinion in a text, in order."""
    negations = find_negations(words) if negations is None else negations
    governing = {index: negation for negation in negations for index in negation.scope}
    triggers, found, done = _triggers(), [], 0
    for index in [index for index, word in enumerate(words.lower) if word in triggers]:
        opinion = None if index < done else _phrase_at(words, index) or _word_at(words, index)
        if opinion is None and index >= done and words[index] in _EXPECTED and index in governing:
            opinion = Opinion(range(index, index + 1), 1, _WEAK, [])
        if opinion is None:
            continue
        done = opinion.words.stop
        if opinion.sign:
            found.append(_in_context(words, opinion, governing.get(index)))
    return found


def _phrase_at(words: Words, index: int) -> Opinion | None:
    promised = words[index] in _RETURNING and _is_promised(words, index)
    if promised and (verdict := _VERDICT.match(words.phrase(index, index + 5))):
        return Opinion(range(index, index + len(verdict[0].split())), 1, 1.0, [], "v")
    for phrase, sign, opposite in _phrases().get(words[index], ()):
        if words.lower[index : index + len(phrase)] == phrase:
            return Opinion(
                range(index, index + len(phrase)),
                sign,
                1.0,
                [opposite] * bool(opposite),
                "phrase" if opposite else None,
            )
    stars = words[index] in ("star", "stars") and _STARS.get(words[index - 1])
    if sign := stars or _ratings().get(words[index]) or lexicon.emoji_signs().get(words[index]) or 0:
        return Opinion(range(index, index + 1), sign, 1.0, [])
    after = words[index + 1]
    if words[index] == "too" and (g.tag(after) in ("JJ", "VBN") or after in ("much", "many", "often")):
        return Opinion(range(index, index + 2), -1, 1.0, [])
    return None


def _is_promised(words: Words, index: int) -> bool:
    before = words[g.skip_adverbs(words, index - 1, -1)]
    return before in ("will", "would", "won't", "wont", "wouldn't", "wo", "n't") or before.endswith(("'ll", "'d"))


def _word_at(words: Words, index: int) -> Opinion | None:
    word, here = words[index], range(index, index + 1)
    sign = lexicon.polarity().get(word)
    if not sign:
        return None
    entries = lexicon.table("opposites").get(word)
    brand = words.written[index].istitle() and words[index + 1] in g.FINITE_BE | g.HAVE
    if brand or (words.is_name(index) and not (entries and "a" in entries and _opens_item(words, index))):
        return Opinion(here, sign, _WEAK, [])
    if not entries:
        return None if word in ("like", "well", "pretty", "work", "right") else Opinion(here, sign, _WEAK, [])
    if "a*" in entries:  # Its opposite is only a general one, which cannot take over a complement.
        listed = (
            not words.is_word(index + 1) or "and" in (words[index - 1], words[index + 1]) or words[index - 1] == ","
        )
        free = words[index + 1] not in g.PARTICLES and (listed or g.is_predicate(words, index))
        return Opinion(here, sign, _WEAK, entries["a*"] if free else [], "a")
    part = _part(words, index, entries)
    if part is None:
        return None if word in ("like", "likes") or "a?" in entries else Opinion(here, sign, _WEAK, [])
    if (
        words.phrase(index, index + 2) in lexicon.compounds()
        and part != "v"
        and word not in ("good", "bad", "great", "easy")
    ):
        return None
    return Opinion(here, sign, 1.0, entries[part], part[0])


def _opens_item(words: Words, index: int) -> bool:
    """Whether a word starts a sentence or an item of a list."""
    before = g.skip_adverbs(words, index - 1, -1)
    return not words.is_word(before) or words[before] == "and"


def _part(words: Words, index: int, entries: dict[str, list[str]]) -> str | None:
    """Which of a word's entries applies here, if any surely does."""
    before, after = words[index - 1], words[index + 1]
    head = words[g.skip_adverbs(words, index - 1, -1)]
    if "v" in entries and not g.is_predicate(words, index):
        opens = not head[-1:].isalnum() and not words[index].startswith("like") and after in g.DETERMINERS | g.OBJECTS
        subject = opens or head in ("i", "we", "you", "they", "he", "she", "'ll", "will") or head.endswith("'ll")
        supported = head in g.DO or head.endswith("n't") or head in ("dont", "didnt")
        inflected = words[index].endswith(("ed", "s")) and (after in g.DETERMINERS or after in g.OBJECTS)
        if subject or supported or (inflected and head not in g.DETERMINERS) or (not before and after in g.OBJECTS):
            return "v"
    if "a?" in entries:
        listed = "," in (head, after) and _opens_item(words, index) and after in g.SENTENCE_ENDS | {",", "and"}
        stated = g.is_predicate(words, index) and g.tag(after) not in ("NN", "NNS", "RP")
        return "a?" if stated or (listed and words[index] not in ("ok", "okay", "fine")) else None
    if "a" in entries:
        word = words[index]
        verbal = word.endswith(("ing", "ed")) and (after in g.DETERMINERS or after in g.OBJECTS or head in g.SUBJECTS)
        if word in ("better", "best", "worse", "worst", "fast", "quick", "slow", "clean", "fun", "easy", "moving"):
            modifies = g.tag(after) in ("NN", "NNS", "JJ") or before in g.DETERMINERS
            listed = _opens_item(words, index) and (word in ("easy", "fun") or not words.is_word(index + 1))
            sure = modifies or listed or g.is_predicate(words, index) or before in g.DEGREE or not before
            return "a" if sure and not verbal and after not in ("up", "down") else None
        return None if verbal else "a"
    if "n" in entries:
        return "n" if (before in g.DETERMINERS or g.tag(before).startswith("JJ")) and g.tag(after) != "NN" else None
    return "r" if "r" in entries else None


def _in_context(words: Words, opinion: Opinion, negation: Negation | None) -> Opinion:
    """Apply negation, and set aside what is only wished for or supposed."""
    index = opinion.words.start
    sign, weight, opposites = opinion.sign, opinion.weight, opinion.opposites
    for back in range(index - 1, max(index - 7, -1), -1):
        word = words[back]
        if word in g.CLAUSE_MARKS or word in (",", "but"):
            break
        if word in _HYPOTHETICAL or (word in _UNREAL and not negation) or words.phrase(back, back + 2) == "would have":
            return Opinion(opinion.words, sign, _WEAK / 2, [], opinion.part)
    if words[index - 1] in ("less", "least") or words.phrase(index - 2, index) in (
        "lack of",
        "short on",
        "devoid of",
        "less than",
    ):
        return Opinion(opinion.words, -sign, weight, [], opinion.part)
    if negation is None or negation.kind in (Kind.IDIOM, Kind.ANSWER):
        return opinion
    between = words.lower[negation.cue.stop : index]
    if negation.kind in (Kind.DENIAL, Kind.COMMAND) and len(between) < _NEGATION_REACH:
        direct = sum(word not in _BRIDGES and not g.is_adverb(word) for word in between) < 2
        compared = words[index].endswith("est") or not {"as", "most", "quite"}.isdisjoint(between)
        opposites = opposites if direct and not compared else []  # "Not the worst" is no praise.
        return Opinion(
            opinion.words,
            -sign,
            1.0 if direct else weight,
            opposites,
            opinion.part,
            negation,
        )
    return Opinion(opinion.words, sign, _WEAK, [], opinion.part)


def evidence(text: str) -> float:
    """How much a text already says for its label, counted in opinions. Length counts a little too."""
    words = text.lower().split()
    polar = lexicon.polarity()
    return max(1.0, sum(word.strip(".,!?;:\"'()") in polar for word in words)) + len(words) / 50
