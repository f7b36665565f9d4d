"""Word swaps through the lexicon's relations."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import ClassVar

from sibyl_hf.data.draws import Draws
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.spared import spared_words
from sibyl_hf.text.swapping import replacements
from sibyl_hf.text.words import Edit, Words
from sibyl_hf.transforms.base import Effect
from sibyl_hf.transforms.editing import Rated


class RelationSwap(Rated, register=False):
    """Replaces words with related ones of the same part of speech and inflection."""

    relation: ClassVar[str]

    def swaps(self, words: Words, indices: list[int], draws: Draws) -> Iterator[list[Edit]]:
        for index in draws.shuffled(indices):
            if options := replacements(words, index, self.relation):
                yield words.replace(index, draws.choice(options))

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words, table, kept = Words(text), lexicon.relation(self.relation), self.kept(task)
        indices = [index for index, word in enumerate(words.lower) if word in table and word not in kept]
        if self.effect is Effect.SHIFTS_MEANING:  # Another mention, or the new word's own, would no longer fit.
            counts = Counter(word.removesuffix("s") for word in words.lower)
            related = {i: [words[i], *table[words[i]].get("n", ())] for i in indices}
            indices = [i for i in indices if sum(counts[word.removesuffix("s")] for word in related[i]) == 1]
        return self.choose(text, self.swaps(words, indices, draws))

    def kept(self, task: str | None) -> frozenset[str]:
        return spared_words(task)


class ChangeSynonym(RelationSwap):
    """Replaces words with synonyms."""

    relation = "synonyms"

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        # Where nothing neutral can change, an opinion may take a synonym of the same polarity.
        return super().edits(text, draws, task) or (super().edits(text, draws, "topic") if task != "other" else [])


class ChangeHyponym(RelationSwap):
    """Replaces nouns with narrower ones."""

    relation = "hyponyms"
    effect = Effect.SHIFTS_MEANING


class ChangeHypernym(RelationSwap):
    """Replaces nouns with broader ones."""

    relation = "hypernyms"
    effect = Effect.SHIFTS_MEANING


class ChangeCohyponym(RelationSwap):
    """Replaces nouns with others of their kind."""

    relation = "cohyponyms"
    effect = Effect.SHIFTS_MEANING


class WordReplacement(Rated):
    """Replaces nouns and adjectives with unrelated common ones."""

    effect = Effect.SHIFTS_MEANING

    def edits(self, text: str, draws: Draws, task: str | None) -> list[Edit]:
        words, common, kept = Words(text), lexicon.table("common"), spared_words(task)
        indices = [index for index, word in enumerate(words.lower) if g.tag(word) in common and word not in kept]
        return self.choose(
            text,
            (
                words.replace(index, new)
                for index in draws.shuffled(indices)
                if not words.is_name(index) and g.part_of_speech(words, index) in ("n", "a")
                if (new := draws.choice(common[g.tag(words[index])])) != words[index]
            ),
        )
