"""Go through a file's predictions in batches, and mark the rows to review."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sibyl_hf.data.files.table import Batch
from sibyl_hf.data.label_values import UNLABELLED, is_missing, whole_number
from sibyl_hf.evaluation.labelling import texts_in
from sibyl_hf.evaluation.review import Candidate, Doubtful
from sibyl_hf.evaluation.subject import Subject


def rows_to_review(
    subject: Subject, picks: int, inputs: Iterable[Batch], label_column: str | None, results: Iterable[Batch]
) -> set[int]:
    """Unlabelled rows. Where those run out, labelled ones follow, whose labels are worth a second look."""
    unlabelled = Doubtful(picks)
    labelled = Doubtful(picks)
    minus_one_is_a_class = bool(subject.classes and UNLABELLED in subject.classes.numeric_names)
    start = 0
    for batch, result in zip(inputs, results, strict=True):
        margins = result["margin"]
        labels = batch.pop(label_column) if label_column else [None] * len(margins)
        candidates: dict[bool, list[Candidate]] = {True: [], False: []}
        for row, (margin, text, label) in enumerate(zip(margins, texts_in(batch), labels, strict=True), start):
            if margin is not None:
                candidates[_is_unlabelled(label, minus_one_is_a_class)].append(Candidate(margin, row, text))
        unlabelled.add(candidates[True])
        labelled.add(candidates[False])
        start += len(margins)
    chosen = unlabelled.choose(subject, picks)
    return chosen | labelled.choose(subject, picks - len(chosen))


def _is_unlabelled(cell: object, minus_one_is_a_class: bool) -> bool:
    if whole_number(cell) == UNLABELLED:
        return not minus_one_is_a_class
    return is_missing(cell)


def marked(results: Iterable[Batch], chosen: set[int]) -> Iterator[Batch]:
    start = 0
    for result in results:
        end = start + len(result["margin"])
        yield result | {"review": [row in chosen for row in range(start, end)]}
        start = end
