"""Augment or score a whole source, in flat memory."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from typing import Any

import numpy as np
import pyarrow as pa

from sibyl_hf.cli.sources import with_plain_names
from sibyl_hf.data.columns import check_no_other_labels
from sibyl_hf.data.files.new_columns import Mapper, add_columns
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import Batch
from sibyl_hf.data.files.writer import with_progress, write_rows
from sibyl_hf.data.labels import Classes
from sibyl_hf.toxicity.columns import ToxicityColumns
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.augmentation import copy_of
from sibyl_hf.transforms.mapping.binding import Binding, bind, schema_for

POOL_ROWS = 50_000


def _pool(source: Source, seed: int) -> Any:
    """The whole source, or an even sample of a large one that still has every class."""
    generator, seen = np.random.default_rng(abs(seed)), set[Any]()

    def keep(batch: Batch) -> list[int]:
        drawn = generator.random(len(batch[source.text_columns[0]])) * source.rows < POOL_ROWS
        for at, label in enumerate(batch[source.label_column] if source.label_column else ()):
            if not isinstance(label, list) and label not in seen:
                seen.add(label)
                drawn[at] = True
        return list(np.flatnonzero(drawn).tolist())

    return with_plain_names(source, source.dataset(keep=keep))


@dataclass
class _Copies:
    transform: Transform
    columns: list[str]
    pool: Any

    @cached_property
    def binding(self) -> Binding:
        splits = [] if self.pool is None else [self.pool]
        types = None if splits else dict.fromkeys(self.columns)
        return bind(self.transform, schema_for(self.transform, splits, types))

    def __reduce__(self) -> tuple[Any, ...]:
        return _Copies, (self.transform, self.columns, self.pool)

    def __call__(self, job: tuple[Batch, int, int]) -> Batch:
        batch, start, copy = job
        return copy_of(self.binding, batch, range(start, start + len(batch["text"])), copy)


def augment_file(
    source: Source, output: Output, transform: Transform, copies: int, mapper: Mapper = map
) -> Classes | None:
    """Write the source's rows, then transformed copies. Returns the classes if the labels became vectors."""
    names = {"text": source.text_columns[0]} | ({"label": source.label_column} if source.label_column else {})
    if transform.label_column and transform.may_move_label():
        check_no_other_labels(source.columns, source.label_column, None)
    needs_pool = transform.mixes or (source.label_column and transform.may_move_label())
    work = _Copies(transform, list(names), _pool(source, transform.seed) if needs_pool else None)
    moves = work.binding.label_column is not None

    def numbered() -> Iterator[tuple[Batch, int, int]]:
        for copy in range(copies + 1):
            start = 0
            for batch in source.batches(tidy_labels=moves):
                yield batch, start, copy
                start += len(batch[source.text_columns[0]])

    whole, parts = tee(numbered())
    changes = mapper(work, (({key: batch[name] for key, name in names.items()}, *place) for batch, *place in parts))
    merged = (
        b | {names[key]: column for key, column in new.items()} for new, (b, *_) in zip(changes, whole, strict=True)
    )
    types = {str(source.label_column): pa.list_(pa.float64())} if moves else {}
    write_rows(source, output, with_progress(merged, source.rows * (copies + 1)), types)
    return work.binding.setting.classes if moves else None


def score_file(source: Source, output: Output, columns: ToxicityColumns, mapper: Mapper = map) -> dict[str, str]:
    """Write the source with its toxicity. Returns the names that the new columns got."""
    types = {name: feature.pa_type for name, feature in columns.features().items()}
    return add_columns(source, output, partial(_score, columns), types, mapper)


def _score(columns: ToxicityColumns, batch: Batch) -> Batch:
    """Several text columns, such as a title and a body, are scored as one text, a line each."""
    texts = ["\n".join(part or "" for part in parts) for parts in zip(*batch.values(), strict=True)]
    return columns({columns.text_column: texts})
