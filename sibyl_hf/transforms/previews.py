"""Show what a transform does to a few rows, in a terminal or a notebook."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.labels import Classes, Vector
from sibyl_hf.text.edits import differences
from sibyl_hf.transforms.augmentation import as_transform
from sibyl_hf.transforms.base import Transform
from sibyl_hf.transforms.mapping.binding import Batch, bind, schema_for
from sibyl_hf.transforms.mapping.stream import STREAM_BUFFER

if TYPE_CHECKING:
    from datasets import Dataset, DatasetDict, IterableDataset
    from rich.table import Table

_STYLES = {"same": "", "removed": "strike red", "added": "bold green"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_TAGS = {
    "same": "{}",
    "removed": '<del style="background:#e5484d33;border-radius:3px">{}</del>',
    "added": '<ins style="background:#30a46c40;border-radius:3px;text-decoration:none">{}</ins>',
}


def marked_html(before: str, after: str, shown: Sequence[str] = tuple(_TAGS)) -> str:
    """The edits between two texts as HTML, in which the texts stay text."""
    return "".join(_TAGS[kind].format(escape(piece)) for piece, kind in differences(before, after) if kind in shown)


def bars_html(label: Vector | None, classes: Classes | None) -> str:
    bar = (
        '<div style="white-space:nowrap"><span style="display:inline-block;height:.7em;border-radius:2px;'
        'background:#5b6cf0;width:{:.1f}em"></span> {:.2f} {}</div>'
    )
    return "".join(bar.format(4 * share, share, escape(name)) for name, share in _shares(label, classes))


def _shares(label: Vector | None, classes: Classes | None) -> list[tuple[str, float]]:
    return [(classes.name(index), share) for index, share in enumerate(label) if share > 0] if label and classes else []


@dataclass
class Preview:
    """Rows before and after. It shows itself in a notebook, and `print` shows it in a terminal."""

    title: str
    classes: Classes | None
    rows: list[tuple[str, Vector | None, str, Vector | None]]

    def __rich__(self) -> Table:
        from rich.table import Table
        from rich.text import Text

        table = Table("", "Text", "Label", title=Text(self.title), expand=True)
        for before, old, after, new in self.rows:
            pieces = [(_CONTROL.sub("\ufffd", piece), kind) for piece, kind in differences(before, after)]
            for name, hidden, label in (("before", "added", old), ("after", "removed", new)):
                text = Text.assemble(*((piece, _STYLES[kind]) for piece, kind in pieces if kind != hidden))
                bars = (f"{'█' * round(8 * share):8} {share:.2f} {n}" for n, share in _shares(label, self.classes))
                table.add_row(name, text, Text(_CONTROL.sub("", "\n".join(bars))), end_section=name == "after")
        table.columns[1].ratio = 1  # The text takes whatever width the labels leave.
        table.columns[2].no_wrap = True
        return table

    def __repr__(self) -> str:
        from rich.console import Console

        console = Console(force_jupyter=False)
        with console.capture() as captured:
            console.print(self)
        return captured.get()

    def _repr_html_(self) -> str:
        cell = '<td style="text-align:left;vertical-align:top;padding:.4em .6em;overflow-wrap:anywhere">{}</td>'
        lines = [
            (name, marked_html(before, after, ("same", kind)), bars_html(label, self.classes))
            for before, old, after, new in self.rows
            for name, kind, label in (("before", "removed", old), ("after", "added", new))
        ]
        body = "".join(
            f"<tr><th style='padding:.4em;white-space:nowrap'>{name}</th>{cell.format(text)}{cell.format(bars)}</tr>"
            for name, text, bars in lines
        )
        return f'<table style="width:100%"><caption>{escape(self.title)}</caption>{body}</table>'


def preview(
    transform: Transform | Sequence[Transform],
    dataset: Dataset | DatasetDict | IterableDataset | Iterable[str],
    rows: int = 5,
) -> Preview:
    """The first rows of a dataset, or of a list of texts, as `dataset.map(transform)` would change them.

    Examples:
        >>> from sibyl_hf import ExpandContractions
        >>> preview(ExpandContractions(), ["It's late."]).rows
        [("It's late.", None, 'It is late.', None)]
    """
    from datasets import Dataset, IterableDataset

    transform = as_transform(transform)
    if isinstance(dataset, Mapping):
        dataset = dataset.get("train") or next(iter(dataset.values()))
    if isinstance(dataset, IterableDataset):
        opening = list(dataset.with_format(None).take(max(rows, STREAM_BUFFER)))
        dataset = Dataset.from_list(opening, features=dataset.features)
    if not isinstance(dataset, Dataset):
        dataset = Dataset.from_dict({transform.text_column: [dataset] if isinstance(dataset, str) else list(dataset)})
    binding = bind(transform, schema_for(transform, [dataset]))
    batch = dataset.with_format(None)[:rows]
    count = min(rows, len(dataset))
    changed = batch | binding(batch, range(count))
    schema = binding.schema
    if not binding.label_column:
        with suppress(InputError):  # These labels stay as they are, so they are shown only if their meaning is clear.
            schema = schema_for(transform, [dataset], with_labels=True)
    classes = schema.classes
    column = schema.label_column

    def label(columns: Batch, row: int) -> Vector | None:
        return classes.vector(columns[column][row], row) if classes and column else None

    def text(columns: Batch, row: int) -> str:
        return "\n".join(columns[name][row] or "" for name in schema.text_columns)

    shown = [(text(batch, row), label(batch, row), text(changed, row), label(changed, row)) for row in range(count)]
    return Preview(repr(transform), classes, shown)
