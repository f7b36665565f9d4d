"""Examples that the user did not label: class names, descriptions and written opinions.

Names and opinions are used only if they prove themselves on the user's own rows. Classes that merely happen to be
called "negative" and "positive", such as test results, must not learn from praise and blame.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

from sibyl_hf.data.columns import Text
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.data.labels import Classes, Vector
from sibyl_hf.text import lexicon
from sibyl_hf.training.opinions import written_opinion
from sibyl_hf.training.solver import Evidence, Matrix, out_of_fold_scores, prototype_head

Descriptions = Mapping[str, str | Sequence[str]]

_ROWS_A_NAME = 3.0
_OPINIONS = 200
_ROWS_AN_OPINION = 0.3
_USEFUL_AUC = 0.6
"""On 20 film reviews, opinions rank the rows at least this well in about 99 samples of 100. Chance is 0.5."""
_TIMES_THE_ERRORS = 2
"""Opinions may misrank this many times as often as the rows alone do, plus one row. Beyond that, the task is about
something else. Of samples of 20 rows, this accepts 97% from film reviews, and under 10% from pairs of topics."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[_\s]+")


class Written(NamedTuple):
    """A text that the user did not label, with its label. It counts as `weight` rows."""

    text: Text
    label: Vector
    weight: float


def name_examples(classes: Classes) -> list[Written]:
    """Each class's name as words: `card_arrival` gives "card arrival", and `WrittenWork` "written work"."""
    names = classes.names if classes.names and classes.named else ()
    return [
        Written(_WORD_BREAK.sub(" ", name).lower(), classes.one_hot(index), _ROWS_A_NAME)
        for index, name in enumerate(names)
    ]


def description_examples(descriptions: Descriptions | None, classes: Classes) -> list[Written]:
    examples = []
    for name, given in (descriptions or {}).items():
        index = classes.find(name)
        if index is None:
            raise InputError(Option("descriptions"), f" describes {name!r}, but the classes are {classes}.")
        texts = [given] if isinstance(given, str) or not isinstance(given, Sequence) else list(given)
        if not texts or not all(isinstance(text, str) and text.strip() for text in texts):
            raise InputError(Option("descriptions"), f" needs a text, or a list of texts, for {name!r}.")
        examples += [Written(text, classes.one_hot(index), max(_ROWS_A_NAME / len(texts), 1)) for text in texts]
    return examples


def opinion_examples(classes: Classes, seed: int) -> list[Written]:
    return [Written(*written_opinion(number, seed, classes), _ROWS_AN_OPINION) for number in range(_OPINIONS)]


def helps(source: Evidence, rows: Evidence) -> bool:
    """Whether a source alone ranks the user's rows better than chance. Without rows, nothing speaks against it."""
    return _auc(prototype_head(source)(rows.vectors), rows.labels, source) >= _USEFUL_AUC


def opinions_help(opinions: Evidence, rows: Evidence, texts: Sequence[str], classes: Classes, stated: bool) -> bool:
    """Whether praise and blame rank the user's rows better than chance, and nearly as well as the other rows do.

    The second condition is dropped if the user has `stated` that the task is sentiment.
    """
    if not len(rows):
        return True
    # The encoder reads only the start of a long review, so the polar words of the whole text get a vote too.
    by_embedding = prototype_head(opinions)(rows.vectors)
    by_words = np.outer([_polarity(text) for text in texts], np.sign(classes.polarity or ()))
    auc = _auc(rankdata(by_embedding, axis=0) + rankdata(by_words, axis=0), rows.labels, opinions)
    if auc < _USEFUL_AUC or stated:
        return auc >= _USEFUL_AUC
    own = _auc(out_of_fold_scores(rows), rows.labels, opinions)
    return 1 - auc <= _TIMES_THE_ERRORS * (1 - own) + 1 / len(rows)


def _polarity(text: str) -> float:
    """From -1, for many polar words that are all negative, to 1."""
    known = lexicon.polarity()
    signs = [known[word] for word in re.findall(r"[a-z]+", text.lower()) if word in known]
    return sum(signs) / (1 + len(signs))


def _auc(scores: Matrix, labels: Matrix, source: Evidence) -> float:
    """The chance that a member of a class scores above a non-member, over the classes that the source speaks of."""
    found = []
    for index in np.flatnonzero(source.members.any(axis=0)):
        known = labels[:, index] >= 0
        is_member = labels[known, index] >= APPLIES_FROM
        if is_member.any() and not is_member.all():
            found.append(roc_auc_score(is_member, scores[known, index]))
    return float(np.mean(found)) if found else 1.0
