"""Label rows with a model, and mark those most worth a person's time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from os import PathLike, fspath
from os.path import abspath, isdir

import numpy as np
import pyarrow as pa
from datasets import Dataset

from sibyl_hf.data.columns import Text, TextColumns, find_text_columns
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.files.formats import Format
from sibyl_hf.data.files.new_columns import Mapper, compute, free_names, write_with_columns
from sibyl_hf.data.files.options import ReadOptions
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.files.table import BATCH_ROWS, Batch, Spool
from sibyl_hf.data.files.writer import output_format, with_progress
from sibyl_hf.data.label_values import UNLABELLED, is_missing, whole_number
from sibyl_hf.data.labels import Classes
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.model_input import options_for
from sibyl_hf.evaluation.moderation import VERDICTS
from sibyl_hf.evaluation.review import Candidate, Doubtful
from sibyl_hf.evaluation.sources import label_column_for, text_columns_for, without_nulls
from sibyl_hf.evaluation.subject import ModelLike, Subject, as_subject, joined

_DIGITS = 6
"""A model's 32-bit floats hold no more."""
_SHEETS = (Format.CSV, Format.TSV, Format.XLSX, Format.TXT)
"""Formats whose cells hold no lists."""


@dataclass(frozen=True)
class Labeller:
    """A function from a batch of text columns to `prediction`, `confidence` and `margin`.

    Attributes:
        load: Gives the model. Where it pickles as a name, each Ray worker loads the model itself.
        rule: How to choose classes.
        separator: What joins the classes of a multi-label row. None gives a list.
    """

    load: Callable[[], Subject]
    rule: Rule
    separator: str | None = None

    def __call__(self, batch: Batch) -> Batch:
        texts = _texts(batch)
        distinct = [text for text in dict.fromkeys(texts) if joined(text).strip()]
        answers: dict[Text, tuple[object, float, float]] = {}
        if distinct:
            subject = self.load()
            scores = subject.score(distinct)
            predictions = list(map(self._prediction, self.rule.chosen(scores)))
            results = zip(
                predictions, self.rule.confidence(scores).round(_DIGITS).tolist(), self.rule.margin(scores), strict=True
            )
            answers = dict(zip(distinct, results, strict=True))
            for text, prediction in zip(distinct, predictions, strict=True):
                # Finding nothing toxic in a language that the model cannot read is no verdict.
                if prediction == VERDICTS.name(0) and not subject.can_read(text):
                    answers[text] = ("unknown", 0.0, 0.0)
        for_blank_text = (None, 0.0, None)
        columns = zip(*(answers.get(text, for_blank_text) for text in texts), strict=True)
        return dict(zip(("prediction", "confidence", "margin"), map(list, columns), strict=True))

    def _prediction(self, chosen: np.ndarray) -> str | list[str]:
        names = self.rule.names(chosen)
        if not self.rule.classes.multi_label:
            return names[0]
        return names if self.separator is None else self.separator.join(names)

    def types(self, review: int) -> dict[str, pa.DataType]:
        """The columns to write."""
        gives_lists = self.rule.classes.multi_label and self.separator is None
        types = {"prediction": pa.list_(pa.string()) if gives_lists else pa.string(), "confidence": pa.float64()}
        return types | {"review": pa.bool_()} if review else types


@dataclass(frozen=True)
class Predicted:
    """What `predict_file` wrote.

    Attributes:
        rows: The number of rows.
        columns: The name that each new column got. One that the file already had gets the prefix `sibyl_`.
        to_review: The rows marked for review. This is fewer than were asked for if few texts are distinct.
        label_column: The column in which a reviewer should write the classes.
    """

    rows: int
    columns: dict[str, str]
    to_review: int
    label_column: str


def predict(
    model: ModelLike,
    data: Dataset | Sequence[Text],
    review: int = 0,
    threshold: float | None = None,
    positive: str | None = None,
    text_column: TextColumns = None,
    label_column: str | None = None,
    bf16: bool | None = None,
) -> Dataset:
    """The rows, with the columns `prediction` and `confidence`. A blank text gets no prediction, and a confidence of 0.

    Args:
        model: A name or folder, a pipeline, a `(model, tokenizer)` pair, or a function from texts to probabilities.
        data: One split, or a list of texts.
        review: Add the column `review`, which is true on this many rows: doubtful, and unlike each other.
        threshold: The probability from which a class applies, for two classes or a multi-label model.
        positive: Of two classes, the one that the threshold is about.
        text_column: The column of text, or several. By default, those that the model was trained on.
        label_column: Rows that have a label here are marked for review only once the others have run out.
        bf16: False keeps to 32-bit floats. By default, bfloat16 is used where the hardware has it.

    Example:
        >>> predict("router", ["I was charged twice."])[0]  # doctest: +SKIP
        {'text': 'I was charged twice.', 'prediction': 'billing', 'confidence': 0.93}
    """
    _check_review(review)
    subject = as_subject(model, bf16)
    rows = data if isinstance(data, Dataset) else _as_dataset(data, subject)
    if not len(rows):
        raise InputError("There are no rows to predict.")
    columns = find_text_columns(rows.column_names, text_columns_for(subject, rows.column_names, text_column))
    labels = label_column_for(subject, rows.column_names, label_column)

    def batches(names: Sequence[str]) -> Iterator[Batch]:
        for batch in rows.with_format(None).select_columns(list(names)).iter(BATCH_ROWS):
            yield {name: batch[name] for name in names}

    first_text = _texts(next(batches(columns)))[0]
    labeller = Labeller(lambda: subject, _rule(subject, threshold, positive, first_text))
    results = list(with_progress(map(labeller, batches(columns)), len(rows)))
    if review:
        inputs = batches([*columns, labels] if labels else columns)
        results = list(_marked(results, _rows_to_review(subject, review, inputs, labels, results)))
    types = labeller.types(review)
    for name, free_name in free_names(rows.column_names, types).items():
        values = [value for result in results for value in result[name]]
        rows = rows.add_column(free_name, pa.array(values, types[name]))
    return rows


