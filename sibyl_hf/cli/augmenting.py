"""Write a source's rows and then transformed copies of them, in flat memory."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial
from itertools import tee
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from sibyl_hf.data.class_finding import find_classes
from sibyl_hf.data.columns import check_no_other_labels
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.new_columns import Mapper
from sibyl_hf.data.files.output import Output
from sibyl_hf.data.files.source import Source
from sibyl_hf.data.files.table import Batch, row_count
from sibyl_hf.data.files.writer import with_progress, write_rows
from sibyl_hf.data.label_column import APPLIES_FROM
from sibyl_hf.data.label_values import spelled_list
from sibyl_hf.data.labels import Classes
from sibyl_hf.data.schema import LabelKind, Schema
from sibyl_hf.transforms import Transform
from sibyl_hf.transforms.augmentation import Copier

if TYPE_CHECKING:
    from datasets import Dataset

POOL_ROWS = 50_000
"""Partners come from a sample of this size, which is varied enough for any file and takes tens of megabytes."""


class _Job(NamedTuple):
    batch: Batch
    places: range
    copy: int
    """Copy 0 is the original."""


def _do(copier: Copier, job: _Job) -> Batch:
    return copier(job.batch, job.places, job.copy)


class Augmentation:
    """A transform that is set to work on a source. Making one refuses, before any work, what cannot be done.

    Args:
        source: The rows.
        transform: Its `text_column` and `label_column` must be the source's.
    """

    def __init__(self, source: Source, transform: Transform) -> None:
        self.source = source
        self.transform = transform
        if transform.label_column and transform.may_move_label():
            check_no_other_labels(source.columns, source.label_column)  # The sample below lacks some columns.
        needs_rows = transform.mixes or bool(source.label_column and transform.may_move_label())
        self._copier = Copier(transform, self._sample() if needs_rows else None, source.columns)
        self._binding = self._copier.binding

    @property
    def vector_classes(self) -> Classes | None:
        """The classes, if the labels are written as vectors over them."""
        return self._binding.schema.classes if self._binding.writes_vectors else None

    def _telling_labels(self) -> dict[int, object]:
        """By row, the fewest labels that show every class between them."""
        seen: set[Hashable] = set()
        telling = {}
        for label, row, _ in self.source.distinct_labels():
            traits = _traits(label)
            if not traits <= seen:
                seen |= traits
                telling[row] = label
        return telling

    def _sample(self) -> Dataset:
        """The whole source, or an even sample of a large one that still has every class."""
        generator = np.random.default_rng(abs(self.transform.seed))
        label_column = self.source.label_column
        is_sampled = self.source.rows > POOL_ROWS
        needed_rows = list(self._telling_labels()) if label_column and is_sampled else []

        def keep(rows: range) -> list[int]:
            drawn = generator.random(len(rows)) * self.source.rows < POOL_ROWS
            return list(np.flatnonzero(drawn | np.isin(rows, needed_rows)).tolist())

        # The other columns are there so that one which repeats the label, such as `label_text`, is noticed.
        wanted = {*self.source.text_columns, label_column, *self.source.plain_columns}
        return self.source.dataset([name for name in self.source.columns if name in wanted], keep)

    def describe(self) -> str:
        """The rows, the classes and their counts. A label that has to be read and cannot be is refused here."""
        if self._binding.label_column:
            return self._with_counts(self._binding.schema)
        if self.source.label_column:
            try:
                return self._with_counts(self._schema_of_kept_labels())
            except InputError:
                pass  # These labels are copied as they are, so it does not matter what they mean.
        return self._binding.schema.describe_counts(self.source.rows)

    def _schema_of_kept_labels(self) -> Schema:
        """Worked out from the distinct labels alone, which spares a pass over the file and importing `datasets`."""
        given = self.transform.classes
        labels = list(self._telling_labels().values())
        classes = self.source.classes_to_note(keeps_types=False) or find_classes(
            labels, Classes.given(given) if given else None, None, bool(self.transform.multi_label)
        )
        if classes and classes.multi_label:
            kind = LabelKind.MULTI
        else:
            kind = LabelKind.SOFT if any(isinstance(spelled_list(one), list) for one in labels) else LabelKind.HARD
        return replace(self._binding.schema, label_column=self.source.label_column, kind=kind, classes=classes)

    def _with_counts(self, schema: Schema) -> str:
        classes = schema.classes
        if classes is None:
            return schema.describe_counts(self.source.rows)
        counts = np.zeros(classes.count)
        unlabelled = 0
        for label, first_row, repeats in self.source.distinct_labels():
            index = classes.find(label)
            if index is not None:
                counts[index] += repeats  # A vector for each class would take the square of their number.
                continue
            vector = classes.vector(label, first_row)
            if vector is None:
                unlabelled += repeats
            elif classes.multi_label:
                counts += repeats * (np.array(vector) >= APPLIES_FROM)
            else:
                counts += repeats * np.array(vector)
        return schema.describe_counts(self.source.rows, counts.tolist(), unlabelled)

    def write(self, output: Output, copies: int, mapper: Mapper = map) -> int:
        """Write the rows and then their copies. Returns how many copies have the text of their original."""
        unchanged = 0

        def changed_batches() -> Iterator[Batch]:
            nonlocal unchanged
            jobs, originals = tee(self._jobs(copies))
            needed = (job._replace(batch={name: job.batch[name] for name in self._binding.columns}) for job in jobs)
            for changes, original in zip(mapper(partial(_do, self._copier), needed), originals, strict=True):
                if original.copy:
                    unchanged += self._count_unchanged(original.batch, changes)
                yield original.batch | changes

        batches = with_progress(changed_batches(), self.source.rows * (copies + 1))
        types = {str(self.source.label_column): pa.list_(pa.float64())} if self.vector_classes else {}
        write_rows(self.source, output, batches, types, self.vector_classes)
        return unchanged

    def _jobs(self, copies: int) -> Iterator[_Job]:
        for copy in range(copies + 1):
            places = range(0)
            for batch in self.source.batches(tidy_labels=self._binding.label_column is not None):
                places = range(places.stop, places.stop + row_count(batch))
                yield _Job(batch, places, copy)

    def _count_unchanged(self, before: Batch, after: Batch) -> int:
        old = zip(*(before[name] for name in self.source.text_columns), strict=True)
        new = zip(*(after[name] for name in self.source.text_columns), strict=True)
        return sum(map(operator.eq, old, new))


def _traits(label: object) -> set[Hashable]:
    """What a label tells about the classes: its value or, of a list, its length and the classes that it names."""
    label = spelled_list(label)
    if not isinstance(label, list):
        return {label}
    return {("length", len(label)), *(item for item in label if isinstance(item, str | int))}
