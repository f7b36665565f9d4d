"""Answer a call with a row or a batch, as `datasets` and Ray make them.

The path of one `map` call is `Transform.__call__`, `ColumnCalls.transform`, `Binding`, `Transform.apply`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from types import FrameType
from typing import Any
from weakref import WeakKeyDictionary

from sibyl_hf.data.draws import MASK, fold
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.label_values import plain
from sibyl_hf.data.labels import top_class
from sibyl_hf.transforms.mapping import callsite
from sibyl_hf.transforms.mapping.binding import Batch, Binding, bind, schema_for
from sibyl_hf.transforms.mapping.stream import StreamBuffer, check_opening
from sibyl_hf.transforms.rows import Applicable

_WORKER_SHIFT = 24
"""Puts a worker's seed above the bits that its count of calls is likely to reach."""


class ColumnCalls:
    """One transform's calls with columns. It binds the transform once for each pass over a split."""

    def __init__(self, calls: Iterator[int]) -> None:
        self._calls = calls
        self._bindings: WeakKeyDictionary[object, Binding] = WeakKeyDictionary()

    def transform(self, transform: Applicable, data: Batch) -> Batch:
        frame = callsite.calling_frame()
        run, places = callsite.run_and_places(frame) if frame else (None, None)
        binding = None if run is None else self._bindings.get(run)
        called_by_map = callsite.maps_directly(frame)
        if binding is None:
            binding = _bind_to_caller(transform, list(data), frame, called_by_map)
            if run is not None:
                self._bindings[run] = binding

        text_column = binding.schema.text_columns[0]
        first_column = data[text_column]
        is_one_row = isinstance(first_column, str) or not hasattr(first_column, "__len__")
        batch = {name: [data[name]] for name in binding.columns} if is_one_row else data
        texts = batch[text_column]
        if places is None or len(places) != len(texts):
            places = fresh_places(texts, self._calls)
            if frame and binding.label_column:
                _refuse_a_lone_column(binding, frame)
        elif not called_by_map:
            _refuse_stale_partners(binding, batch, places)

        # `map` merges the result into the row itself. Any other caller needs the other columns back.
        result = {} if called_by_map else _copy_of(data)
        for name, column in binding(batch, places).items():
            result[name] = column[0] if is_one_row else column
        return result


def _copy_of(data: Batch) -> dict[str, Any]:
    """A lazy row's own `copy` decodes no column."""
    return data.copy() if hasattr(data, "copy") else dict(data)


def _bind_to_caller(transform: Applicable, columns: list[str], frame: FrameType | None, called_by_map: bool) -> Binding:
    split, features = callsite.split_and_features(frame) if frame else (None, None)
    features = split.features if split else features or {}
    types = {name: features.get(name) for name in columns}
    splits = [split, *callsite.sibling_splits(frame)] if split else callsite.sibling_splits(frame)
    schema = replace(schema_for(transform, splits, types), split=split or None)
    binding = bind(transform, schema, types)
    if frame and callsite.is_stream(frame):
        binding.setting.partners = cache(partial(StreamBuffer, schema.multi_label))
        column = binding.label_column
        if called_by_map and column and schema.classes and _mixes_own_rows(transform) and not schema.multi_label:
            rows = enumerate(callsite.stream_from_its_start(frame))
            check_opening(schema.classes.vector(row[column], number) for number, row in rows)
    return binding


def _mixes_own_rows(transform: Applicable) -> bool:
    return transform.mixes and not transform.pools()


def _refuse_a_lone_column(binding: Binding, frame: FrameType) -> None:
    column = callsite.column_being_read(frame)
    if column in binding.columns:
        raise InputError(
            f"Reading the column {column!r} alone draws afresh, so the texts and the labels would not match. "
            "Read whole rows, as in dataset[:], or transform a Dataset once with map."
        )


def _refuse_stale_partners(binding: Binding, batch: Batch, places: Sequence[int]) -> None:
    """A function of the user's stands between `map` and the mixture. If it relabels rows, their partners are not."""
    schema = binding.schema
    if not (binding.label_column and schema.split and binding.setting.partners and _mixes_own_rows(binding.transform)):
        return
    pool = binding.setting.partners()
    rows = binding.read(batch, places)
    for place, text, label, cell in zip(
        places, rows.texts, rows.labels or (), batch[binding.label_column], strict=True
    ):
        stored = pool.label(place)
        if label is None or stored is None:
            same = label == stored
        else:
            same = label == stored if schema.multi_label else top_class(label) == top_class(stored)
        # An earlier transform moves a label together with its text, and leaves a vector.
        moved_by_a_transform = isinstance(plain(cell), list) and text != pool.text(place)
        if not (same or moved_by_a_transform):
            raise InputError(
                f"Row {place} was relabelled on its way to {binding.transform.name}, but its partners would keep "
                "their old labels. Relabel in a map of its own first, or pass pool= with the relabelled rows."
            )


def fresh_places(texts: Sequence[object], calls: Iterator[int]) -> list[int]:
    """Stand-in places for rows that have none: new at each call, in a repeatable order.

    Forked workers inherit one counter, so the text and the loader worker's seed are folded in.
    """
    loading = sys.modules.get("torch.utils.data")
    worker = loading.get_worker_info() if loading else None
    salt = worker.seed << _WORKER_SHIFT if worker else 0
    return [fold((next(calls) + salt) & MASK, text) for text in texts]
