"""Open a file for a model, by the columns that the model was trained on."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, fields, replace

from sibyl_hf.data.files.options import ReadOptions, name_key
from sibyl_hf.evaluation.subject import Subject


@dataclass(frozen=True)
class _TrainedColumnsFirst(ReadOptions):
    """Where the user named no column, looks for the model's own before the usual names."""

    trained_texts: tuple[str, ...] = ()
    trained_label: str | None = None

    @property
    def wanted_text_columns(self) -> list[str]:
        return self.named_text_columns or list(self.trained_texts) or super().wanted_text_columns

    def find_text_columns(self, names: Collection[str]) -> list[str]:
        if self.named_text_columns or not self.trained_texts:
            return super().find_text_columns(names)
        found = replace(self, text_column=self.trained_texts).find_text_columns(names)
        # One column may go by another name. Reading one in place of several would silently lose the others.
        if found or len(self.trained_texts) > 1:
            return found
        return super().find_text_columns(names)

    def find_label_column(self, names: Collection[str]) -> str | None:
        if self.label_column == ReadOptions.label_column and self.trained_label:
            for name in names:
                if name_key(name) == name_key(self.trained_label):
                    return name
        return super().find_label_column(names)


def options_for(subject: Subject, options: ReadOptions) -> ReadOptions:
    """The user's options for reading, with the model's own columns where the user named none."""
    given = {field.name: getattr(options, field.name) for field in fields(ReadOptions)}
    return _TrainedColumnsFirst(**given, trained_texts=subject.text_columns or (), trained_label=subject.label_column)
