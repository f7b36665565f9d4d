"""Answer a call with a row or a batch, as `datasets` and Ray make them.

The path of one `map` call is `Transform.__call__`, `ColumnCalls.transform`, `Binding`, `Transform.apply`.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from types import FrameType
from weakref import WeakKeyDictionary

from sibyl_hf.data.draws import MASK, fold
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.label_values import plain
from sibyl_hf.data.labels import Vector, top_class
from sibyl_hf.transforms.mapping import callsite
from sibyl_hf.transforms.mapping.binding import Batch, Binding, bind, moves_label, schema_for
from sibyl_hf.transforms.mapping.stream import Opening, StreamBuffer
from sibyl_hf.transforms.rows import Applicable

_WORKER_SHIFT = 24
"""Puts a worker's seed above the bits that its count of calls is likely to reach."""


class ColumnCalls:
    """One transform's calls with columns. It binds the transform once for each pass over a split."""

    def __init__(self, calls: Iterator[int]) -> None:
        self._calls = calls
        self._bindings: WeakKeyDictionary[object, Binding] = WeakKeyDictionary()
        self._outside_datasets: dict[tuple[object, ...], Binding] = {}

    def _binding(
        self, transform: Applicable, data: Batch, frame: FrameType | None, run: object, by_map: bool
    ) -> Binding:
        if run is not None:
            if run not in self._bindings:
                self._bindings[run] = _bind_to_caller(transform, list(data), frame, by_map)
            return self._bindings[run]
        # Binding reads a pool's labels, which a loop over its rows must not do for each row.
        key = (*data, *map(id, transform.pools()))
        if key not in self._outside_datasets:
            self._outside_datasets = {key: _bind_to_caller(transform, list(data), frame, by_map)}
        return self._outside_datasets[key]

    def transform(self, transform: Applicable, data: Batch) -> Batch:
        frame = callsite.calling_frame()
        run, places = callsite.run_and_places(frame) if frame else (None, None)
        called_by_map = callsite.maps_directly(frame)
        binding = self._binding(transform, data, frame, run, called_by_map)

        text_column = binding.schema.text_columns[0]
        first_column = data[text_column]
        is_one_row = isinstance(first_column, str) or not hasattr(first_column, "__len__")
        batch = {name: [data[name]] for name in binding.columns} if is_one_row else data
        texts = batch[text_column]
        if places is None or len(places) != len(texts):
            places = fresh_places(texts, self._calls)
            if frame and binding.label_column:
                _refuse_a_lone_column(binding, frame)
                _check_with_transform(binding, batch, frame)
        elif not called_by_map and _takes_partners_from_the_split(binding):
            assert binding.setting.partners is not None
            pool = binding.setting.partners()
            _refuse_stale_partners(binding, batch, places, ((pool.text(place), pool.label(place)) for place in places))

        # `map` merges the result into the row itself. Any other caller needs the other columns back.
        result = {} if called_by_map else _copy_of(data)
        for name, column in binding(batch, places).items():
            result[name] = column[0] if is_one_row else column
        return result


def _copy_of(data: Batch) -> dict[str, object]:
    """A lazy row's own `copy` decodes no column."""
    return data.copy() if hasattr(data, "copy") else dict(data)


def _bind_to_caller(transform: Applicable, columns: list[str], frame: FrameType | None, called_by_map: bool) -> Binding:
    split, features = callsite.split_and_features(frame) if frame else (None, None)
    features = split.features if split else features or {}
    types = {name: features.get(name) for name in columns}
    splits = [split, *callsite.sibling_splits(frame)] if split else callsite.sibling_splits(frame)
    schema = replace(schema_for(transform, splits, types), split=split or None)

    is_stream = frame is not None and callsite.is_stream(frame)
    # A function of the user's between `map` and the transform may change the rows, so they cannot be read ahead.
    opening = Opening(callsite.stream_from_its_start(frame)) if frame and is_stream and called_by_map else None
    if moves_label(transform, schema) and not (splits or transform.pools()):
        schema = schema.starting_with(opening.cells(str(schema.label_column)) if opening else ())

    # Whatever the transform returns comes back, even a column that `map` was told to remove.
    removed = callsite.removed_columns(frame) if frame and called_by_map else ()
    binding = bind(
        transform,
        schema,
        {name: feature for name, feature in types.items() if name == schema.label_column or name not in removed},
        partners=cache(partial(StreamBuffer, schema.multi_label)) if is_stream else None,
        evidence=opening.evidence(schema) if opening else None,
        casts_back=callsite.is_map(frame) and not is_stream,
    )
    if opening and binding.label_column and _mixes_own_rows(transform) and not schema.multi_label:
        opening.check_several_classes(schema)
    return binding


def _mixes_own_rows(transform: Applicable) -> bool:
    return transform.mixes and not transform.pools()


def _refuse_a_lone_column(binding: Binding, frame: FrameType) -> None:
    column = callsite.column_being_read(frame)
    sure_echoes = [echo.column for echo in binding.echoes if echo.spellings]
    if column in binding.row_columns + sure_echoes:
        raise InputError(
            f"Reading the column {column!r} alone draws afresh, so the texts and the labels would not match. "
            "Read whole rows, as in dataset[:], or transform a Dataset once with map."
        )


def _takes_partners_from_the_split(binding: Binding) -> bool:
    return bool(binding.label_column and binding.schema.split and _mixes_own_rows(binding.transform))


def _check_with_transform(binding: Binding, batch: Batch, frame: FrameType) -> None:
    if not _takes_partners_from_the_split(binding):
        return
    stored = callsite.rows_before_with_transform(frame, binding.transform)
    places = range(len(batch[binding.schema.text_columns[0]]))
    if stored and all(len(stored.get(name, ())) == len(places) for name in binding.row_columns):
        rows = binding.read(stored, places)
        _refuse_stale_partners(binding, batch, places, zip(rows.texts, rows.labels or (), strict=True))


def _refuse_stale_partners(
    binding: Binding, batch: Batch, places: Sequence[int], stored_rows: Iterable[tuple[str, Vector | None]]
) -> None:
    """A function of the user's stands between `map` and the mixture. If it relabels rows, their partners are not."""
    schema = binding.schema
    rows = binding.read(batch, places)
    cells = batch[str(binding.label_column)]
    for place, text, label, cell, (stored_text, stored) in zip(
        places, rows.texts, rows.labels or (), cells, stored_rows, strict=True
    ):
        if label is None or stored is None:
            same = label == stored
        else:
            same = label == stored if schema.multi_label else top_class(label) == top_class(stored)
        # An earlier transform moves a label together with its text, and leaves a vector.
        moved_by_a_transform = isinstance(plain(cell), list) and text != stored_text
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
