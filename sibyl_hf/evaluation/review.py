"""Choose the rows that are most worth labelling next: doubtful, and unlike each other."""

from __future__ import annotations

import heapq
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.feature_extraction.text import HashingVectorizer

from sibyl_hf.data.columns import Text
from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.evaluation.subject import Classifier, Subject
from sibyl_hf.models.heads import encoder_of
from sibyl_hf.models.inference import embeddings, unit_rows
from sibyl_hf.models.inputs import joined

CANDIDATES_A_PICK = 20
_MOST_CANDIDATES = 5000
"""Comparing them takes 100 MB. Asked for more rows than this, we give simply the most doubtful."""
_SHARPNESS = 4
"""A power of the cosine, so that only close neighbours count. On banking77's train split, 8 did as well."""
_SPELLING_FEATURES = 1024


class Candidate(NamedTuple):
    margin: float
    row: int
    text: Text


class Doubtful:
    """The most doubtful distinct texts so far. Its memory does not grow with the rows that it is shown."""

    def __init__(self, picks: int) -> None:
        self._kept = max(picks, min(picks * CANDIDATES_A_PICK, _MOST_CANDIDATES))
        self._candidates: list[Candidate] = []

    def add(self, candidates: Sequence[Candidate]) -> None:
        first_of_text: dict[str, Candidate] = {}
        for candidate in [*self._candidates, *candidates]:
            first_of_text.setdefault(" ".join(joined(candidate.text).casefold().split()), candidate)
        self._candidates = heapq.nsmallest(self._kept, first_of_text.values())

    def choose(self, subject: Subject, picks: int) -> set[int]:
        """The rows to review."""
        if not picks:
            return set()
        if len(self._candidates) <= picks:
            return {candidate.row for candidate in self._candidates}
        margins, rows, texts = zip(*self._candidates, strict=True)
        return {rows[index] for index in spread_out(_vectors(subject, texts), np.array(margins), picks)}


def _vectors(subject: Subject, texts: Sequence[Text]) -> Numbers:
    """The model's own view of the texts, or their spelling where it has no hidden states to show."""
    if isinstance(subject, Classifier) and encoder_of(subject.model) is not subject.model:
        return embeddings(subject.model, subject.tokenizer, texts)
    spelling = HashingVectorizer(analyzer="char_wb", ngram_range=(3, 5), n_features=_SPELLING_FEATURES)
    return np.asarray(spelling.transform(map(joined, texts)).toarray())


def spread_out(vectors: Numbers, margins: Numbers, picks: int) -> list[int]:
    """Pick, one at a time, the candidate that stands for the most doubt that the earlier picks do not stand for."""
    points = unit_rows(vectors).astype(np.float32)
    likeness = (points @ points.T).clip(min=0) ** _SHARPNESS
    doubt = (1 - margins).astype(np.float32)
    covered = np.zeros(len(points), dtype=np.float32)

    def gain(index: int) -> float:
        return float(doubt[index] * ((likeness[index] - covered).clip(min=0) @ doubt))

    # A gain can only shrink, so only the best of the old gains needs working out again.
    queue = [(-gain(index), index) for index in range(len(points))]
    heapq.heapify(queue)
    chosen: list[int] = []
    while len(chosen) < picks:
        _, index = heapq.heappop(queue)
        entry = (-gain(index), index)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        else:
            chosen.append(index)
            covered = np.maximum(covered, likeness[index])
    return chosen
