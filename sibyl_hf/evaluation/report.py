"""What `evaluate`, `train`, `run_suites`, `attack` and `harden` find, as JSON, as a page and for a terminal."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any, NotRequired, Self, TypedDict

import pyarrow.parquet as pq
from datasets import Dataset, Features, List, Value

from sibyl_hf.data.atomic import write_json
from sibyl_hf.data.columns import Text
from sibyl_hf.data.errors import InputError
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.data.labels import Vector
from sibyl_hf.evaluation import page, summaries
from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.models.inputs import joined

FORMAT = "sibyl-hf/report"
VERSION = 1
PAGE_FILES = ("report.json", "report.html")
FAILURES_FILE = "failures.parquet"
REPORT_FILES = (*PAGE_FILES, FAILURES_FILE)


class Kind(StrEnum):
    """A report's `kind`, which is also the name of its template in `pages`."""

    EVALUATION = "evaluation"
    SUITES = "suites"
    ATTACK = "attack"
    HARDENING = "hardening"


_SUMMARIES = {
    Kind.EVALUATION: summaries.evaluation,
    Kind.SUITES: summaries.suites,
    Kind.ATTACK: summaries.attack,
    Kind.HARDENING: summaries.hardening,
}


class Failure(TypedDict):
    """An edited text that the model got wrong. `label` and `predicted` are in the order of the report's classes."""

    source: str
    text: str
    label: Vector
    predicted: int
    confidence: float
    transform: str
    pipeline: NotRequired[str]


def failure(source: Text, text: Text, label: Vector, scores: Numbers, transform: str) -> Failure:
    predicted = int(scores.argmax())
    return {
        "source": joined(source),
        "text": joined(text),
        "label": label,
        "predicted": predicted,
        "confidence": float(scores[predicted]),
        "transform": transform,
    }


def worst_first(failures: Iterable[Failure]) -> list[Failure]:
    """Each text once, from the surest wrong answer to the clearest label down."""
    distinct = {entry["text"]: entry for entry in failures}.values()
    return sorted(distinct, key=lambda entry: -entry["confidence"] * max(entry["label"]))


def check_report_folder(out: str | PathLike[str] | None, overwrite: bool, names: Iterable[str] = PAGE_FILES) -> None:
    """Refuse, before any work, a folder in which a report would replace a file of the user's."""
    if out is not None:
        with claim_folder(out, names, overwrite, replace_ours=True):
            pass


class Report(dict[str, Any]):
    """The content of `report.json`. `print` it for a summary.

    Examples:
        >>> report = Report.load("report/report.json")  # doctest: +SKIP
        >>> report["accuracy"], report["classes"]["billing"]["recall"]  # doctest: +SKIP
        (0.91, 0.95)
    """

    @classmethod
    def of(cls, kind: Kind, model: str, results: Mapping[str, object]) -> Self:
        return cls({"format": FORMAT, "version": VERSION, "kind": kind.value, "model": model, **results})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        document = json.loads(Path(path).read_bytes())
        if document.get("format") != FORMAT or document["version"] > VERSION:
            raise InputError(f"{path} is not a report that this version of sibyl-hf can read.")
        return cls(document)

    def failing_rows(self) -> Dataset:
        """The edited texts that the model got wrong, with their expected labels as vectors."""
        features = Features(
            text=Value("string"), label=List(Value("float64")), source=Value("string"), transform=Value("string")
        )
        failures = self.get("failures", [])
        return Dataset.from_dict({name: [entry[name] for entry in failures] for name in features}, features)

    def html(self) -> str:
        """One page that needs no other file, runs no script and asks the network for nothing."""
        return page.render(f"{Kind(self['kind'])}.html", self)

    def saved(self, out: str | PathLike[str] | None, overwrite: bool = False) -> Self:
        """Write the report's files, if there is a folder. Suites and attacks also write their failing rows."""
        if out is None:
            return self
        names = REPORT_FILES if self["kind"] in (Kind.SUITES, Kind.ATTACK) else PAGE_FILES
        with claim_folder(out, names, overwrite, replace_ours=True) as folder, folder.staged("report") as draft:
            write_json(draft / "report.json", self)
            (draft / "report.html").write_text(self.html(), encoding="utf-8", errors="replace")
            if FAILURES_FILE in names:
                pq.write_table(self.failing_rows().data.table, draft / FAILURES_FILE)
        return self

    def __str__(self) -> str:
        return summaries.printable(_SUMMARIES[Kind(self["kind"])](self))