def predict_file(
    model: str | PathLike[str],
    source: str | PathLike[str],
    output: str | PathLike[str] | Output,
    review: int = 0,
    threshold: float | None = None,
    positive: str | None = None,
    options: ReadOptions | None = None,
    split: str | None = None,
    mapper: Mapper = map,
    bf16: bool | None = None,
) -> Predicted:
    """`predict`, from one file to another in flat memory. The arguments that they share mean the same.

    Args:
        model: A model's name or folder.
        source: A file, a dataset folder or a Hub name.
        output: A file that does not exist yet, or an `Output`, which may allow overwriting.
        options: How to read the source.
        split: The split to read, of a dataset that has several.
        mapper: Applies the model to the batches. `sibyl_hf.ray_data.ray_map` spreads them over a cluster.

    Example:
        >>> predict_file("router", "new.xlsx", "routed.xlsx", review=50).to_review  # doctest: +SKIP
        50
    """
    _check_review(review)
    output = output if isinstance(output, Output) else Output(fspath(output))
    output.check(fspath(source))
    load = _Loader(fspath(model), bf16)
    subject = load()
    rows = open_source(fspath(source), options_for(subject, options or ReadOptions()), split)
    labeller = Labeller(load, _rule(subject, threshold, positive, ""))
    if output_format(rows, output, len(rows.columns) + 2) in _SHEETS:
        labeller = replace(labeller, separator="; ")
    results: Iterable[Batch] = compute(rows, labeller, mapper)
    chosen: set[int] = set()
    if review:
        results = Spool(results)
        names = [*rows.text_columns, rows.label_column] if rows.label_column else rows.text_columns
        chosen = _rows_to_review(subject, review, rows.batches(names, tidy_labels=True), rows.label_column, results)
        results = _marked(results, chosen)
    columns = write_with_columns(rows, output, results, labeller.types(review))
    return Predicted(rows.rows, columns, len(chosen), rows.label_column or subject.label_column or "label")


class _Loader:
    """Loads a model on first use. A copy in a Ray worker shares the model with that worker's other jobs."""

    def __init__(self, name: str, bf16: bool | None) -> None:
        self._arguments = (name, bf16)
        self._load = cache(partial(as_subject, name, bf16))

    def __call__(self) -> Subject:
        return self._load()

    def __reduce__(self) -> tuple[object, ...]:
        name, bf16 = self._arguments
        # A worker may have another working directory.
        return _worker_loader, (abspath(name) if isdir(name) else name, bf16)


@cache
def _worker_loader(name: str, bf16: bool | None) -> _Loader:
    return _Loader(name, bf16)


def _check_review(review: int) -> None:
    if review < 0:
        raise InputError(Option("review"), f" is a number of rows, not {review}.")


def _as_dataset(texts: Sequence[Text], subject: Subject) -> Dataset:
    rows = [texts] if isinstance(texts, str) else list(texts)
    if not rows or not isinstance(rows[0], tuple):
        if len(subject.text_columns or ()) > 1:
            raise InputError(f"This model reads {subject.text_columns}. Pass a tuple of those texts for each row.")
        return Dataset.from_dict({"text": rows})
    names = subject.text_columns or ("text", "text_pair")
    if {len(row) for row in rows} != {len(names)}:
        raise InputError(f"Each row needs one text for each of {names}.")
    return Dataset.from_dict(dict(zip(names, zip(*rows, strict=True), strict=True)))


def _rule(subject: Subject, threshold: float | None, positive: str | None, any_text: Text) -> Rule:
    classes = subject.classes or Classes(subject([any_text]).shape[1])
    return subject.rule(classes, threshold, positive)


def _texts(batch: Batch) -> list[Text]:
    return [without_nulls(parts) for parts in zip(*batch.values(), strict=True)]


def _rows_to_review(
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
        for row, (margin, text, label) in enumerate(zip(margins, _texts(batch), labels, strict=True), start):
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


def _marked(results: Iterable[Batch], chosen: set[int]) -> Iterator[Batch]:
    start = 0
    for result in results:
        end = start + len(result["margin"])
        yield result | {"review": [row in chosen for row in range(start, end)]}
        start = end
