"""Transforms that write a new sentence from a text's concepts (Sibylvariance, section 3)."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from sibyl_hf.data.draws import Draws, fold, row_draws
from sibyl_hf.text.opinions import find_opinions
from sibyl_hf.text.words import HIDDEN, Words
from sibyl_hf.transforms import concepts
from sibyl_hf.transforms.base import Effect, Transform
from sibyl_hf.transforms.mixtures import Mixture
from sibyl_hf.transforms.rows import Rows, Setting

PROMPT = "Generate a sentence that includes all the following words: {}"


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
        """A text's concepts. Unless the task is topic, its prevailing opinion is among them."""
        words = Words(view.replace(HIDDEN, " "))
        ranked = concepts.by_attribution(words, self.classifier) if self.classifier else concepts.by_salience(words)
        if task != "topic":
            opinions = find_opinions(words)
            side = _side(view)
            polar = {words[index] for opinion in opinions for index in opinion.words}
            stated = [o for o in opinions if o.sign == side and not o.negation and len(o.words) == 1]
            if opinions and not stated:
                return []
            strongest = sorted(stated, key=lambda opinion: -opinion.weight)[: max(count // 2, 1)]
            ranked = [words[o.words.start] for o in strongest] + [word for word in ranked if word.lower() not in polar]
        ranked = list(dict.fromkeys(ranked))
        return draws.shuffled(ranked[: count - 1] + draws.shuffled(ranked[count - 1 : count + 1])[:1])

    def write(self, concept_lists: Sequence[Sequence[str]]) -> list[str]:
        from sibyl_hf.models.inference import generate

        prompts = [PROMPT.format(", ".join(words)) for words in concept_lists]
        return [best for (best,) in generate(self.model, prompts, max_new_tokens=32)]


def _side(text: str) -> int:
    balance = sum(opinion.sign * opinion.weight for opinion in find_opinions(Words(text)))
    return (balance > 0) - (balance < 0)


def _used(concept_list: Sequence[str], sentence: str) -> int:
    """How many concepts a sentence contains, in any inflection."""
    stems = {word[:5] for word in Words(sentence).lower}
    return sum(
        any(stem.startswith(concept.lower()[:5].removesuffix("s")) for stem in stems) for concept in concept_list
    )


def _with_protected(sentence: str, text: str, view: str) -> str:
    """A sentence, followed by the protected spans of the text that it stands for."""
    spans = [text[slice(*match.span())] for match in re.finditer(f"{HIDDEN}+", view)]
    return " ".join([sentence, *dict.fromkeys(spans)])


class Concept2Sentence(_Generative):
    """Writes a new sentence from a text's key concepts.

    A row is left alone if the sentence drops most concepts, or takes the other side.

    Args:
        through: A transform for the concepts to pass through first, such as `ChangeAntonym`.
    """

    through: Transform | None = None

    effect = Effect.SHIFTS_MEANING

    def may_move_label(self) -> bool:
        return bool(self.through and self.through.may_move_label())

    def moves_label(self, task: str | None) -> bool:
        return super().moves_label(task) or bool(self.through and self.through.moves_label(self.task or task))

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view, task = self.viewer(setting), self.task or setting.task
        picked = {
            index: self.pick(view(text), self.concepts, row_draws(key, place, text), task)
            for index, (text, place) in enumerate(zip(rows.texts, rows.places, strict=True))
            if text
        }
        indices = [index for index, words in picked.items() if words]
        drafts = rows.subset(indices)
        drafts.texts = [". ".join(picked[index]) for index in indices]
        if self.through:
            self.through.apply(drafts, replace(setting, task=task), fold(key, "through"))
        concept_lists = [text.split(". ") for text in drafts.texts]
        for position, sentence in enumerate(self.write(concept_lists)):
            words, index = concept_lists[position], indices[position]
            faithful = task == "topic" or _side(sentence) == _side(drafts.texts[position])
            if faithful and _used(words, sentence) * 2 >= len(words):
                drafts.texts[position] = _with_protected(sentence, rows.texts[index], view(rows.texts[index]))
                rows.update([index], drafts.subset([position]))


class ConceptMix(_Generative, Mixture):
    """Writes one sentence from the concepts of a row and a partner, labelled by those that it uses."""

    effect = Effect.MIXES_MEANING
    english = True

    def transform_rows(self, rows: Rows, setting: Setting, key: int) -> None:
        view, task, count = self.viewer(setting), self.task or setting.task, max(self.concepts // 2, 1)
        mixing = self.label_mixing(rows, setting)
        jobs = []
        for index, other, other_label, draws in self.matches(rows, setting, key):
            own = self.pick(view(rows.texts[index]), count, draws, task)
            added = [word for word in self.pick(view(other), count, draws, task) if word not in own]
            labels = [rows.labels[index], other_label] if rows.labels else []
            # A few concepts are a heavy cut of a text.
            if own and added and all(mixing.survives_a_cut(label) for label in labels if label):
                jobs.append((index, own, added, other_label))
        for (index, own, added, other_label), sentence in zip(
            jobs, self.write([a + b for _, a, b, _ in jobs]), strict=True
        ):
            kept, taken = _used(own, sentence), _used(added, sentence)
            if kept + taken:
                rows.texts[index] = _with_protected(sentence, rows.texts[index], view(rows.texts[index]))
                if rows.labels and (label := rows.labels[index]) and other_label:
                    rows.labels[index] = mixing.combine(label, other_label, taken / (kept + taken))
