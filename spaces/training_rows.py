"""Read the rows that a visitor pastes or uploads for training, within the Space's limits."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from limits import MAX_CLASSES, MAX_TRAINING_CHARACTERS, MAX_TRAINING_ROWS, checked_text
from uploads import check_characters, open_upload

from sibyl_hf.data.errors import InputError
from sibyl_hf.data.files.options import name_key
from sibyl_hf.data.files.reader import open_source
from sibyl_hf.data.schema import Schema, resolve_schema

MAX_LABEL_CHARACTERS = 80
"""A longer label is most likely a text, in a column chosen by mistake."""


def pasted_rows(pasted: str | None) -> Schema:
    """One row a line: the text, then a comma and the label. Cells copied from a spreadsheet have a tab instead.

    This is not read as CSV, since nobody who types a sentence with a comma in it would think to quote it.
    """
    lines = checked_text(pasted, MAX_TRAINING_CHARACTERS).splitlines()
    rows = [_split(line, number) for number, line in enumerate(lines, 1) if line.strip()]
    is_header = name_key(rows[0]["text"]) == "text" or name_key(rows[0]["label"]) == "label"
    if is_header:
        rows = rows[1:]
    if not 0 < len(rows) <= MAX_TRAINING_ROWS:
        raise InputError(f"There are {len(rows):,} rows. Give at least 2, and at most {MAX_TRAINING_ROWS:,}.")
    # The reader of files also tidies labels, so that "Billing" and "billing" are one class.
    with TemporaryDirectory() as folder:
        file = Path(folder) / "rows.json"
        file.write_text(json.dumps(rows))
        return _checked(resolve_schema(open_source(file).dataset()))


def _split(line: str, number: int) -> dict[str, str]:
    text, _, label = line.rpartition("\t" if "\t" in line else ",")
    if not text.strip() or not label.strip():
        raise InputError(f"Line {number} needs a text, then a comma or a tab, and then a label.")
    return {"text": _unquoted(text), "label": _unquoted(label)}


def _unquoted(cell: str) -> str:
    """Lines copied from a CSV file have quotes round some cells."""
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"'
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def uploaded_rows(
    upload: str | None, encoding: str, sheet: str | None, text_column: str | None, label_column: str | None
) -> Schema:
    source = open_upload(upload, encoding, sheet, text_column, label_column or "label", MAX_TRAINING_ROWS)
    check_characters(source, MAX_TRAINING_CHARACTERS)
    label_column = source.require_labels()
    return _checked(resolve_schema(source.dataset(), text_column=source.text_columns, label_column=label_column))


def _checked(schema: Schema) -> Schema:
    schema.check_trainable()
    classes = schema.labels.classes
    if classes.count > MAX_CLASSES:
        raise InputError(f"There are {classes.count:,} different labels. The limit is {MAX_CLASSES}.")
    longest = max(map(classes.name, range(classes.count)), key=len)
    if len(longest) > MAX_LABEL_CHARACTERS:
        raise InputError(f"The label {longest!r:.40}… has over {MAX_LABEL_CHARACTERS} characters. Is it a text?")
    return schema
