"""The rows that the trainer reads, checked before any training starts."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from datasets import Dataset
from numpy.typing import NDArray
from transformers import PreTrainedTokenizerBase

from sibyl_hf.data.columns import Text, TextColumns, find_text_columns, require_column
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_values import UNLABELLED
from sibyl_hf.data.labels import Classes, Vector, agreed_classes
from sibyl_hf.data.pool import Pool, TextColumn
from sibyl_hf.data.schema import TOKEN_COLUMN, LabelKind, Schema
from sibyl_hf.models.inputs import Tokens, tokenise

RawRows: TypeAlias = Dataset | Sequence[Mapping[str, object]] | Sequence[Text]


def as_dataset(rows: RawRows, text_columns: TextColumns, role: str) -> Dataset:
    """A `Dataset` as it is, or one made from a list of rows or texts."""
    if isinstance(rows, Dataset):
        if rows.format["type"] == "custom":
            raise ValueError(f"{role} has a with_transform. Pass the raw rows, and the transform as transform=.")
        return rows.with_format(None)
    if isinstance(rows, Mapping | str) or not hasattr(rows, "__len__"):
        raise ValueError(
            f"{role} must be one split, as a Dataset or a list, not {type(rows).__name__}. "
            "For a stream, pass Dataset.from_list(list(stream.take(n)))."
        )
    names = [text_columns] if isinstance(text_columns, str) else text_columns or ["text"]
    items = rows if isinstance(rows, Iterable) else (rows[index] for index in range(len(rows)))
    return Dataset.from_list([_as_row(item, names, role) for item in items])


def no_rows(schema: Schema) -> Dataset:
    """What stands for the training split when there are only class names: one row with no text and no label."""
    texts = {name: [""] for name in schema.text_columns or ["text"]}
    return Dataset.from_dict({**texts, schema.label_column or "label": [None]})


def _as_row(item: object, names: Sequence[str], role: str) -> Mapping[str, object]:
    if isinstance(item, Mapping):
        return item
    texts = item if isinstance(item, tuple | list) else [item]
    if len(texts) != len(names):
        raise ValueError(f"Each row of {role} needs one text for each of the columns {list(names)}.")
    return dict(zip(names, texts, strict=True))


class Texts:
    """A dataset's text columns, read where they lie. Several give a tuple a row."""

    def __init__(self, dataset: Dataset, columns: Sequence[str]) -> None:
        for name in find_text_columns(dataset.column_names, columns):
            if "string" not in getattr(dataset.features[name], "dtype", ""):
                holds = f"The column {name!r} holds {dataset.features[name]}, not text. Pass "
                raise InputError(holds, Option("text_column"), ".")
        self.columns = [TextColumn(dataset, name) for name in columns]

    def __getitem__(self, row: int) -> Text:
        if len(self.columns) == 1:
            return self.columns[0][row]
        return tuple(column[row] for column in self.columns)

    def lengths(self) -> NDArray[np.integer]:
        """Each row's size in bytes."""
        return np.asarray(np.sum([column.lengths() for column in self.columns], axis=0))


class Examples:
    """A split of raw or tokenised rows, under its schema."""

    def __init__(self, schema: Schema, needs_labels: bool = False) -> None:
        if schema.split is None or not len(schema.split):
            raise ValueError("The dataset has no rows.")
        assert schema.classes is not None
        if needs_labels and schema.label_column is None:
            require_column(schema.split.column_names, "label", "label_column")
        self.schema = schema
        self.dataset = schema.split
        self.classes = schema.classes
        self.tokenised = TOKEN_COLUMN in self.dataset.column_names
        self.labels = None if schema.label_column is None else schema.labels
        self._texts = None if self.tokenised else Texts(self.dataset, schema.text_columns)
        self.partners = Pool(self._texts.columns[0], self.labels) if self._texts else None
        """What a mixture draws from."""

    def __len__(self) -> int:
        return len(self.dataset)

    def text(self, index: int) -> Text:
        assert self._texts is not None
        return self._texts[index]

    def label(self, index: int) -> Vector | None:
        return None if self.labels is None else self.labels.label(index)

    def tokens(self, rows: list[int], tokenizer: PreTrainedTokenizerBase, max_length: int) -> list[Tokens]:
        if not self.tokenised:
            return tokenise(tokenizer, [self.text(row) for row in rows], max_length)
        columns = [name for name in tokenizer.model_input_names if name in self.dataset.column_names]
        return list(self.dataset.select_columns(columns).select(rows))

    def lengths(self) -> NDArray[np.integer]:
        """Each row's size, in bytes or in tokens."""
        if self._texts is None:
            return np.array([len(tokens) for tokens in self.dataset[TOKEN_COLUMN]])
        return self._texts.lengths()

    @property
    def has_vectors(self) -> bool:
        """Whether the labels are soft or multi-label, and so cannot be class indices."""
        return self.labels is not None and self.labels.vectors is not None

    @property
    def row_classes(self) -> NDArray[np.integer]:
        """Each row's top class, or -1 where it has no label."""
        return np.full(len(self), UNLABELLED) if self.labels is None else self.labels.row_classes

    @property
    def labelled(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.row_classes != UNLABELLED)


class Unlabelled:
    """The rows without a label, from the training split and from a dataset of their own."""

    def __init__(self, parts: list[tuple[Texts | Examples, NDArray[np.intp]]]) -> None:
        self._parts = parts

    def __len__(self) -> int:
        return sum(len(rows) for _, rows in self._parts)

    def text(self, index: int) -> Text:
        for source, rows in self._parts:
            if index < len(rows):
                row = int(rows[index])
                return source.text(row) if isinstance(source, Examples) else source[row]
            index -= len(rows)
        raise IndexError(index)

    def sample(self, count: int, seed: int) -> list[Text]:
        """Up to `count` of the texts, at random."""
        return [self.text(index) for index in np.random.default_rng(seed).permutation(len(self))[:count].tolist()]


def unlabelled_texts(train: Examples, extra: RawRows | None, own_rows: bool) -> Unlabelled | None:
    """The texts to self-train on, if any. Labels that `extra` may have are never read."""
    parts: list[tuple[Texts | Examples, NDArray[np.intp]]] = []
    if extra is not None:
        if train.tokenised:
            raise ValueError("unlabeled_dataset= needs raw text in train_dataset, but its rows hold input_ids.")
        dataset = as_dataset(extra, train.schema.text_columns, "unlabeled_dataset")
        if len(dataset):
            texts = Texts(dataset, train.schema.text_columns)
            parts.append((texts, np.flatnonzero(texts.lengths())))
    if not train.tokenised and (own_rows or extra is not None):
        parts.append((train, np.flatnonzero((train.row_classes == UNLABELLED) & (train.lengths() > 0))))
    return Unlabelled(parts) or None


def checked_against_model(schema: Schema, model: Classes) -> Schema:
    """The schema, once the model is known to have its classes. Classes without names of their own take the model's."""
    classes = schema.classes or model
    fewest = 1 if classes.multi_label else 2
    if classes.count != model.count or model.count < fewest:
        if schema.split is not None and schema.kind is not LabelKind.NONE:
            schema.check_trainable()
        raise InputError(
            f"The model has {model.count} classes, but the labels have {classes.count}, and at least 2 are needed. "
            f"Load the model with num_labels={max(classes.count, fewest)} or, if some classes have no rows, pass ",
            Option("classes"),
            ".",
        )
    named_by_numbers = bool(classes.numeric_names) and not classes.indexed
    if model.named and not named_by_numbers:
        classes = replace(classes, names=(agreed_classes(classes, model) or classes).names)
    return replace(schema, classes=classes)
