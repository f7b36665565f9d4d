"""The labelled rows that a model is tested on, with their labels in the model's class order."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias, TypedDict

import numpy as np
from datasets import Dataset
from numpy.typing import NDArray

from sibyl_hf.data.columns import Text, TextColumns, class_names_of, find_label_column
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_values import whole_number
from sibyl_hf.data.labels import UNKNOWN, Classes, ClassSpec
from sibyl_hf.data.pool import Partners
from sibyl_hf.data.schema import LabelKind, Schema, resolve_schema
from sibyl_hf.evaluation.matching import check_counted_from_zero, match_classes
from sibyl_hf.evaluation.moderation import as_decisions
from sibyl_hf.evaluation.subject import Moderator, Subject
from sibyl_hf.training.examples import Texts

Data: TypeAlias = Dataset | Mapping[str, Dataset]
TEST_SPLITS = ("test", "validation", "train")
"""The split to test on is the first of these that has labels."""


class DataOptions(TypedDict, total=False):
    """How to read the rows.

    `classes` are the data's class names in the model's order. A schema's `Classes` instead says only what the data's
    labels mean, and is matched to the model's classes by name. `toxic_label` is the label that means toxic.
    """

    text_column: TextColumns
    label_column: str | None
    classes: ClassSpec | Classes
    toxic_label: str | None


@dataclass(frozen=True)
class Sources:
    """Labelled rows.

    Attributes:
        texts: Each row's text.
        labels: Rows by the model's classes. In multi-label rows, -1 is unknown.
        classes: The model's classes.
        places: Where each row stands in its split, counted from 0.
        unlabelled: How many rows of the split were left out for having no label.
    """

    texts: list[Text]
    labels: NDArray[np.float64]
    classes: Classes
    places: NDArray[np.intp]
    unlabelled: int = 0

    @classmethod
    def of(cls, schema: Schema) -> Sources:
        """A split's labelled rows, under its own classes."""
        labels = schema.labels
        texts = texts_of(schema.split, schema.text_columns, labels.labelled.tolist())
        return cls(texts, labels.matrix()[labels.labelled], labels.classes, labels.labelled, len(labels.unlabelled))

    def __len__(self) -> int:
        return len(self.texts)

    def select(self, rows: Sequence[int] | NDArray[np.integer]) -> Sources:
        indices = np.asarray(rows, dtype=np.intp)
        texts = [self.texts[row] for row in indices]
        return replace(self, texts=texts, labels=self.labels[indices], places=self.places[indices])

    def sample(self, limit: int, seed: int) -> Sources:
        """Up to `limit` of the rows, in random order."""
        return self.select(np.random.default_rng(seed).permutation(len(self))[:limit])

    @property
    def partners(self) -> Partners:
        """What a mixture draws from."""
        return Partners([text for text in self.texts if isinstance(text, str)], self.labels.tolist())

    @property
    def notes(self) -> list[str]:
        """What a report should say about these rows."""
        return [f"Rows without a label, which are left out: {self.unlabelled:,}."] if self.unlabelled else []

    @property
    def has_several_columns(self) -> bool:
        return isinstance(self.texts[0], tuple)


def texts_of(split: Dataset, columns: Sequence[str], rows: Sequence[int] | None = None) -> list[Text]:
    """The texts of some rows, or of all. A null is an empty text."""
    if not columns:
        raise InputError("These rows hold input_ids. Pass the raw text.")
    texts = Texts(split, columns)
    return [without_nulls(texts[row]) for row in (range(len(split)) if rows is None else rows)]


def without_nulls(text: str | Sequence[str | None] | None) -> Text:
    if text is None or isinstance(text, str):
        return text or ""
    parts = tuple(part or "" for part in text)
    return parts[0] if len(parts) == 1 else parts


def text_columns_for(subject: Subject, columns: Collection[str], wanted: TextColumns) -> TextColumns:
    """The text columns that the user named, or else those that the model was trained on."""
    trained = subject.text_columns
    if wanted or not trained:
        return wanted
    # One column may go by another name. Reading one in place of several would silently lose the others.
    return trained if len(trained) > 1 or trained[0] in columns else None


def label_column_for(subject: Subject, columns: Collection[str], wanted: str | None) -> str | None:
    if wanted is None:
        wanted = subject.label_column if subject.label_column in columns else "label"
    return find_label_column(columns, wanted)


