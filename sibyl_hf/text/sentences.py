"""Sentence boundaries."""

from __future__ import annotations

from itertools import accumulate, pairwise

from sentencex import segment


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's offsets, without the space around it. A boundary never falls inside a word.

    Examples:
        >>> sentence_spans("Dr. Lee came. We left.")
        [(0, 13), (14, 22)]
    """
    # The splitter cannot take a lone surrogate. Its stand-in has the same length.
    safe = text if text.isascii() else text.encode("utf-8", "replace").decode()
    ends = accumulate(len(piece) for piece in segment("en", safe))
    cuts = [end for end in ends if end < len(text) and (text[end - 1].isspace() or text[end].isspace())]
    spans = []
    for start, end in pairwise([0, *cuts, len(text)]):
        sentence = text[start:end].lstrip()
        if sentence:
            first = end - len(sentence)
            spans.append((first, first + len(sentence.rstrip())))
    return spans
