"""Find the dataset, and the row's place in it, on the call stack.

`datasets` gives a mapped function neither, and `dataset.map(SentMix())` needs both. This is the
only module that reads its frames, and `tests/transforms/mapping` fails if their names move.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datasets import Dataset, Features

_MAP = "datasets.arrow_dataset"
_STREAM = "datasets.iterable_dataset"
_FORMATTING = "datasets.formatting.formatting"
_ENTRIES = frozenset({"apply_function", "_getitem", "__iter__", "iter"})
_CALLER_DEPTH = 3
"""From a function here to the transform's caller, past `ColumnCalls.transform` and `Transform.__call__`."""


def calling_frame() -> FrameType | None:
    """The nearest frame in which `datasets` runs a user's function."""
    frame: FrameType | None = sys._getframe(2)
    while frame is not None:
        if frame.f_code.co_name in _ENTRIES and frame.f_globals.get("__name__") in (_MAP, _STREAM):
            return frame
        frame = frame.f_back
    return None


def is_map(frame: FrameType | None) -> bool:
    """Whether the frame is one of `map`, and not of `with_transform`."""
    return frame is not None and frame.f_code.co_name == "apply_function"


def maps_directly(frame: FrameType | None) -> bool:
    """Whether `map` itself called the transform, with no function of the user's between."""
    return is_map(frame) and frame is sys._getframe(_CALLER_DEPTH)


def sibling_splits(frame: FrameType | None) -> list[Dataset]:
    """Every split of the `DatasetDict` being mapped, if there is one."""
    while frame is not None:
        if frame.f_code.co_name == "map" and frame.f_globals.get("__name__") == "datasets.dataset_dict":
            return list(frame.f_locals["self"].values())
        frame = frame.f_back
    return []


def is_stream(frame: FrameType) -> bool:
    return bool(frame.f_globals["__name__"] == _STREAM)


def stream_from_its_start(frame: FrameType) -> Iterator[Mapping[str, object]]:
    """The rows that a stream's `map` is about to be given. A copy is read, so that the stream keeps its position."""
    source = deepcopy(frame.f_locals["self"].ex_iterable)
    source._init_state_dict()  # Else the copy would go on from where the stream is.
    for _key, row in source:
        yield row


def removed_columns(frame: FrameType) -> Sequence[str]:
    """What `map` was given as `remove_columns`."""
    if is_stream(frame):
        return frame.f_locals["self"].remove_columns or ()
    outer: FrameType | None = frame
    while outer is not None and outer.f_code.co_name != "_map_single":
        outer = outer.f_back
    return (outer and outer.f_locals["remove_columns"]) or ()


def column_being_read(frame: FrameType) -> str | None:
    """The name in `dataset[name]`, if the transform runs only because one column is being read."""
    outer: FrameType | None = frame
    while outer is not None and outer.f_globals.get("__name__") in (_MAP, _STREAM):
        if outer.f_code.co_qualname.startswith(("Column.", "IterableColumn.")):
            return str(outer.f_locals["self"].column_name)
        outer = outer.f_back
    return None


def rows_before_with_transform(entry: FrameType, transform: object) -> Mapping[str, list[object]] | None:
    """The stored rows, if `with_transform` gave them to a function of the user's, which then called the transform."""
    frame: FrameType | None = sys._getframe()
    while frame is not None and frame is not entry:
        if frame.f_code.co_name == "format_batch" and frame.f_globals.get("__name__") == _FORMATTING:
            function = getattr(frame.f_locals["self"], "transform", transform)
            return None if function is transform else dict(frame.f_locals["pa_table"].to_pydict())
        frame = frame.f_back
    return None


def run_and_places(frame: FrameType) -> tuple[object, Sequence[int] | None]:
    """An object that stands for this pass over the data, and the rows' indices where they have any."""
    names = frame.f_locals
    if "offset" not in names:
        return names.get("prepare_inputs") or names["self"], None
    indices = names["indices"]
    indices = indices if isinstance(indices, list) else [indices]
    first = indices[0] + names["offset"]
    return names["prepare_inputs"], range(first, first + len(indices))


def split_and_features(frame: FrameType) -> tuple[Dataset | None, Features | None]:
    """The whole `Dataset` and its features. A stream or a spawned worker has at most the features."""
    if is_stream(frame):
        return None, getattr(getattr(frame.f_locals["self"], "ex_iterable", None), "features", None)
    split = frame.f_locals.get("self")
    features = None if split is None else split.features
    outer = frame.f_back
    while outer is not None and split is None:
        if outer.f_globals.get("__name__") == _MAP:
            if outer.f_code.co_name == "_map_single":
                features = outer.f_locals["shard"].features
            elif outer.f_code.co_name == "map":
                split = outer.f_locals["self"]
        outer = outer.f_back
    return split, features
