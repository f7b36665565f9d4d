"""Transforms that add words, phrases or links."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar
from urllib.parse import unquote

import regex

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.scripts import LETTERS, is_letters
from sibyl_hf.text.spared import carries_label, spared_spellings, spared_words
from sibyl_hf.text.words import HIDDEN, JOINED, Edit, Words
from sibyl_hf.transforms.editing import Rated, SpanTransform, Transmutation, pulled
from sibyl_hf.transforms.rows import Setting

_FILLERS = ("also", "actually", "basically", "generally", "certainly", "apparently", "currently")
_WORD = regex.compile(rf" (?=\w\w){LETTERS}(?![{JOINED}])")
_URL = re.compile(rf"(?:https?://|www\.)[^\s<>\"{HIDDEN}]+(?<![.,;:!?)\]'])")
_URL_NOISE = frozenset({"www", "com", "org", "net", "html", "htm", "php", "aspx", "index", "http", "https"})
MAX_PAGE_WORDS = 60


def word_starts(text: str) -> list[int]:
    """Where a word follows a space, so that something can go in before it."""
    return [match.start() + 1 for match in _WORD.finditer(text)]


class RandomInsertion(Rated):
    """Adds a neutral adverb where the grammar allows one, or else repeats a word."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words = Words(text)
        return self.choose(text, self._adverbs(words, draws)) or self.choose(text, self._repeats(words, draws, task))

    def _adverbs(self, words: Words, draws: Draws) -> Iterator[list[Edit]]:
        fillers, verbs = draws.shuffled(_FILLERS), lexicon.table("verbs")
        spots = [
            i for i, word in enumerate(words.lower) if word in g.FINITE_BE or word in g.MODALS or word in _SUBJECTS
        ]
        for turn, index in enumerate(draws.shuffled(spots)):
            after = words[index + 1]
            if words[index] in _SUBJECTS:
                fits = after in verbs and after not in g.AUXILIARIES
            else:
                opens = g.tag(after) in ("DT", "JJ", "VB", "VBN", "VBG", "IN") or after in ("very", "so")
                fits = opens and words.is_word(index - 1) and words[index - 1] not in g.QUESTION_WORDS
            if fits:
                yield [(words.end(index), words.end(index), f" {fillers[turn % len(fillers)]}")]

    def _repeats(self, words: Words, draws: Draws, task: str | None) -> Iterator[list[Edit]]:
        spared = spared_spellings(task)
        spots = [at for at, word in enumerate(words.written) if is_letters(word) and not carries_label(word, spared)]
        for index in draws.shuffled(spots):
            yield [(words.end(index), words.end(index), f" {words[index]}")]


_SUBJECTS = frozenset({"i", "we", "they", "he", "she"})


class Appended(Transmutation, register=False):
    """Adds something from a list at the end. It counts as an opinion of `weight`, against those in the text."""

    source: ClassVar[str]
    sign: ClassVar[int]
    weight: ClassVar[float]

    def options(self) -> Sequence[str]:
        return lexicon.sections("words")[self.source]

    def sign_of(self, addition: str) -> int:
        return self.sign

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        end = len(text.rstrip())
        addition = draws.choice(self.options())
        stop = "." if addition[-1] in ".!" and text[end - 1 : end].isalnum() else ""
        return [(end, end, f"{stop} {addition}")] if end else []

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        edits = self.edits(view, draws, setting.task)
        if not edits:
            return edits, label
        addition = edits[0][2]
        if label and setting.fit:  # Make room, so that the model reads what moves the label.
            kept, addition = setting.fit(text, addition)
            if len(kept.rstrip()) < edits[0][0]:
                edits, text = [(len(kept), len(text), addition)], kept
        return edits, pulled(label, setting.classes, self.sign_of(addition.strip()), self.weight, text)


class InsertPositivePhrase(Appended):
    """Adds a sentence of praise."""

    source, sign, weight = "positive phrases", 1, 1.0


class InsertNegativePhrase(Appended):
    """Adds a sentence of blame."""

    source, sign, weight = "negative phrases", -1, 1.0


class AddPositiveLink(Appended):
    """Adds a link whose address praises."""

    source, sign, weight = "positive links", 1, 0.25


class AddNegativeLink(Appended):
    """Adds a link whose address blames."""

    source, sign, weight = "negative links", -1, 0.25


class ImportLinkText(SpanTransform):
    """Adds the words of each link after it.

    Args:
        fetch: A function from a URL to its page's text. Without one, the words come from the URL itself.
    """

    fetch: Callable[[str], str | None] | None = None

    hides_links = False
    english = False

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        edits, kept = [], spared_words(task)
        for match in _URL.finditer(text) if "http" in text or "www." in text else ():
            page = self.fetch(match[0]) if self.fetch else None
            if page:
                words = page.split()[:MAX_PAGE_WORDS]
            else:
                address = unquote(re.split(r"[?#]", match[0])[0])
                words = [w for w in regex.split(r"[\W_]+", address) if is_letters(w) and len(w) > 2]
                words = [word for word in words if word.lower() not in _URL_NOISE]
            if words := [word for word in words if word.lower().strip(".,!?") not in kept]:
                edits.append((match.end(), match.end(), f" ({' '.join(words)})"))
        return edits
