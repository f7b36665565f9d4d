"""Transforms that replace words with others from the lexicon."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from sibyl_hf.data.draws import Draws
from sibyl_hf.text import grammar, lexicon
from sibyl_hf.text.rewrites.related_words import replacements
from sibyl_hf.text.spared import spared_words
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.transforms.base import Effect
from sibyl_hf.transforms.editing import Rated
from sibyl_hf.transforms.families import Family


class RelationSwap(Rated, register=False):
    """The base of transforms that replace words with related ones of the same part of speech and inflection."""

    relation: ClassVar[str]
    """The name of a table of `lexicon.relation`."""

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words = Words(text)
        return self.choose(text, self._swaps(words, self.candidates(words, task), draws))

    def candidates(self, words: Words, task: str | None) -> list[int]:
        """The positions of the words that may be replaced, if a replacement fits there."""
        spared = self.spared(task)
        return [index for index in words.positions_of(lexicon.relation(self.relation)) if words[index] not in spared]

    def spared(self, task: str | None) -> frozenset[str]:
        """The words to leave alone."""
        return spared_words(task)

    def _swaps(self, words: Words, candidates: list[int], draws: Draws) -> Iterator[list[Edit]]:
        for index in draws.shuffled(candidates):
            options = replacements(words, index, self.relation)
            if options:
                yield words.replace(index, draws.choice(options))


class ChangeSynonym(RelationSwap):
    """Replaces words with others that mean the same.

    Examples:
        >>> ChangeSynonym()("We saw a movie.")
        'We saw a film.'
    """

    family = Family.WORD_SWAPS
    example = "We bought a sofa, and a huge box arrived."
    relation = "synonyms"

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        edits = super().edits(text, draws, task)
        if edits or task == "other":
            return edits
        # Where nothing neutral can change, an opinion may: its synonyms take the same side.
        return super().edits(text, draws, "topic")


class _NounSwap(RelationSwap, register=False):
    """Replaces a noun with one that names something else."""

    effect = Effect.SHIFTS_MEANING

    def candidates(self, words: Words, task: str | None) -> list[int]:
        # A second mention of the noun, or one of its relatives, would no longer fit: "the animal is a good dog".
        mentions = Counter(word.removesuffix("s") for word in words.lower)
        table = lexicon.relation(self.relation)

        def is_mentioned_once(noun: str) -> bool:
            relatives = table[noun].get("n", [])
            return sum(mentions[word.removesuffix("s")] for word in [noun, *relatives]) == 1

        return [index for index in super().candidates(words, task) if is_mentioned_once(words[index])]


class ChangeHyponym(_NounSwap):
    """Replaces nouns with narrower ones, such as "comedy" for "movie".

    Examples:
        >>> ChangeHyponym()("We saw a movie.")
        'We saw a sequel.'
    """

    family = Family.WORD_SWAPS
    example = "We saw a movie, and then we walked the dog."
    relation = "hyponyms"


class ChangeHypernym(_NounSwap):
    """Replaces nouns with broader ones, such as "animal" for "dog".

    Examples:
        >>> ChangeHypernym()("She fed the dog.")
        'She fed the animal.'
    """

    family = Family.WORD_SWAPS
    example = "The dog slept in the car."
    relation = "hypernyms"


class ChangeCohyponym(_NounSwap):
    """Replaces nouns with others of their kind, such as one profession for another.

    Examples:
        >>> ChangeCohyponym()("We called a doctor.")
        'We called an architect.'
    """

    family = Family.WORD_SWAPS
    example = "The doctor was friendly, and the dog loved the car."
    relation = "cohyponyms"


class WordReplacement(Rated):
    """Replaces nouns and adjectives with everyday ones that have nothing to do with them.

    Examples:
        >>> WordReplacement()("We saw a movie.")
        'We saw a thread.'
    """

    family = Family.WORD_SWAPS
    example = "The room was clean, and we saw a movie."
    effect = Effect.SHIFTS_MEANING

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        return self.choose(text, self._swaps(Words(text), draws, spared_words(task)))

    def _swaps(self, words: Words, draws: Draws, spared: frozenset[str]) -> Iterator[list[Edit]]:
        by_tag = lexicon.common_words()
        candidates = [at for at, word in enumerate(words.lower) if grammar.tag(word) in by_tag and word not in spared]
        for index in draws.shuffled(candidates):
            if words.is_name(index) or grammar.part_of_speech(words, index) not in ("n", "a"):
                continue
            new = draws.choice(by_tag[grammar.tag(words[index])])
            if new != words[index]:
                yield words.replace(index, new)
