"""The one description of a dataset, and the one function that works it out."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING

from sibyl_hf.data.class_finding import find_classes, may_count_from_minus_one
from sibyl_hf.data.columns import (
    ColumnTypes,
    TextColumns,
    arrow_column,
    class_names_of,
    find_label_column,
    find_text_columns,
    is_list,
    require_column,
    same_label_column,
)
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.label_column import LabelColumn, column_values, spelled_as
from sibyl_hf.data.label_values import is_missing, plain, spelled_list, whole_number
from sibyl_hf.data.labels import Classes, ClassSpec, agreed_classes, checked_task, disagreement, implied_task

if TYPE_CHECKING:
    from datasets import Dataset

TOKEN_COLUMN = "input_ids"
_CLASSES_SHOWN = 12
"""Past this many, a description lists only the largest and the smallest classes."""


class LabelKind(Enum):
    NONE = "no labels"
    HARD = "one class a row"
    SOFT = "shares of classes"
    MULTI = "any number of classes a row"


@dataclass(frozen=True, eq=False)
class Schema:
    """What a dataset's columns mean. `resolve_schema` makes one.

    Attributes:
        text_columns: The columns of text. Empty for rows that hold only tokens.
        label_column: The column of labels, if there is one.
        kind: The kind of label.
        classes: The classes. None if there are no labels, or if nothing tells what they are.
        task: "topic", "sentiment" or "other", if it was given or the class names imply it.
        split: The rows described, where they can be seen. A stream's cannot.
        minus_one_is_unclear: Whether -1 may be a class, and the rows that would tell cannot be seen.
    """

    text_columns: tuple[str, ...]
    label_column: str | None
    kind: LabelKind
    classes: Classes | None
    task: str | None
    split: Dataset | None = field(default=None, repr=False)
    minus_one_is_unclear: bool = False

    @property
    def multi_label(self) -> bool:
        return bool(self.classes and self.classes.multi_label)

    @cached_property
    def labels(self) -> LabelColumn:
        """Every row's label, the rows of each class and the unlabelled rows."""
        if self.split is None:
            raise ValueError("These rows cannot be seen all at once, so their labels cannot be counted.")
        if self.label_column is None:
            require_column(self.split.column_names, "label", "label_column")
        if self.classes is None:
            raise unknown_classes()
        return LabelColumn.read(self.split, str(self.label_column), self.classes)

    def on(self, split: Dataset) -> Schema:
        """The same meaning for other rows, such as a test split or a sample. They may lack labels."""
        column = same_label_column(split.column_names, self.label_column)
        feature = split.features.get(column)
        classes = self.classes and spelled_as(self.classes, feature)
        agreed_classes(classes, _declared(feature))
        texts = () if TOKEN_COLUMN in split.column_names else find_text_columns(split.column_names, self.text_columns)
        return Schema(texts, column, _kind(column, feature, classes, split), classes, self.task, split)

    def starting_with(self, labels: Iterable[object]) -> Schema:
        """The schema of rows that cannot be seen all at once, given their first labels, if any can be read.

        Under named classes, numbers may be indices, stars, or -1, 0 and 1. Only the labels tell which.
        """
        classes = self.classes
        if classes is None or not classes.named or classes.indexed or classes.multi_label:
            return self
        numbers: set[int] = set()
        for label in map(plain, labels):
            number = whole_number(label)
            if number is not None:
                numbers.add(number)
            elif not is_missing(label):
                break
            if {0, classes.count - 1} <= numbers:  # No numbering but indices has both the first and the last.
                return self
        classes = find_classes(list(numbers), classes, None, multi_label=False) or classes
        return replace(self, classes=classes, minus_one_is_unclear=may_count_from_minus_one(classes))

    def check_trainable(self) -> None:
        """Refuse labels from which nothing can be learned."""
        labels = self.labels
        if not len(labels.labelled):
            raise InputError("The training data has no labelled rows.")
        present = [index for index, count in enumerate(labels.counts) if count]
        if len(present) == 1 and not self.multi_label:
            raise InputError(
                f"Only one class, {labels.classes.name(present[0])!r}, has any rows. "
                "A classifier needs rows of at least 2 classes."
            )

    def describe(self) -> str:
        """The rows, the classes and their counts, in a sentence or two."""
        rows = 0 if self.split is None else len(self.split)
        if self.split is None or self.label_column is None or self.classes is None:
            return self.describe_counts(rows)
        return self.describe_counts(rows, self.labels.counts, len(self.labels.unlabelled))

    def describe_counts(self, rows: int, counts: Sequence[float] = (), unlabelled: int = 0) -> str:
        """`describe`, for a caller who has counted rows that do not fit in memory."""
        columns = " and ".join(map(repr, self.text_columns)) or repr(TOKEN_COLUMN)
        found = f"Found {rows:,} rows, with text in {columns}"
        if self.classes is None or not counts:
            return f"{found}."
        ranked = sorted(range(len(counts)), key=lambda index: -counts[index])
        shown = [f"{self.classes.name(index)!r} {round(counts[index]):,}" for index in ranked]
        if len(shown) > _CLASSES_SHOWN:
            half = _CLASSES_SHOWN // 2
            shown = [*shown[:half], f"{len(shown) - 2 * half} more", *shown[-half:]]
        noun = "class" if len(counts) == 1 else "classes"
        lines = [
            f"{found} and {self.kind.value} in {self.label_column!r}.",
            f"{len(counts):,} {noun}: {', '.join(shown)}.",
        ]
        if unlabelled:
            lines.append(f"Rows without a label: {unlabelled:,}.")
        return "\n".join(lines)


