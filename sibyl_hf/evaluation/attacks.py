"""Adversarial attacks: one greedy search, under three recipes (Sibylvariance, section 4.5)."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from os import PathLike
from statistics import fmean
from time import perf_counter
from typing import TypedDict, Unpack

import numpy as np
from tqdm.auto import tqdm

from sibyl_hf.data.columns import Text
from sibyl_hf.data.draws import Draws, fold
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.labels import top_class
from sibyl_hf.evaluation.attack_recipes import RECIPES, AttackRecipe, Encoder, keeps_label
from sibyl_hf.evaluation.defects import check_one_class_a_row
from sibyl_hf.evaluation.report import REPORT_FILES, Kind, Report, check_report_folder, failure, worst_first
from sibyl_hf.evaluation.sources import Data, DataOptions, source_rows
from sibyl_hf.evaluation.statistics import wilson
from sibyl_hf.evaluation.subject import ModelLike, Subject, as_subject
from sibyl_hf.models.inference import Scores, keeping_cast_weights
from sibyl_hf.models.inputs import joined
from sibyl_hf.text import grammar as g
from sibyl_hf.text import lexicon
from sibyl_hf.text.edits import splice
from sibyl_hf.text.protection import hide_defaults
from sibyl_hf.text.words import Edit, Words

MAX_CHANGED = 0.4
"""The largest share of a text's words that an attack may change, though two are always allowed."""
_CONTEXT = 7
"""The words on each side of an edit that are compared with the original's."""


class Outcome(StrEnum):
    FLIPPED = "flipped"
    HELD = "held"
    ALREADY_WRONG = "already wrong"


class _RowResult(TypedDict):
    text: str
    outcome: str
    queries: int
    words_changed: float


