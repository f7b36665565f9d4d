"""Take a visitor's file, and let them say how to read it."""

from pathlib import Path

import gradio as gr
from limits import FILE_LIFETIME, MAX_UNPACKED_BYTES
from mistakes import MISTAKES, explained
from page import Trigger, on, problem

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.formats import SUFFIXES, Format, format_of
from sibyl_hf.data.files.header import MissingColumnError
from sibyl_hf.data.files.options import ReadOptions, name_key
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.files.source import Source

ENCODINGS = {
    "utf-8": "UTF-8",
    "cp1252": "Western (Excel's plain CSV)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gbk": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western (older Macs)",
}
_TEXT_NAMES = ("text", "comment", "comment_text", "message", "body", "review", "content", "sentence")
_LABEL_NAMES = ("label", "labels", "class", "category")
"""Columns of these names are chosen at first. The visitor sees the choice, and can change it."""


def open_upload(
    path: str | None, encoding: str, sheet: str | None, text_column: str | None, label_column: str, max_rows: int
) -> Source:
    """Open an uploaded file within the Space's limits."""
    if not path:
        raise InputError("Choose a file first.")
    if not Path(path).is_file():
        raise InputError(f"Your upload has expired, since files are deleted after {FILE_LIFETIME}. Choose it again.")
    options = ReadOptions(
        text_column=text_column or None,
        label_column=label_column,
        encoding=encoding,
        sheet=sheet or None,
        max_rows=max_rows,
        max_bytes=MAX_UNPACKED_BYTES,
    )
    return open_source(path, options)


def check_characters(source: Source, limit: int) -> None:
    """A compressed file can hold far more text than its size suggests."""
    column = source.text_columns[0]
    if sum(len(text or "") for batch in source.batches([column]) for text in batch[column]) > limit:
        raise InputError(f"{source.name} is over the limit of {limit:,} characters of text.")


def encoding_choice() -> gr.Dropdown:
    return gr.Dropdown([(title, name) for name, title in ENCODINGS.items()], value="utf-8", label="Encoding")


class FilePicker:
    """An upload box, and under it the choices that the file needs.

    Attributes:
        inputs: The file, its encoding, its sheet, its text column and, if `labelled`, its label column.
        changes: The events by which a visitor changes one of them.
    """

    def __init__(self, max_rows: int, labelled: bool = False) -> None:
        self._max_rows = max_rows
        self._usual_names = [_TEXT_NAMES, _LABEL_NAMES] if labelled else [_TEXT_NAMES]
        file = gr.File(label=f"Excel, CSV or JSON, up to {max_rows:,} rows", file_types=list(SUFFIXES), height=170)
        note = gr.HTML(visible=False)
        encoding = encoding_choice()
        encoding.visible = False
        sheet = gr.Textbox(label="Sheet", info="Needed only if several have the column.", visible=False, max_lines=1)
        # A header that was not recognised can still be typed.
        columns = [
            gr.Dropdown(label=label, allow_custom_value=True, visible=False, interactive=True)
            for label in ("Text column", "Label column")[: len(self._usual_names)]
        ]
        self.inputs = [file, encoding, sheet, *columns]
        self.changes: list[Trigger] = [one.change for one in self.inputs]
        (chosen,) = on([file.change], self._ask_what_applies, inputs=file, outputs=[encoding, sheet])
        rereading = [chosen.then, encoding.change, sheet.submit]
        on(rereading, self._offer_columns, inputs=[file, encoding, sheet], outputs=[note, *columns])

    @staticmethod
    def _ask_what_applies(path: str | None) -> list[object]:
        """A new file starts from the defaults, since the last file's encoding would garble it unnoticed."""
        kind = format_of(path or "")
        has_encoding = kind not in (None, Format.XLSX, Format.PARQUET)
        return [gr.update(value="utf-8", visible=has_encoding), gr.update(value="", visible=kind is Format.XLSX)]

    def _offer_columns(self, path: str | None, encoding: str, sheet: str | None) -> list[object]:
        columns: list[str] = []
        note = ""
        try:
            columns = open_upload(path, encoding, sheet, None, "", self._max_rows).columns if path else []
        except MissingColumnError as error:
            columns = error.columns
        except MISTAKES as error:
            note = problem(explained(error))
        boxes = [
            gr.update(choices=columns, value=_likeliest(columns, names), visible=bool(columns))
            for names in self._usual_names
        ]
        return [gr.update(value=note, visible=bool(note)), *boxes]


def _likeliest(columns: list[str], usual_names: tuple[str, ...]) -> str | None:
    spelled = {name_key(column): column for column in columns}
    only_one = columns[0] if len(columns) == 1 else None
    return next((spelled[name] for name in usual_names if name in spelled), only_one)
