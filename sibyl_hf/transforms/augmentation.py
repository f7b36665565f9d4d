"""Grow a dataset with transformed copies."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.transforms.base import Transform
from sibyl_hf.transforms.compose import Compose
from sibyl_hf.transforms.mapping.binding import Binding, bind, schema_for

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict


def as_transform(transform: Transform | Sequence[Transform]) -> Transform:
    """A transform as it is, or a list of them as a `Compose`."""
    if isinstance(transform, Transform):
        return transform
    if not isinstance(transform, list | tuple):
        raise TypeError(f"Pass a transform object, such as SentMix(), or a list of them, not {transform!r}.")
    return Compose(transform)


def copy_of(binding: Binding, batch: Mapping[str, Any], places: range, copy: int) -> dict[str, list[Any]]:
    """A batch's changed columns in one copy. Copy 0 is the original, with its labels as vectors."""
    if copy:
        return binding(batch, places, fold(0, f"copy {copy}"))
    return binding.written(binding.read(batch, places), batch)


class _Copier:
    """Makes one copy under `map`. It pickles without its pool, which each worker maps again."""

    def __init__(self, transform: Transform, dataset: Dataset, copy: int) -> None:
        self.transform = transform
        self.dataset = dataset
        self.copy = copy
        self.binding: Binding | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _Copier, (self.transform, self.dataset, self.copy)

    def __call__(self, batch: Mapping[str, Any], indices: list[int]) -> dict[str, list[Any]]:
        self.binding = self.binding or bind(self.transform, schema_for(self.transform, [self.dataset]))
        return copy_of(self.binding, batch, range(indices[0], indices[-1] + 1), self.copy)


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
    transform = as_transform(transform)
    plain = dataset.with_format(None)
    features = plain.features.copy()
    binding = bind(transform, schema_for(transform, [plain]))
    if binding.writes_vectors:
        features[binding.label_column] = List(Value("float64"))
    options = {"batched": True, "with_indices": True, "features": features, "num_proc": num_proc}
    parts = [plain.map(_Copier(transform, plain, copy), **options) for copy in range(copies + 1)]
    form = dataset.format
    return concatenate_datasets(parts).with_format(
        form["type"], form["columns"], form["output_all_columns"], **form["format_kwargs"]
    )
