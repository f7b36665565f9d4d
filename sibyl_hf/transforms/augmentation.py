"""Grow a dataset with transformed copies."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.transforms.base import Transform
from sibyl_hf.transforms.compose import Compose
from sibyl_hf.transforms.mapping.binding import Batch, Binding, Columns, bind, schema_for

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict


def as_transform(transform: Transform | Sequence[Transform]) -> Transform:
    """A transform as it is, or a list of them as a `Compose`."""
    if isinstance(transform, Transform):
        return transform
    if not isinstance(transform, list | tuple):
        raise TypeError(f"Pass a transform object, such as SentMix(), or a list of them, not {transform!r}.")
    return Compose(transform)


@dataclass
class Copier:
    """Makes the copies of a batch. It pickles without its binding, which each worker makes again.

    Attributes:
        rows: The rows, or a sample of them, which gives the classes and the partners. None if neither is needed.
        columns: The names of the columns, where there are no `rows` to tell them.
    """

    transform: Transform
    rows: Dataset | None
    columns: Sequence[str] = ()

    @cached_property
    def binding(self) -> Binding:
        if self.rows is None:
            return bind(self.transform, schema_for(self.transform, [], dict.fromkeys(self.columns)))
        return bind(self.transform, schema_for(self.transform, [self.rows]))

    def __reduce__(self) -> tuple[type[Copier], tuple[object, ...]]:
        return Copier, (self.transform, self.rows, self.columns)

    def __call__(self, batch: Batch, indices: Sequence[int], copy: int) -> Columns:
        """A batch's changed columns in one copy. Copy 0 is the original, with its labels as vectors."""
        places = range(indices[0], indices[-1] + 1) if indices else range(0)
        if copy:
            return self.binding(batch, places, fold(0, f"copy {copy}"))
        return self.binding.written(self.binding.read(batch, places))


def augment(
    dataset: Dataset | DatasetDict,
    transform: Transform | Sequence[Transform],
    copies: int = 1,
    num_proc: int | None = None,
) -> Dataset | DatasetDict:
    """The original rows, then `copies` transformed copies of them, each with its own draws.

    Given a `DatasetDict`, only `train` is touched. Where the transform can move a label, the
    originals' labels become one-hot vectors.

    Examples:
        >>> from datasets import Dataset
        >>> from sibyl_hf import TextMix
        >>> rows = Dataset.from_dict({"text": ["Rain.", "Goal!"], "label": ["weather", "sport"]})
        >>> augment(rows, TextMix())[2]
        {'text': 'Rain. Goal!', 'label': [0.5, 0.5]}
    """
    from datasets import Dataset, DatasetDict, List, Value, concatenate_datasets

    if isinstance(dataset, DatasetDict):
        if "train" not in dataset:
            raise ValueError(f"augment changes the 'train' split alone, but the splits are {list(dataset)}.")
        return DatasetDict({**dataset, "train": augment(dataset["train"], transform, copies, num_proc)})
    if not isinstance(dataset, Dataset):
        raise TypeError(f"augment takes a Dataset or a DatasetDict, not {type(dataset).__name__}.")
    if not isinstance(copies, int) or copies < 0:
        raise InputError(Option("copies"), f" must be a whole number of at least 0, not {copies!r}.")
    if not len(dataset):
        return dataset
    plain = dataset.with_format(None)
    features = plain.features.copy()
    copier = Copier(as_transform(transform), plain)
    if copier.binding.writes_vectors:
        features[copier.binding.label_column] = List(Value("float64"))
    options = {"batched": True, "with_indices": True, "features": features, "num_proc": num_proc}
    parts = [plain.map(copier, fn_kwargs={"copy": copy}, **options) for copy in range(copies + 1)]
    form = dataset.format
    return concatenate_datasets(parts).with_format(
        form["type"], form["columns"], form["output_all_columns"], **form["format_kwargs"]
    )