def source_rows(
    subject: Subject,
    data: Data,
    text_column: TextColumns = None,
    label_column: str | None = None,
    classes: ClassSpec | Classes = None,
    toxic_label: str | None = None,
) -> Sources:
    """The labelled rows of a split. Of several splits, those of the first of `TEST_SPLITS` that has any."""
    splits = [data[name] for name in TEST_SPLITS if name in data] if isinstance(data, Mapping) else [data]
    for split in splits:
        column = label_column_for(subject, split.column_names, label_column)
        if column is None or not len(split):
            continue
        texts = text_columns_for(subject, split.column_names, text_column)
        if isinstance(subject, Moderator):
            sources = decision_rows(split, texts, column, classes, toxic_label)
        else:
            sources = _matched_to_model(subject, split.with_format(None), texts, column, classes)
        if sources:
            return sources
    raise InputError("The data has no labelled rows to test on. Check ", Option("label_column"), ".")


def decision_rows(
    split: Dataset,
    text_column: TextColumns = None,
    label_column: str | None = None,
    classes: ClassSpec | Classes = None,
    toxic_label: str | None = None,
) -> Sources | None:
    """A split's labelled rows under two classes, of which the second is the toxic one. None if it has none."""
    rows = split.with_format(None)
    schema = resolve_schema(rows, text_column=text_column, label_column=label_column or "label", classes=classes)
    if schema.label_column and schema.classes is None:
        return None
    own = Sources.of(schema)
    labels, two_classes = as_decisions(own.labels, own.classes, toxic_label)
    return replace(own, labels=labels, classes=two_classes)


def _matched_to_model(
    subject: Subject, split: Dataset, text_column: TextColumns, label_column: str, given: ClassSpec | Classes
) -> Sources | None:
    model = subject.classes or _classes_of_function(subject, split, text_column)
    target = model if given is None or isinstance(given, Classes) else _renamed(model, Classes.given(given))
    stated = given if given is None or isinstance(given, Classes) else target
    # A `ClassLabel` keeps its own order, which is then matched by name.
    is_declared = class_names_of(split.features[label_column]) is not None
    schema = resolve_schema(
        split,
        text_column=text_column,
        label_column=label_column,
        classes=None if is_declared else stated,
        multi_label=model.multi_label or None,
        model_classes=target,
    )
    if schema.multi_label and not model.multi_label:
        raise InputError("These rows may have several classes each, but the model picks just one.")
    if not len(schema.labels.labelled):
        return None
    own = Sources.of(schema)
    counts = schema.labels.counts if not schema.multi_label else (own.labels > 0).sum(axis=0).tolist()
    if given is None and _holds_bare_indices(schema):
        check_counted_from_zero(counts, model)
    places = match_classes(own.classes, counts, target)
    labels = np.zeros((len(own), target.count))
    if own.classes.names == target.names and own.classes.count == target.count:
        labels = own.labels  # This keeps the unknown values of a class that has no rows.
    else:
        np.add.at(labels.T, list(places.values()), own.labels.T[list(places)])
    in_same_order = own.classes.count == target.count and all(mine == theirs for mine, theirs in places.items())
    # A report shows the first of these lists whose names say something, unlike `LABEL_0` or `1`.
    accounts = [target, model, own.classes] if in_same_order else [target, model]
    names = next((classes.names for classes in accounts if classes.named), target.names)
    shown = Classes(target.count, names, multi_label=model.multi_label)
    return replace(own, labels=labels.clip(UNKNOWN, 1), classes=shown)


def _holds_bare_indices(schema: Schema) -> bool:
    """Whether the column holds whole numbers that were taken for indices on the model's word alone."""
    classes = schema.labels.classes
    if schema.kind is not LabelKind.HARD or classes.indexed or classes.codes or classes.numeric_names:
        return False
    assert schema.split is not None
    cell = schema.split[int(schema.labels.labelled[0])][schema.label_column]
    return whole_number(cell) is not None


def _classes_of_function(subject: Subject, split: Dataset, text_column: TextColumns) -> Classes:
    """A function says only how many classes it has, by the length of an answer."""
    columns = resolve_schema(split, text_column=text_column, label_column="").text_columns
    return Classes(subject(texts_of(split, columns, [0])).shape[1])


def _renamed(model: Classes, given: Classes) -> Classes:
    if given.count != model.count:
        raise InputError(Option("classes"), f" lists {given.count} classes, but the model has {model.count}.")
    return replace(given, names=given.names or model.names, multi_label=model.multi_label)
