"""Transforms that add words, sentences or links."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar
from urllib.parse import unquote

import regex

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.scripts import is_letters
from sibyl_hf.text.spared import carries_label, spared_spellings, spared_words
from sibyl_hf.text.words import HIDDEN, Edit, Words, word_set
from sibyl_hf.transforms.editing import Rated, SpanTransform, Transmutation
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.rows import Setting
from sibyl_hf.transforms.sentiment_labels import pulled

_NEUTRAL_ADVERBS = ("also", "actually", "basically", "generally", "certainly", "apparently", "currently")
_SURE_SUBJECTS = word_set("i we they he she")
_MAY_PRECEDE_ADVERB = _SURE_SUBJECTS | grammar.FINITE_BE | grammar.MODALS

_SENTENCE_WEIGHT = 1.0
"""An added sentence holds one plain opinion, and counts as one."""
_LINK_WEIGHT = 0.25
"""A link is not the writer's own verdict, so it counts for little. The figure is a judgement, and was not fitted."""

_URL = re.compile(rf"(?:https?://|www\.)[^\s<>\"{HIDDEN}]+(?<![.,;:!?)\]'])")
_URL_NOISE = word_set("www com org net html htm php aspx index http https")
_SHORTEST_URL_WORD = 3
"""Shorter pieces of an address are mostly codes, such as "en" and "uk"."""
_MOST_PAGE_WORDS = 60
"""About a paragraph, so that a fetched page does not drown the text."""


class RandomInsertion(Rated):
    """Adds a neutral word such as "actually" where the grammar allows one, or else repeats a word.

    Examples:
        >>> RandomInsertion()("The room was clean.")
        'The room was currently clean.'
    """

    family = Family.INSERTION
    example = "The room was clean, and we slept well."

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words = Words(text)
        return self.choose(text, _adverbs(words, draws)) or self.choose(text, _repeats(words, draws, task))


def _adverbs(words: Words, draws: Draws) -> Iterator[list[Edit]]:
    adverbs = draws.shuffled(_NEUTRAL_ADVERBS)  # Taken in turn, so that a text does not get one twice in a row.
    for turn, index in enumerate(draws.shuffled(words.positions_of(_MAY_PRECEDE_ADVERB))):
        if _adverb_fits_after(words, index):
            yield words.insert_after(index, f" {adverbs[turn % len(adverbs)]}")


def _adverb_fits_after(words: Words, index: int) -> bool:
    """Between a subject and its verb ("we also saw"), or after the auxiliary of a statement ("it is also clean")."""
    after = words[index + 1]
    if words[index] in _SURE_SUBJECTS:
        return lexicon.finite_verb(after) is not None and after not in grammar.AUXILIARIES
    is_statement = words.is_word(index - 1) and words[index - 1] not in grammar.QUESTION_WORDS
    opens_predicate = grammar.tag(after) in ("DT", "JJ", "VB", "VBN", "VBG", "IN") or after in ("very", "so")
    return is_statement and opens_predicate


def _repeats(words: Words, draws: Draws, task: str | None) -> Iterator[list[Edit]]:
    spared = spared_spellings(task)
    candidates = [at for at, word in enumerate(words.written) if is_letters(word) and not carries_label(word, spared)]
    for index in draws.shuffled(candidates):
        yield words.insert_after(index, f" {words[index]}")


class Appended(Transmutation, register=False):
    """The base of transforms that add something from a list at the end, which pulls a sentiment label its way."""

    source: ClassVar[str]
    """The list's heading in `text/data/words.txt`."""
    sign: ClassVar[int]
    """1 for praise, and -1 for blame."""
    weight: ClassVar[float]
    """How many of the text's own opinions the addition is worth."""

    def options(self) -> Sequence[str]:
        """What may be added."""
        return lexicon.sections("words")[self.source]

    def sign_of(self, addition: str) -> int:
        """Which way one of the options points."""
        return self.sign

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        end = len(text.rstrip())
        if not end:
            return []
        addition = draws.choice(self.options())
        needs_full_stop = addition.endswith((".", "!")) and text[end - 1].isalnum()
        return [(end, end, f". {addition}" if needs_full_stop else f" {addition}")]

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        edits = self.edits(view, draws, setting.task)
        if not edits:
            return [], label
        end, _, addition = edits[0]
        if label and setting.fit:  # Make room, so that the model reads what moves the label.
            kept, addition = setting.fit(text, addition)
            if len(kept.rstrip()) < end:
                edits = [(len(kept), len(text), addition)]
                text = kept
        return edits, pulled(label, setting.classes, self.sign_of(addition.strip()), self.weight, text)


class InsertPositivePhrase(Appended):
    """Adds a sentence of praise at the end.

    Examples:
        >>> InsertPositivePhrase()("The film was long.")
        'The film was long. Overall, it was wonderful.'
    """

    family = Family.INSERTION
    example = "We watched the film on Friday."
    source = "positive phrases"
    sign = 1
    weight = _SENTENCE_WEIGHT


class InsertNegativePhrase(Appended):
    """Adds a sentence of blame at the end.

    Examples:
        >>> InsertNegativePhrase()("The film was long.")
        'The film was long. Honestly, it is awful.'
    """

    family = Family.INSERTION
    example = "The film was wonderful."
    source = "negative phrases"
    sign = -1
    weight = _SENTENCE_WEIGHT


class AddPositiveLink(Appended):
    """Adds a link whose address has words of praise.

    Examples:
        >>> AddPositiveLink()("The film was long.")
        'The film was long. https://example.com/reviews/absolutely-wonderful'
    """

    family = Family.INSERTION
    example = "We watched the film on Friday."
    source = "positive links"
    sign = 1
    weight = _LINK_WEIGHT


class AddNegativeLink(Appended):
    """Adds a link whose address has words of blame.

    Examples:
        >>> AddNegativeLink()("The film was long.")
        'The film was long. https://example.org/i-hated-it'
    """

    family = Family.INSERTION
    example = "The film was wonderful."
    source = "negative links"
    sign = -1
    weight = _LINK_WEIGHT


class ImportLinkText(SpanTransform):
    """Writes the words of each link's address after the link.

    Args:
        fetch: A function from a URL to its page's text, which is then written instead. Without one, nothing is fetched.

    Examples:
        >>> ImportLinkText()("See https://example.com/garden-tools.")
        'See https://example.com/garden-tools (example garden tools).'
    """

    fetch: Callable[[str], str | None] | None = None

    family = Family.INSERTION
    example = "See https://example.com/hotel-room-photos for more."
    hides_links = False
    english = False

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        if "http" not in text and "www." not in text:
            return []
        spared = spared_words(task)
        edits = []
        for link in _URL.finditer(text):
            page = self.fetch(link[0]) if self.fetch else None
            words = page.split()[:_MOST_PAGE_WORDS] if page else _words_of_address(link[0])
            neutral = [word for word in words if word.lower().strip(".,!?") not in spared]
            if neutral:
                edits.append((link.end(), link.end(), f" ({' '.join(neutral)})"))
        return edits


def _words_of_address(url: str) -> list[str]:
    without_query = re.split(r"[?#]", url)[0]
    words = filter(is_letters, regex.split(r"[\W_]+", unquote(without_query)))
    return [word for word in words if len(word) >= _SHORTEST_URL_WORD and word.lower() not in _URL_NOISE]