def unknown_classes() -> InputError:
    return InputError("No row has a label, so the classes are unknown. Pass ", Option("classes"), ".")


def resolve_schema(
    data: Dataset | Sequence[Dataset] | Mapping[str, Dataset] = (),
    *,
    text_column: TextColumns = None,
    label_column: str | None = "label",
    classes: ClassSpec | Classes = None,
    task: str | None = None,
    multi_label: bool | None = None,
    model_classes: Classes | None = None,
    column_types: ColumnTypes | None = None,
) -> Schema:
    """Work out what a dataset's columns mean. Where they can be read two ways, raise an error that says how to choose.

    Args:
        data: A split, or several. The schema describes the first (`train`, of a dict), and its classes cover all.
        text_column: One column or several. By default `text`, or a usual pair such as `premise` and `hypothesis`.
        label_column: The column of labels. `labels` stands in for `label`, and "" means that there is none.
        classes: The class names in order, or their number.
        task: "topic", "sentiment" or "other".
        multi_label: Whether a row may have several classes. By default, only if the column is a list of `ClassLabel`.
        model_classes: A model's classes. They say what whole numbers mean, where the data does not.
        column_types: The columns, for rows that cannot be seen all at once.

    Examples:
        >>> from datasets import Dataset
        >>> stars = Dataset.from_dict({"text": ["Poor.", "Superb.", "Hm."], "label": [1, 5, None]})
        >>> resolve_schema(stars).classes.names
        ('1', '5')
    """
    splits = _as_splits(data)
    described = splits[0] if column_types is None else None
    types = splits[0].features if column_types is None else column_types
    texts = () if TOKEN_COLUMN in types else find_text_columns(types, text_column)
    column = find_label_column(types, label_column)
    if column in texts:
        raise InputError(f"The column {column!r} cannot be both the text and the label.")
    found = None if classes is None else Classes.given(classes)
    feature = types.get(column or "")
    if column is not None:
        found = _settle_classes(feature, _label_columns(splits, column), found, model_classes, multi_label)
    if column is not None and described is not None and texts and classes is None:
        _refuse_a_repeated_header(described, texts[0], column, found)
    found = found or model_classes
    task = implied_task(checked_task(task), found)
    return Schema(texts, column, _kind(column, feature, found, described), found, task, described)