@dataclass
class _Search:
    """One row's attack. Words are edited most important first, each at most once."""

    subject: Subject
    recipe: AttackRecipe
    encoder: Encoder
    text: str
    whole_row: Callable[[str], Text]
    """Puts an edited text back among the row's other text columns."""
    true_class: int
    budget: int
    edits: list[Edit] = field(default_factory=list)
    changed: int = 0
    asked: set[str] = field(default_factory=set)

    def query(self, texts: list[str]) -> Scores:
        """Scores for as many of the texts as the budget allows."""
        texts = texts[: self.budget - len(self.asked)]
        self.asked.update(texts)
        return self.subject([self.whole_row(text) for text in texts])

    def run(self, draws: Draws) -> bool:
        words = Words(hide_defaults(self.text))
        confidence = self.query([self.text])[0, self.true_class]
        most = min(max(2, int(MAX_CHANGED * len(self.text.split()))), self.recipe.max_edits)
        for index in self._by_importance(words):
            if self.changed == most or len(self.asked) >= self.budget:
                break
            options = self._options(words, index, draws)
            if not options:
                continue
            scores = self.query([splice(self.text, self.edits + edits) for edits in options])
            flipped = scores.argmax(axis=1) != self.true_class
            # Any option that flips the prediction beats all that only lower its probability.
            best = int(np.argmin(scores[:, self.true_class] - flipped))
            if flipped[best] or scores[best, self.true_class] < confidence:
                self.edits += options[best]
                self.changed += 1
                confidence = scores[best, self.true_class]
            if flipped[best]:
                return True
        return False

    def _by_importance(self, words: Words) -> list[int]:
        pivots = lexicon.listed("words", "pivots")
        editable = [
            index
            for index, word in enumerate(words.lower)
            if word not in pivots
            and (g.is_content_word(word) or (word.isalpha() and word.endswith("ly") and len(word) > 4))
        ][: (self.budget - 1) // 2]
        if not editable:
            return []
        blanked = [splice(self.text, [(words.start(i), words.end(i), self.recipe.blank)]) for i in editable]
        return [editable[at] for at in self.query(blanked)[:, self.true_class].argsort(kind="stable")]

    def _options(self, words: Words, index: int, draws: Draws) -> list[list[Edit]]:
        candidates = dict.fromkeys(self.recipe.candidates(words, index, draws, self.encoder))
        options = [words.replace(index, new) for new in candidates if keeps_label(words[index], new)]
        if not options or self.recipe.cosine is None:
            return options
        start = words.start(max(index - _CONTEXT, 0))
        end = words.end(min(index + _CONTEXT, len(words) - 1))
        context = self.text[start:end]
        edited = [splice(context, [(a - start, b - start, new) for a, b, new in edits]) for edits in options]
        close = self.encoder.cosines(context, edited) >= self.recipe.cosine
        return [edits for edits, keep in zip(options, close, strict=True) if keep]


def _target(row: Text) -> tuple[str, Callable[[str], Text]]:
    """The text to edit, which is the longest of several columns, and a function that puts it back in its row."""
    if isinstance(row, str):
        return row, str
    column = row.index(max(row, key=len))
    return row[column], partial(_with_column, row, column)


def _with_column(row: tuple[str, ...], column: int, text: str) -> Text:
    return (*row[:column], text, *row[column + 1 :])


def attack(
    model: ModelLike,
    dataset: Data,
    recipe: str = "textfooler",
    rows: int = 100,
    budget: int = 500,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **data_options: Unpack[DataOptions],
) -> Report:
    """Try to flip a model's right predictions with edits that keep the true label.

    Args:
        model: A name or folder, a pipeline, a `(model, tokenizer)` pair, or a function from texts to probabilities.
        dataset: Labelled rows. Of a `DatasetDict`, the test split.
        recipe: "textfooler", "deepwordbug" or "textbugger".
        rows: How many rows to sample.
        budget: The most queries for one row.
        seed: Decides the sample and the typos.
        out: A folder for the report and the successful attacks.
        overwrite: Replace files in `out` that we did not write, or that were edited since.
        data_options: `text_column`, `label_column`, `classes` (the data's class names in the model's order),
            and `toxic_label` (the data's label for toxic rows, for a toxicity model).

    Examples:
        >>> attack("router", tickets, "deepwordbug", rows=50)["success_rate"]  # doctest: +SKIP
        0.42
    """
    recipe = recipe.lower()
    if recipe not in RECIPES:
        raise InputError(Option("recipe"), f" must be one of {list(RECIPES)}, not {recipe!r}.")
    if rows < 1 or budget < 1:
        raise InputError(Option("rows"), " and ", Option("budget"), " must be at least 1.")
    check_report_folder(out, overwrite, REPORT_FILES)
    subject = as_subject(model, toxic_label=data_options.get("toxic_label"))
    check_one_class_a_row(subject)
    sources = source_rows(subject, dataset, **data_options).sample(rows, seed)
    encoder = Encoder()
    started = perf_counter()
    first_answers = subject(sources.texts).argmax(axis=1)
    outcomes: list[_RowResult] = []
    failures = []
    for row, source in enumerate(tqdm(sources.texts, unit="row", desc="Attacking", leave=False, disable=None)):
        label = sources.labels[row].tolist()
        text, whole_row = _target(source)
        search = _Search(subject, RECIPES[recipe], encoder, text, whole_row, top_class(label), budget)
        outcome = Outcome.ALREADY_WRONG
        if first_answers[row] == search.true_class:
            with keeping_cast_weights():
                outcome = Outcome.FLIPPED if search.run(Draws(fold(fold(0, seed), row))) else Outcome.HELD
        share = search.changed / max(len(text.split()), search.changed, 1)
        outcomes.append(
            {"text": joined(source), "outcome": outcome.value, "queries": len(search.asked), "words_changed": share}
        )
        if outcome is Outcome.FLIPPED:
            edited = whole_row(splice(text, search.edits))
            failures.append(failure(source, edited, label, subject([edited])[0], recipe))
    results = {
        "classes": [sources.classes.name(index) for index in range(sources.classes.count)],
        "settings": {"recipe": recipe, "rows": len(outcomes), "budget": budget, "seed": seed},
        "notes": sources.notes,
        **_totals(outcomes),
        "seconds": perf_counter() - started,
        "rows": outcomes,
        "failures": worst_first(failures),
    }
    return Report.of(Kind.ATTACK, subject.name, results).saved(out, overwrite)


def _totals(outcomes: list[_RowResult]) -> dict[str, object]:
    attacked = [one for one in outcomes if one["outcome"] != Outcome.ALREADY_WRONG]
    flipped = [one for one in attacked if one["outcome"] == Outcome.FLIPPED]
    return {
        "attacked": len(attacked),
        "successes": len(flipped),
        "success_rate": len(flipped) / len(attacked) if attacked else None,
        "interval": wilson(len(flipped), len(attacked)),
        "mean_queries": fmean(one["queries"] for one in attacked) if attacked else None,
        "mean_words_changed": fmean(one["words_changed"] for one in flipped) if flipped else None,
    }
