"""The result of suites or of an attack, as JSON, as a page and as a dataset of failing rows."""

from __future__ import annotations

import json
from collections import Counter
from os import PathLike
from pathlib import Path
from typing import Any, Self

import pyarrow.parquet as pq
from datasets import Dataset, Features, List, Value
from jinja2 import Environment, PackageLoader
from markupsafe import Markup

from sibyl_hf.data.atomic import write_json
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.data.labels import Classes, Vector
from sibyl_hf.evaluation.comparison_table import markdown_table, with_spread
from sibyl_hf.transforms.previews import marked_html

FORMAT, VERSION = "sibyl-hf/report", 1
SHOWN_FAILURES, SHOWN_A_TRANSFORM = 40, 4
REPORT_FILES = ("report.json", "report.html", "failures.parquet")


def check_report_folder(out: str | PathLike[str] | None, overwrite: bool) -> None:
    """Refuse, before any work, a folder in which a report would replace a file of the user's."""
    if out is not None:
        with claim_folder(out, REPORT_FILES, overwrite, replace_ours=True):
            pass


def failure(source: str, text: str, label: Vector | None, scores: Any, **cause: str) -> dict[str, Any]:
    predicted = int(scores.argmax())
    return {
        "source": source,
        "text": text,
        "label": label,
        "predicted": predicted,
        "confidence": float(scores[predicted]),
    } | cause


class Report(dict[str, Any]):
    """The content of `report.json`. `print` it for a summary."""

    @classmethod
    def of(
        cls, kind: str, model: str, classes: Classes, settings: Any, results: Any, failures: list[dict[str, Any]]
    ) -> Self:
        distinct = {entry["text"]: entry for entry in failures}.values()
        worst_first = sorted(distinct, key=lambda entry: -entry["confidence"] * max(entry["label"]))
        names = [classes.name(index) for index in range(classes.count)]
        header = {"format": FORMAT, "version": VERSION, "kind": kind, "model": model, "classes": names}
        return cls(header | {"settings": settings} | results | {"failures": worst_first})

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        document = json.loads(Path(path).read_bytes())
        if document.get("format") != FORMAT or document["version"] > VERSION:
            raise ValueError(f"{path} is not a report that this version of sibyl-hf can read.")
        return cls(document)

    def failing_rows(self) -> Dataset:
        """The texts that the model got wrong, with their expected labels as vectors."""
        features = Features(
            text=Value("string"), label=List(Value("float64")), source=Value("string"), transform=Value("string")
        )
        return Dataset.from_dict({name: [entry[name] for entry in self["failures"]] for name in features}, features)

    def html(self) -> str:
        environment = Environment(loader=PackageLoader("sibyl_hf.evaluation", "."), autoescape=True)
        environment.filters["percent"] = lambda share: "none" if share is None else f"{100 * share:.1f}%"
        environment.globals["marked"] = lambda *arguments: Markup(marked_html(*arguments))
        rank = {row["name"]: place for place, row in enumerate(self.get("transforms", ()))}
        seen, shown = Counter[str](), []
        for entry in sorted(self["failures"], key=lambda entry: rank.get(entry["transform"], 0)):
            seen[entry["transform"]] += 1
            if not rank or seen[entry["transform"]] <= SHOWN_A_TRANSFORM:
                shown.append(entry)
        return environment.get_template("report.html").render(self, shown=shown[:SHOWN_FAILURES])

    def saved(self, out: str | PathLike[str] | None, overwrite: bool = False) -> Self:
        """Write `report.json`, `report.html` and `failures.parquet`, if there is a folder."""
        if out is not None:
            with (
                claim_folder(out, REPORT_FILES, overwrite, replace_ours=True) as folder,
                folder.staged("report") as draft,
            ):
                write_json(draft / "report.json", self)
                (draft / "report.html").write_text(self.html(), encoding="utf-8")
                pq.write_table(self.failing_rows().data.table, draft / "failures.parquet")
        return self

    def __str__(self) -> str:
        if self["kind"] == "attack":
            if not self["attacked"]:
                return "The model got none of the rows right, so there was nothing to attack."
            return (
                f"{self['settings']['recipe']} flipped {self['successes']} of {self['attacked']} right predictions "
                f"({self['success_rate']:.0%}), with {self['mean_queries']:.0f} queries a row "
                f"and {self['mean_words_changed'] or 0:.0%} of the words changed."
            )
        lines = [
            (row["name"], with_spread(row["accuracy"], row["margin"]), with_spread(row["drop"], None), row["defects"])
            for row in self["pipelines"]
        ]
        worst = [(row["name"], row["tests"], row["defects"], f"{row['rate']:.0%}") for row in self["transforms"][:5]]
        return "\n\n".join(
            [
                markdown_table(("Pipeline", "Accuracy ± 95%", "Drop", "Defects"), lines),
                markdown_table(("Weakest under", "Tests", "Defects", "Rate"), worst),
            ]
        )
