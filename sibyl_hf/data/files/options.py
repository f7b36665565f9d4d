"""What a user can say about how to read a source, and how the names in it are matched."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sibyl_hf.data.columns import default_text_columns
from sibyl_hf.data.files.formats import Format


@dataclass(frozen=True)
class ReadOptions:
    """How to read a source.

    Attributes:
        text_column: The column or columns of text. None looks for the usual names, such as `text`.
        label_column: The column of labels. The default also finds `labels`, or none. `""` reads no labels.
        encoding: A text file's encoding, where it has no byte order mark (BOM) to declare one. The default is UTF-8.
        sheet: The sheet of a workbook, where several hold the text column.
        format: The format, where the name does not tell it.
        max_rows: Refuse a source with more rows.
        max_bytes: Refuse a file that unpacks to more bytes.

    Examples:
        >>> ReadOptions(text_column=["subject", "body"]).find_text_columns(["Subject", "Body", "Queue"])
        ['Subject', 'Body']
    """

    text_column: str | Sequence[str] | None = None
    label_column: str = "label"
    encoding: str | None = None
    sheet: str | None = None
    format: Format | None = None
    max_rows: int | None = None
    max_bytes: int | None = None

    @property
    def named_text_columns(self) -> list[str]:
        """The text columns that the user asked for, if any."""
        return [self.text_column] if isinstance(self.text_column, str) else list(self.text_column or ())

    @property
    def wanted_text_columns(self) -> list[str]:
        """The names to use in a message, or for a file that has no header."""
        return self.named_text_columns or ["text"]

    def find_text_columns(self, names: Collection[str]) -> list[str]:
        """The text columns as `names` spells them, or an empty list if one is missing."""
        spelled = {name_key(name): name for name in names}
        wanted = self.named_text_columns or default_text_columns(spelled)
        keys = [name_key(name) for name in wanted]
        return [spelled[key] for key in keys] if all(key in spelled for key in keys) else []

    def find_label_column(self, names: Collection[str]) -> str | None:
        """The label column as `names` spells it."""
        if not self.label_column:
            return None
        spelled = {name_key(name): name for name in names}
        found = spelled.get(name_key(self.label_column))
        if found is None and self.label_column == "label":
            return spelled.get("labels")
        return found


def name_key(name: str) -> str:
    """Column names match whatever their letter case and the spaces around them."""
    return name.strip().casefold()
