"""Transforms that add, remove or spell out emoji."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache
from typing import ClassVar

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.spared import spared_words
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.transforms.base import Effect
from sibyl_hf.transforms.editing import Rated, SpanTransform, Transmutation
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.insertion import Appended
from sibyl_hf.transforms.rows import Setting
from sibyl_hf.transforms.sentiment_labels import leaning, weakened

_EMOJI_WEIGHT = 0.35
"""An emoji says less than an opinion in words, and more than a link. The figure is a judgement, and was not fitted."""
_WITH_THREE_KINDS = "The parcel 📦 came late 😞 but the soup was tasty 😀"


def _find_emoji(text: str) -> list[tuple[int, int, str]]:
    """The start, end and characters of each emoji, with its skin tone and the like."""
    if text.isascii():
        return []
    import emoji  # It is slow to import, and most texts do not need it.

    return [(found["match_start"], found["match_end"], found["emoji"]) for found in emoji.emoji_list(text)]


def _name_of(symbol: str) -> str:
    import emoji

    return emoji.demojize(symbol, delimiters=("", "")).replace("_", " ")


def _feeling_of(symbol: str) -> int:
    """1 for a happy emoji, -1 for an unhappy one, and 0 for any other."""
    return lexicon.emoji_signs().get(symbol[:1], 0)


@cache
def _listed_emoji(*feelings: str) -> list[str]:
    return sorted(lexicon.listed("words", *(f"{feeling} emoji" for feeling in feelings)))


class Emojify(Rated):
    """Replaces nouns with the emoji that depict them.

    Examples:
        >>> Emojify()("We ate the pizza.")
        'We ate the 🍕.'
    """

    family = Family.EMOJI
    example = "The dog ate the pizza."

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, self._swaps(Words(text), draws, task))

    def _swaps(self, words: Words, draws: Draws, task: str | None) -> Iterator[list[Edit]]:
        symbols = lexicon.emoji_of_nouns()
        spared = spared_words(task)
        for index in draws.shuffled([at for at in words.positions_of(symbols) if words[at] not in spared]):
            symbol = symbols[words[index]]
            keeps_label = task == "topic" or not _feeling_of(symbol)
            if keeps_label and grammar.part_of_speech(words, index) == "n" and not words.is_name(index):
                yield [(words.start(index), words.end(index), symbol)]


class Demojify(SpanTransform):
    """Replaces each emoji with its name.

    Examples:
        >>> Demojify()("We ate the 🍕")
        'We ate the pizza'
    """

    family = Family.EMOJI
    example = "The 🐕 ate the 🍕"

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        edits = []
        for start, end, symbol in _find_emoji(text):
            space_before = " " if start and not text[start - 1].isspace() else ""
            space_after = " " if text[end : end + 1].isalnum() else ""
            edits.append((start, end, f"{space_before}{_name_of(symbol)}{space_after}"))
        return edits


class _AddEmoji(Appended, register=False):
    feelings: ClassVar[tuple[str, ...]]
    """The lists of emoji in `text/data/words.txt` to draw from."""
    weight = _EMOJI_WEIGHT
    english = False

    def options(self) -> Sequence[str]:
        return _listed_emoji(*self.feelings)

    def sign_of(self, addition: str) -> int:
        return _feeling_of(addition)


class AddEmoji(_AddEmoji):
    """Adds an emoji at the end, which may be happy, unhappy or neither.

    Examples:
        >>> AddEmoji()("The parcel arrived.")
        'The parcel arrived. 😘'
    """

    family = Family.EMOJI
    example = "The soup was tasty."
    feelings = ("positive", "negative", "neutral")


class AddPositiveEmoji(_AddEmoji):
    """Adds a happy emoji at the end.

    Examples:
        >>> AddPositiveEmoji()("The parcel arrived.")
        'The parcel arrived. 💗'
    """

    family = Family.EMOJI
    example = "The soup was tasty."
    feelings = ("positive",)


class AddNegativeEmoji(_AddEmoji):
    """Adds an unhappy emoji at the end.

    Examples:
        >>> AddNegativeEmoji()("The parcel arrived.")
        'The parcel arrived. ☹️'
    """

    family = Family.EMOJI
    example = "The soup was tasty."
    feelings = ("negative",)


class AddNeutralEmoji(_AddEmoji):
    """Adds an emoji that shows no feeling at the end.

    Examples:
        >>> AddNeutralEmoji()("The parcel arrived.")
        'The parcel arrived. 📷'
    """

    family = Family.EMOJI
    example = "The soup was tasty."
    feelings = ("neutral",)
    effect = Effect.KEEPS


class _RemoveEmoji(Transmutation, register=False):
    """Losing an emoji that supported the label makes the label less sure. It never changes its side."""

    signs: ClassVar[tuple[int, ...]]
    """Which emoji go, by `_feeling_of`."""
    english = False

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        found = _find_emoji(text)
        edits = [_removal(text, start, end) for start, end, symbol in found if _feeling_of(symbol) in self.signs]
        leaves_some_text = sum(end - start for start, end, _ in edits) < len(text.strip())
        return edits if leaves_some_text else []

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        edits = self.edits(view, draws, setting.task)
        feelings = [_feeling_of(text[start:end].lstrip()) for start, end, _ in edits]
        if not (any(feelings) and label and setting.classes):
            return edits, label
        setting.classes.pole(1)  # Raises if the names do not say which class an emoji supports.
        side = leaning(label, setting.classes)
        supporting = feelings.count(side) if side else 0
        return edits, weakened(label, _EMOJI_WEIGHT * supporting, text)


def _removal(text: str, start: int, end: int) -> Edit:
    """The edit that takes an emoji out, and neither leaves a spare space nor joins two words."""
    before = text[start - 1 : start]
    word_follows = text[end : end + 1].isalnum()
    if before == " " and not word_follows:
        return start - 1, end, ""
    return start, end, " " if before.isalnum() and word_follows else ""


class RemoveEmoji(_RemoveEmoji):
    """Removes every emoji.

    Examples:
        >>> RemoveEmoji()("Done 😀 📦 😞")
        'Done'
    """

    family = Family.EMOJI
    example = _WITH_THREE_KINDS
    signs = (-1, 0, 1)


class RemovePositiveEmoji(_RemoveEmoji):
    """Removes happy emoji.

    Examples:
        >>> RemovePositiveEmoji()("Done 😀 📦 😞")
        'Done 📦 😞'
    """

    family = Family.EMOJI
    example = _WITH_THREE_KINDS
    signs = (1,)


class RemoveNegativeEmoji(_RemoveEmoji):
    """Removes unhappy emoji.

    Examples:
        >>> RemoveNegativeEmoji()("Done 😀 📦 😞")
        'Done 😀 📦'
    """

    family = Family.EMOJI
    example = _WITH_THREE_KINDS
    signs = (-1,)


class RemoveNeutralEmoji(_RemoveEmoji):
    """Removes emoji that show no feeling.

    Examples:
        >>> RemoveNeutralEmoji()("Done 😀 📦 😞")
        'Done 😀 😞'
    """

    family = Family.EMOJI
    example = _WITH_THREE_KINDS
    signs = (0,)
    effect = Effect.KEEPS
