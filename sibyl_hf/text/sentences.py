"""Sentence boundaries."""

from __future__ import annotations

from sentencex import segment


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Each sentence's offsets, without the space around it. A boundary never falls inside a word."""
    # The splitter cannot take a lone surrogate. Its stand-in has the same length.
    safe = text if text.isascii() else text.encode("utf-8", "replace").decode()
    spans = []
    start = end = 0
    for piece in segment("en", safe):
        end += len(piece)
        if end == len(text) or text[end - 1].isspace() or text[end].isspace():
            if sentence := text[start:end].lstrip():
                spans.append((end - len(sentence), end - len(sentence) + len(sentence.rstrip())))
            start = end
    if rest := text[start:].strip():
        start = text.index(rest, start)
        spans.append((start, start + len(rest)))
    return spans
