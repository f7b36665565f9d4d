"""Transforms that add, remove or spell out emoji."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import ClassVar

from sibyl_hf.data.draws import Draws
from sibyl_hf.data.labels import Vector, blend
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.opinions import evidence
from sibyl_hf.text.spared import spared_words
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.transforms.base import Effect
from sibyl_hf.transforms.editing import Rated, SpanTransform, Transmutation, leaning
from sibyl_hf.transforms.insertion import Appended
from sibyl_hf.transforms.rows import Setting

EMOJI_WEIGHT = 0.35


@cache
def _choices(*headings: str) -> list[str]:
    return sorted(lexicon.listed("words", *headings))


def _find(text: str) -> list[tuple[int, int, str]]:
    if text.isascii():
        return []
    import emoji

    return [(found["match_start"], found["match_end"], found["emoji"]) for found in emoji.emoji_list(text)]


class Emojify(Rated):
    """Replaces nouns with the emoji that depict them."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words, table, kept = Words(text), lexicon.table("emoji"), spared_words(task)
        indices = [i for i, word in enumerate(words.lower) if word in table and word not in kept]
        return self.choose(
            text,
            (
                [(words.start(index), words.end(index), symbol)]
                for index in draws.shuffled(indices)
                if g.part_of_speech(words, index) == "n" and not words.is_name(index)
                if (symbol := table[words[index]])[0] not in lexicon.emoji_signs() or task == "topic"
            ),
        )


class Demojify(SpanTransform):
    """Replaces each emoji with its name."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        edits: list[Edit] = []
        for start, end, symbol in _find(text):
            import emoji

            name = emoji.demojize(symbol, delimiters=("", "")).replace("_", " ")
            before = " " if start and not text[start - 1].isspace() else ""
            edits.append((start, end, before + name + " " * text[end : end + 1].isalnum()))
        return edits


class _AddEmoji(Appended, register=False):
    sources: ClassVar[tuple[str, ...]]
    weight = EMOJI_WEIGHT
    english = False

    def options(self) -> Sequence[str]:
        return _choices(*(f"{source} emoji" for source in self.sources))

    def sign_of(self, addition: str) -> int:
        return lexicon.emoji_signs().get(addition[:1], 0)


class AddEmoji(_AddEmoji):
    """Adds an emoji of any polarity."""

    sources = ("positive", "negative", "neutral")


class AddPositiveEmoji(_AddEmoji):
    """Adds a happy emoji."""

    sources = ("positive",)


class AddNegativeEmoji(_AddEmoji):
    """Adds an unhappy emoji."""

    sources = ("negative",)


class AddNeutralEmoji(_AddEmoji):
    """Adds an emoji that shows no feeling."""

    sources = ("neutral",)
    effect = Effect.KEEPS


class _RemoveEmoji(Transmutation, register=False):
    """Losing an emoji that supported the label makes the label less sure. It never changes its side."""

    signs: ClassVar[tuple[int, ...]]
    english = False

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        edits: list[Edit] = []
        for start, end, symbol in _find(text):
            if lexicon.emoji_signs().get(symbol[0], 0) in self.signs:
                before, after = text[start - 1 : start], text[end : end + 1]
                spare_space = before == " " and not after.isalnum()
                edits.append((start - spare_space, end, " " if before.isalnum() and after.isalnum() else ""))
        leaves_text = sum(end - start for start, end, _ in edits) < len(text.strip())
        return edits if leaves_text else []

    def transmute(
        self, text: str, view: str, label: Vector | None, draws: Draws, setting: Setting
    ) -> tuple[list[Edit], Vector | None]:
        edits = self.edits(view, draws, setting.task)
        signs = [sign for start, end, _ in edits if (sign := lexicon.emoji_signs().get(text[start:end].lstrip()[:1]))]
        if not (signs and label and setting.classes):
            return edits, label
        setting.classes.pole(1)  # Raises if the names do not say which class an emoji supports.
        lost = EMOJI_WEIGHT * signs.count(leaning(label, setting.classes) or 0)
        return edits, blend(label, [1 / len(label)] * len(label), lost / (lost + evidence(text)))


class RemoveEmoji(_RemoveEmoji):
    """Removes every emoji."""

    signs = (-1, 0, 1)


class RemovePositiveEmoji(_RemoveEmoji):
    """Removes happy emoji."""

    signs = (1,)


class RemoveNegativeEmoji(_RemoveEmoji):
    """Removes unhappy emoji."""

    signs = (-1,)


class RemoveNeutralEmoji(_RemoveEmoji):
    """Removes emoji that show no feeling."""

    signs = (0,)
    effect = Effect.KEEPS