def _as_splits(data: Dataset | Sequence[Dataset] | Mapping[str, Dataset]) -> list[Dataset]:
    if isinstance(data, Mapping):
        return [data[name] for name in sorted(data, key=lambda name: name != "train")]
    return list(data) if isinstance(data, list | tuple) else [data]


def _label_columns(splits: list[Dataset], column: str) -> list[tuple[Dataset, str]]:
    """Each split that has labels, with its name for them."""
    found = [(split, same_label_column(split.column_names, column)) for split in splits]
    return [(split, name) for split, name in found if name]


def _declared(feature: object) -> Classes | None:
    names = class_names_of(feature)
    return Classes.given(names) if names else None


def _settle_classes(
    feature: object,
    columns: list[tuple[Dataset, str]],
    given: Classes | None,
    model: Classes | None,
    multi_label: bool | None,
) -> Classes | None:
    features = [feature, *(split.features[name] for split, name in columns)]
    declared = classes_of_all([classes for classes in map(_declared, features) if classes])
    if multi_label is None:
        said_so = bool(given and given.multi_label)
        lists_for_such_a_model = bool(model and model.multi_label) and is_list(feature)
        multi_label = said_so or lists_for_such_a_model or (is_list(feature) and class_names_of(feature) is not None)
    if model:
        model = replace(model, multi_label=multi_label)
    undeclared = [(split, name) for split, name in columns if class_names_of(split.features[name]) is None]
    values = [value for split, name in undeclared for value in column_values(split, name)]
    if given and declared:
        _refuse_other_names(values, given, declared)
    found = find_classes(values, agreed_classes(given, declared), model, multi_label)
    return found and spelled_as(replace(found, multi_label=multi_label), feature)


def _refuse_other_names(values: list[object], given: Classes, declared: Classes) -> None:
    """`classes=` may rename a `ClassLabel`, but not to make it fit other rows whose labels are other names."""
    if not declared.named or _have_one_scale(given, declared):
        return
    if any(
        isinstance(value, str) and value in (given.names or ()) and declared.find(value) is None for value in values
    ):
        raise disagreement(given, declared)


def _have_one_scale(first: Classes, second: Classes) -> bool:
    return first.polarity is not None and first.polarity == second.polarity


def _refuse_a_repeated_header(split: Dataset, text_column: str, label_column: str, classes: Classes | None) -> None:
    """Our own reader skips such a row, but `load_dataset` does not."""
    if classes is None or label_column not in (classes.names or ()):
        return
    rows = zip(arrow_column(split, text_column).to_pylist(), arrow_column(split, label_column).to_pylist(), strict=True)
    for number, row in enumerate(rows):
        if row == (text_column, label_column):
            raise InputError(f"Row {number} repeats the header, so {label_column!r} would be a class. Remove the row.")


def classes_of_all(accounts: Sequence[Classes]) -> Classes | None:
    """The classes that several datasets declare. Unlike a `classes=` argument, one may not rename another's."""
    best = agreed_classes(*accounts)
    for other in accounts:
        assert best is not None
        same_names = all(other.find(name) is not None for name in best.names or ())
        if other.named and not (same_names or _have_one_scale(best, other)):
            raise disagreement(best, other)
    return best


def _kind(column: str | None, feature: object, classes: Classes | None, split: Dataset | None) -> LabelKind:
    if column is None:
        return LabelKind.NONE
    if classes and classes.multi_label:
        return LabelKind.MULTI
    if is_list(feature):
        return LabelKind.SOFT
    # A CSV file spells a vector as text.
    holds_text = getattr(feature, "dtype", None) in ("string", "large_string")
    cells = column_values(split, column) if split is not None and holds_text else ()
    return LabelKind.SOFT if any(isinstance(spelled_list(cell), list) for cell in cells) else LabelKind.HARD
