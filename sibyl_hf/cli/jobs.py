"""Augment or score a whole source, in flat memory."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import tee
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from sibyl_hf.data.columns import check_no_other_labels
from sibyl_hf.data.files.reader import Batch, Source
from sibyl_hf.data.files.writer import check_target, write
from sibyl_hf.data.labels import Classes
from sibyl_hf.toxicity.columns import ToxicityColumns
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.augmentation import copy_of
from sibyl_hf.transforms.mapping.binding import Binding, bind

POOL_ROWS = 50_000
Mapper = Callable[[Callable[[Any], Batch], Iterable[Any]], Iterator[Batch]]
"""Works like the built-in `map`."""


def _pool(source: Source, seed: int) -> Any:
    """The whole source, or an even sample of a large one that still has every class."""
    generator, seen = np.random.default_rng(abs(seed)), set[Any]()

    def keep(_start: int, batch: Batch) -> list[int]:
        drawn = generator.random(len(batch[source.text_column])) * source.rows < POOL_ROWS
        for at, label in enumerate(batch[source.label_column] if source.label_column else ()):
            if not isinstance(label, list) and label not in seen:
                seen.add(label)
                drawn[at] = True
        return list(np.flatnonzero(drawn).tolist())

    return source.dataset(keep)


@dataclass
class _Copies:
    transform: Transform
    columns: list[str]
    pool: Any

    @cached_property
    def binding(self) -> Binding:
        return bind(self.transform, self.columns, self.pool)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Copies, (self.transform, self.columns, self.pool)

    def __call__(self, job: tuple[Batch, int, int]) -> Batch:
        batch, start, copy = job
        return copy_of(self.binding, batch, range(start, start + len(batch["text"])), copy)


def augment_file(
    source: Source, target: Path, transform: Transform, copies: int, mapper: Mapper = map
) -> Classes | None:
    """Write the source's rows, then transformed copies. Returns the classes if the labels became vectors."""
    check_target(target, source.name, source.columns)
    names = {"text": source.text_column} | ({"label": source.label_column} if source.label_column else {})
    if transform.label_column and transform.may_move_label():
        check_no_other_labels(source.columns, source.label_column, source.features if source.typed else None)
    needs_pool = transform.mixes or (source.label_column and transform.may_move_label())
    work = _Copies(transform, list(names), _pool(source, transform.seed) if needs_pool else None)
    moves = work.binding.label_column is not None

    def numbered() -> Iterator[tuple[Batch, int, int]]:
        for copy in range(copies + 1):
            start = 0
            for batch in source.batches(parse_labels=moves):
                yield batch, start, copy
                start += len(batch[source.text_column])

    def features() -> Any:
        from datasets import Features, List, Value

        return Features(source.features | ({source.label_column: List(Value("float64"))} if moves else {}))

    whole, parts = tee(numbered())
    changes = mapper(work, (({key: batch[name] for key, name in names.items()}, *place) for batch, *place in parts))
    merged = (
        b | {names[key]: column for key, column in new.items()} for new, (b, *_) in zip(changes, whole, strict=True)
    )
    write(target, _with_progress(merged, source.rows * (copies + 1)), features)
    return work.binding.setting.classes if moves else None


def score_file(source: Source, target: Path, columns: ToxicityColumns, mapper: Mapper = map) -> None:
    """Write the source's rows with their toxicity. A column that is already there is never overwritten."""
    names = {}
    for name in columns.features():
        names[name] = name
        while names[name] in source.columns:
            names[name] = f"sibyl_{names[name]}"
    check_target(target, source.name, [*source.columns, *names.values()])

    def features() -> Any:
        return type(source.features)(source.features | {names[name]: kind for name, kind in columns.features().items()})

    whole, parts = tee(source.batches())
    scores = mapper(columns, ({"text": batch[source.text_column]} for batch in parts))
    merged = (batch | {names[name]: new[name] for name in names} for new, batch in zip(scores, whole, strict=True))
    write(target, _with_progress(merged, source.rows), features)


def _with_progress(batches: Iterable[Batch], total: int) -> Iterator[Batch]:
    with tqdm(total=total, unit=" rows", delay=1) as bar:
        for batch in batches:
            yield batch
            bar.update(len(next(iter(batch.values()))))
