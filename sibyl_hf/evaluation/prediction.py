"""Label rows with a model, and mark those most worth a person's time."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from os import PathLike, fspath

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
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import LabelKind, Schema
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.labelling import Labeller, ModelLoader, texts_in
from sibyl_hf.evaluation.model_input import options_for
from sibyl_hf.evaluation.progress import logger
from sibyl_hf.evaluation.review_marking import marked, rows_to_review
from sibyl_hf.evaluation.sources import label_column_for, text_columns_for
from sibyl_hf.evaluation.subject import ModelLike, Subject, as_subject
from sibyl_hf.training.examples import as_dataset

_SHEETS = (Format.CSV, Format.TSV, Format.XLSX, Format.TXT)
"""Formats whose cells hold no lists."""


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

    Examples:
        >>> predict("router", ["I was charged twice."])[0]  # doctest: +SKIP
        {'text': 'I was charged twice.', 'prediction': 'billing', 'confidence': 0.93}
    """
    _check_review(review)
    subject = as_subject(model, bf16)
    rows = data if isinstance(data, Dataset) else _rows_of(data, subject)
    if not len(rows):
        raise InputError("There are no rows to predict.")
    columns = find_text_columns(rows.column_names, text_columns_for(subject, rows.column_names, text_column))
    labels = label_column_for(subject, rows.column_names, label_column)

    def batches(names: Sequence[str]) -> Iterator[Batch]:
        for batch in rows.with_format(None).select_columns(list(names)).iter(BATCH_ROWS):
            yield {name: batch[name] for name in names}

    first_text = texts_in(next(batches(columns)))[0]
    labeller = Labeller(lambda: subject, _rule(subject, threshold, positive, first_text))
    results = list(with_progress(map(labeller, batches(columns)), len(rows)))
    if review:
        inputs = batches([*columns, labels] if labels else columns)
        results = list(marked(results, rows_to_review(subject, review, inputs, labels, results)))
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

    With `review`, a file that has no label column gains an empty one.

    Args:
        model: A model's name or folder.
        source: A file, a dataset folder or a Hub name.
        output: A file that does not exist yet, or an `Output`, which may allow overwriting.
        options: How to read the source.
        split: The split to read, of a dataset that has several.
        mapper: Applies the model to the batches. `sibyl_hf.ray_data.ray_map` spreads them over a cluster.

    Examples:
        >>> predict_file("router", "new.xlsx", "routed.xlsx", review=50).to_review  # doctest: +SKIP
        50
    """
    _check_review(review)
    output = output if isinstance(output, Output) else Output(fspath(output))
    output.check(fspath(source))
    load = ModelLoader(fspath(model), bf16)
    subject = load()
    rows = open_source(fspath(source), options_for(subject, options or ReadOptions()), split)
    logger.info(Schema(tuple(rows.text_columns), None, LabelKind.NONE, None, None).describe_counts(rows.rows))
    labeller = Labeller(load, _rule(subject, threshold, positive, ""))
    if output_format(rows, output, len(rows.columns) + 2) in _SHEETS:
        labeller = replace(labeller, separator="; ")
    results: Iterable[Batch] = compute(rows, labeller, mapper)
    types = labeller.types(review)
    label_column = rows.label_column or subject.label_column or "label"
    chosen: set[int] = set()
    if review:
        results = Spool(results)
        names = [*rows.text_columns, rows.label_column] if rows.label_column else rows.text_columns
        chosen = rows_to_review(subject, review, rows.batches(names, tidy_labels=True), rows.label_column, results)
        results = marked(results, chosen)
        if rows.label_column is None and label_column not in types:
            types[label_column] = pa.string()  # It is empty, for the reviewer to fill in.
            results = (result | {label_column: [None] * len(result["review"])} for result in results)
    columns = write_with_columns(rows, output, results, types)
    return Predicted(rows.rows, columns, len(chosen), columns.get(label_column, label_column))


def _check_review(review: int) -> None:
    if review < 0:
        raise InputError(Option("review"), f" is a number of rows, not {review}.")


def _rows_of(texts: Sequence[Text], subject: Subject) -> Dataset:
    """Plain texts under the column `text`, or tuples of texts under the columns that the model was trained on."""
    rows = [texts] if isinstance(texts, str) else list(texts)
    has_tuples = bool(rows) and isinstance(rows[0], tuple)
    if not has_tuples and len(subject.text_columns or ()) > 1:
        raise InputError(f"This model reads {subject.text_columns}. Pass a tuple of those texts for each row.")
    names = subject.text_columns or ("text", "text_pair")
    return as_dataset(rows, names if has_tuples else "text", "the data")


def _rule(subject: Subject, threshold: float | None, positive: str | None, any_text: Text) -> Rule:
    classes = subject.classes or Classes(subject([any_text]).shape[1])
    return subject.rule(classes, threshold, positive)
