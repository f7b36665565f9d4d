"""Cut a text into windows so short that harmless padding cannot dilute an insult."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.sentences import sentence_spans
from sibyl_hf.text.words import Words, word_set
from sibyl_hf.toxicity.word_lists import is_plain_abuse

WINDOW_WORDS = 64
OWN_WINDOW_WORDS = 128
"""Our model judges real comments best when it reads them whole, but among more words it starts to miss an insult."""
_UNDILUTED = 24
"""In a text of so few words, toxic-bert still finds an insult."""
_BEFORE = 12
_AFTER = 6
_TARGETS = word_set("you you're youre your yourself u ur he's she's they're them")
_OTHERS = word_set("he she they")
_OVERLAP = 12
_SPLIT_BLOCK = 20_000
# Punctuation and endless words cost tokens too, so a long run of characters counts as several words.
_WORD = re.compile(r"\S{1,14}")


def windows(text: str, single_out: bool = True, most_words: int = WINDOW_WORDS) -> list[tuple[int, int]]:
    """Offsets of windows of whole sentences that cover every word.

    Args:
        text: The text.
        single_out: Add a window for each passage that aims an abusive word at someone. Most scorers miss one insult
            among 60 harmless words. The words only say where to look, and the scorer still decides.
        most_words: The size of a window.
    """
    if len(text) < _SPLIT_BLOCK and len(_WORD.findall(text)) <= _UNDILUTED:
        return [(len(text) - len(text.lstrip()), len(text.rstrip()))] if text.strip() else []
    found: list[tuple[int, int]] = []
    passages: list[tuple[int, int]] = []
    room = 0
    for start, end, size in _pieces(text, most_words):
        if size <= room:
            found[-1] = (found[-1][0], end)
            room -= size
        else:
            found.append((start, end))
            room = most_words - size
        if single_out:
            passages += _abusive_passages(text, start, end, size)
    return sorted({*found, *passages})


def _abusive_passages(text: str, start: int, end: int, size: int) -> Iterator[tuple[int, int]]:
    """A sentence with aimed abuse or, if it is long, the words around each such word."""
    words = Words(text[start:end])
    done = 0
    for index in [index for index, word in enumerate(words.lower) if is_plain_abuse(word) and _is_aimed(words, index)]:
        if size <= _UNDILUTED:
            yield start, end
            return
        if index >= done:
            done = min(index + _AFTER, len(words))
            yield start + words.start(max(index - _BEFORE, 0)), start + words.end(done - 1)


def _is_aimed(words: Words, index: int) -> bool:
    """Whether an abusive word is said of or to someone. Scoring every "that sucks" alone would raise false alarms."""
    near = words.lower[max(index - 4, 0) : index + 3]
    groups = lexicon.listed("abuse", "groups")
    said_of = any(words[at] in _OTHERS and words[at + 1] in g.BE for at in range(index - 5, index))
    outburst = len(words) < 6 and words[0] not in ("this", "that", "it")
    return said_of or not (_TARGETS.isdisjoint(near) and groups.isdisjoint(near)) or outburst


def _pieces(text: str, most_words: int) -> Iterator[tuple[int, int, int]]:
    """Sentences with their sizes. One that is too long comes in overlapping parts."""
    for start, end in sentence_spans(text):
        words = [match.span() for match in _WORD.finditer(text, start, end)]
        for first in range(0, max(len(words) - _OVERLAP, 1), most_words - _OVERLAP):
            part = words[first : first + most_words]
            yield part[0][0], part[-1][1], len(part)
