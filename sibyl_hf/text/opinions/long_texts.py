"""Judge how far a flip moves the label of a long text, such as a whole review.

A long text says much that no listed word shows: "Life is too short for this film." A flip leaves all of that on the
old side, and so most flips give a text that contradicts itself and has no right label. Two outcomes are clear: the text
has changed sides, or it has barely moved. Anything between them is refused.

The limits were tuned on IMDb's train split. After changing one, run `benchmarks/label_quality.py`.
"""

from __future__ import annotations

from collections.abc import Sequence

from sibyl_hf.text.opinions.finding import WORDS_WORTH_AN_OPINION
from sibyl_hf.text.opinions.opinion import Opinion, total_weight
from sibyl_hf.text.words import Words

_LONGEST_SHORT_TEXT = 50
"""In words: about three sentences, or the longest single one that film reviews have."""
_CHANGED_SIDES = 0.6
"""The share of all its support, listed or not, that a text must lose to count for the other side."""
_BARELY_MOVED = 0.2
"""The share of a text that may speak for the other side, while the text still plainly keeps its own."""
_OPPOSING = 0.5
"""What an opinion counts for that already went against the label. Many only describe the plot, or grant a point."""


def is_long(words: Words) -> bool:
    """Whether a text is too long for its listed opinions alone to stand for it."""
    return words.word_count > _LONGEST_SHORT_TEXT


def long_text_move(
    words: Words, opinions: Sequence[Opinion], support: Sequence[Opinion], turned: float
) -> float | None:
    """The share of the label that changes sides, or None if the flip would leave the text mixed.

    Args:
        words: The text before the flip.
        opinions: All its opinions.
        support: Those that take the label's side.
        turned: The weight that the flip takes to the other side.
    """
    listed_support = total_weight(support)
    all_support = listed_support + words.word_count / WORDS_WORTH_AN_OPINION
    if turned / all_support >= _CHANGED_SIDES:
        # The new verdict now colours the unlisted remarks, so only the listed opinions that stay hold the label back.
        return turned / listed_support
    opposing = _OPPOSING * (total_weight(opinions) - listed_support)
    if (turned + opposing) / (all_support + opposing) <= _BARELY_MOVED:
        return turned / all_support
    return None
