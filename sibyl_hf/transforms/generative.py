"""Transforms that write a new sentence from a text's concepts, or key words (Sibylvariance, section 3)."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sibyl_hf.data.draws import Draws, fold, row_draws
from sibyl_hf.data.labels import Vector
from sibyl_hf.text.opinions import find_opinions, prevailing_side
from sibyl_hf.text.words import HIDDEN, Words
from sibyl_hf.transforms import concepts
from sibyl_hf.transforms.base import Effect, Transform
from sibyl_hf.transforms.families import Family
from sibyl_hf.transforms.label_mixing import LabelMixing
from sibyl_hf.transforms.mixtures import Mixture
from sibyl_hf.transforms.rows import Rows, Setting

_PROMPT = "Generate a sentence that includes all the following words: {}"
_MOST_NEW_TOKENS = 32
"""Enough for one sentence."""
_STEM = 5
"""A concept counts as used if this many of its letters start a word, so that "travels" stands for "travelled"."""
_BETWEEN_CONCEPTS = ". "
"""Another transform gets the concepts as one text. As sentences of one word, none is taken for part of a phrase."""


class _Generative(Transform, register=False):
    """Picks concepts, and has a model write a sentence from them.

    Args:
        model: The seq2seq model that writes the sentence.
        classifier: A classifier whose integrated gradients pick the concepts. Without one, keyword salience does.
        concepts: How many concepts to take from a text.
    """

    model: str = "google/flan-t5-base"
    classifier: str | None = None
    concepts: int = 4

    uses_model = True

    def pick(self, view: str, count: int, draws: Draws, task: str | None) -> list[str]:
        """A text's concepts, in random order. Unless the task is "topic", its prevailing opinion is among them."""
        words = Words(view.replace(HIDDEN, " "))
        ranked = concepts.by_attribution(words, self.classifier) if self.classifier else concepts.by_salience(words)
        if task != "topic":
            ranked = _opinions_first(words, ranked, side=_side(view), most=max(count // 2, 1))
        # The last place goes to either of the next two concepts, so that copies of a row differ.
        best = ranked[: count - 1]
        runners_up = ranked[count - 1 : count + 1]
        return draws.shuffled(best + draws.shuffled(runners_up)[:1])

    def write(self, concept_lists: Sequence[Sequence[str]]) -> list[str]:
        """A sentence for each list of concepts."""
        from sibyl_hf.models.inference import generate

        prompts = [_PROMPT.format(", ".join(words)) for words in concept_lists]
        return [best for (best,) in generate(self.model, prompts, max_new_tokens=_MOST_NEW_TOKENS)]


def _side(text: str) -> int:
    return prevailing_side(find_opinions(Words(text)))


def _opinions_first(words: Words, ranked: list[str], side: int, most: int) -> list[str]:
    """The strongest opinions of one side, and then the neutral concepts. Empty if no single word takes that side."""
    opinions = find_opinions(words)
    stated = [one for one in opinions if one.sign == side and not one.negation and len(one.words) == 1]
    if opinions and not stated:
        return []
    strongest = sorted(stated, key=lambda opinion: opinion.weight, reverse=True)[:most]
    polar = {word for opinion in opinions for word in words.at(opinion.words)}
    neutral = [word for word in ranked if word.lower() not in polar]
    return list(dict.fromkeys([words[opinion.words.start] for opinion in strongest] + neutral))


def _count_used(concept_list: Sequence[str], sentence: str) -> int:
    """How many concepts a sentence contains, in any inflection."""
    words = Words(sentence).lower
    stems = [concept.lower()[:_STEM].removesuffix("s") for concept in concept_list]
    return sum(any(word.startswith(stem) for word in words) for stem in stems)


def _with_protected(sentence: str, text: str, view: str) -> str:
    """A sentence, followed by the protected spans of the text that it stands for."""
    spans = [text[match.start() : match.end()] for match in re.finditer(f"{HIDDEN}+", view)]
    return " ".join([sentence, *dict.fromkeys(spans)])


class Concept2Sentence(_Generative):
    """Has a language model write a new sentence from a text's key words.

    A row is left alone if the sentence drops most of those words, or takes the other side.

    Args:
        model: The seq2seq model that writes the sentence. It is downloaded on first use.
        classifier: A classifier whose integrated gradients pick the key words. By default, simple rules do.
        concepts: How many key words to take from a text.
        through: A transform for the key words to pass through first, such as `ChangeAntonym`.

    Examples:
        >>> Concept2Sentence(model="google/flan-t5-small")("The dog chased a ball in the park.")
        'A dog chases a ball in the park.'
    """

    through: Transform | None = None

    family = Family.GENERATIVE
    example = "The doctor was friendly, and the dog loved the car."
    effect = Effect.SHIFTS_MEANING

    def may_move_label(self) -> bool:
        return self.through is not None and self.through.may_move_label()

    def moves_label(self, task: str | None) -> bool:
        if super().moves_label(task):
            return True
        return self.through is not None and self.through.moves_label(self.task or task)

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view = self.viewer(setting)
        task = self.task or setting.task
        picked: dict[int, list[str]] = {}
        for index, (text, place) in enumerate(zip(rows.texts, rows.places, strict=True)):
            words = self.pick(view(text), self.concepts, row_draws(key, place, text), task) if text else []
            if words:
                picked[index] = words

        # The drafts are rows whose texts are the concepts, so `through` can move their labels too.
        drafts = rows.subset(list(picked))
        drafts.texts = [_BETWEEN_CONCEPTS.join(words) for words in picked.values()]
        if self.through:
            self.through.apply(drafts, replace(setting, task=task), fold(key, "through"))

        concept_lists = [draft.split(_BETWEEN_CONCEPTS) for draft in drafts.texts]
        for position, (index, sentence) in enumerate(zip(picked, self.write(concept_lists), strict=True)):
            asked = concept_lists[position]
            keeps_its_side = task == "topic" or _side(sentence) == _side(drafts.texts[position])
            if keeps_its_side and _count_used(asked, sentence) >= len(asked) / 2:
                drafts.texts[position] = _with_protected(sentence, rows.texts[index], view(rows.texts[index]))
                rows.update([index], drafts.subset([position]))


class _Pairing(NamedTuple):
    """A row's position and concepts, with its partner's concepts and label."""

    row: int
    own: list[str]
    added: list[str]
    partner_label: Vector | None


class ConceptMix(_Generative, Mixture):
    """Has a language model write one sentence from the key words of two rows.

    The label is a mix of both rows' labels, by how many of each row's words the sentence uses. The arguments are those
    of `Concept2Sentence`, but for `through`, and those of the mixtures.

    Examples:
        >>> mix = ConceptMix(model="google/flan-t5-small", pool=["A chef cooked soup in the kitchen."])
        >>> mix("The dog chased a ball in the park.")
        'A chef is preparing a soup with steamed dog.'
    """

    family = Family.GENERATIVE
    example = "The room was clean. We saw a movie."
    effect = Effect.MIXES_MEANING
    english = True

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view = self.viewer(setting)
        mixing = self.label_mixing(rows, setting)
        pairings = list(self._pairings(rows, setting, key, mixing))
        sentences = self.write([pairing.own + pairing.added for pairing in pairings])
        for pairing, sentence in zip(pairings, sentences, strict=True):
            from_partner = _count_used(pairing.added, sentence)
            used = _count_used(pairing.own, sentence) + from_partner
            if not used:
                continue
            text = rows.texts[pairing.row]
            rows.texts[pairing.row] = _with_protected(sentence, text, view(text))
            label = rows.labels[pairing.row] if rows.labels else None
            if rows.labels and label and pairing.partner_label:
                rows.labels[pairing.row] = mixing.combine(label, pairing.partner_label, from_partner / used)

    def _pairings(self, rows: Rows, setting: Setting, key: int, mixing: LabelMixing) -> Iterator[_Pairing]:
        view = self.viewer(setting)
        task = self.task or setting.task
        from_each = max(self.concepts // 2, 1)
        for index, partner, partner_label, draws in self.matches(rows, setting, key):
            own = self.pick(view(rows.texts[index]), from_each, draws, task)
            added = [word for word in self.pick(view(partner), from_each, draws, task) if word not in own]
            labels = [rows.labels[index], partner_label] if rows.labels else []
            # A few concepts are a heavy cut of a text.
            if own and added and all(mixing.survives_a_cut(label) for label in labels if label):
                yield _Pairing(index, own, added, partner_label)
