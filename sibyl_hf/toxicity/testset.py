"""The paper's negated test set (Not-in-Perspective, section 4.1)."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypedDict

from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.text import grammar as g
from sibyl_hf.text.edits import splice
from sibyl_hf.text.negation import find_negations
from sibyl_hf.text.words import Words, match_case
from sibyl_hf.toxicity.detector import ScorerSpec, ToxicityDetector
from sibyl_hf.toxicity.word_lists import is_foul


class NegatedComment(TypedDict):
    """A comment with "not" put in, the comment as it was, and the words that were negated."""

    text: str
    original: str
    words: list[str]


def negated_test_set(
    texts: Iterable[str], scorer: ScorerSpec = TOXICITY_MODEL, threshold: float = 0.5
) -> list[NegatedComment]:
    """Put "not" before the words that carry each toxic comment's toxicity.

    A word carries it if it is profane, or toxic by itself. Comments that the scorer does not flag, or
    that have no such word outside a negation, are left out. Each row has `text`, `original` and `words`.
    Many results are still abusive, so this set measures the paper's claim and is no ground truth.

    Examples:
        >>> def by_keyword(texts):
        ...     return [0.9 if "stupid" in text else 0.1 for text in texts]
        >>> negated_test_set(["You are stupid."], by_keyword)[0]["text"]
        'You are not stupid.'
    """
    detector = ToxicityDetector(scorer, method="base", threshold=threshold, explain=False)
    texts = list(texts)
    flagged = [Words(text) for text, result in zip(texts, detector(texts), strict=True) if result["label"] == "toxic"]
    vocabulary = sorted({word for words in flagged for word in words.lower if g.is_content_word(word)})
    results = zip(vocabulary, detector(vocabulary), strict=True)
    carriers = {word for word, result in results if result["label"] == "toxic" or is_foul(word)}
    rows = []
    for words in flagged:
        negated = {index for negation in find_negations(words) for index in negation.scope}
        found = [index for index, word in enumerate(words.lower) if word in carriers and index not in negated]
        starts = {_phrase_start(words, index, carriers) for index in found}
        if starts:
            edits = [(words.start(at), words.start(at), match_case(words.written[at], "not") + " ") for at in starts]
            toxic_words = [words[index] for index in found]
            rows.append(NegatedComment(text=splice(words.text, edits), original=words.text, words=toxic_words))
    return rows


def _phrase_start(words: Words, index: int, carriers: set[str]) -> int:
    """Go back over modifiers and an article, to give "not a total idiot"."""
    while words[index - 1] in carriers or words[index - 1] in g.DEGREE or g.tag(words[index - 1]) == "JJ":
        index -= 1
    return index - 1 if words[index - 1] in g.ARTICLES else index
