"""Render a report as a page, from the templates in `pages`."""

from __future__ import annotations

import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from sibyl_hf.evaluation import summaries
from sibyl_hf.evaluation.summaries import Document
from sibyl_hf.transforms.previews import marked_html

if TYPE_CHECKING:
    from sibyl_hf.evaluation.report import Failure

PLOTTED_CLASSES = 12
"""More columns would not fit a phone's screen."""
_FAILURES_SHOWN = 40
_SHOWN_A_TRANSFORM = 4
_LETTERS_AND_INVISIBLES = ("L", "C")
"""Unicode's major categories of the characters that can pass for another, or for none."""


def render(template: str, report: Document) -> str:
    return _environment().get_template(template).render(report, report=report)


@cache
def _environment() -> Environment:
    loader = PackageLoader("sibyl_hf.evaluation", "pages")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(
        percent=summaries.percent, span=summaries.span, count="{:,}".format, compact=_compact, breakable=_breakable
    )
    environment.globals.update(
        summaries=summaries,
        marked=lambda *arguments: Markup(marked_html(*arguments)),  # `marked_html` escapes the texts.
        confusion_plot=confusion_plot,
        shown_failures=shown_failures,
        look_alikes=look_alikes,
    )
    return environment


def _breakable(name: str) -> Markup:
    """A class name that may wrap after each underscore."""
    return escape(name).replace("_", Markup("_<wbr>"))


def _compact(number: int) -> str:
    """A count that fits in a small cell."""
    return str(number) if number < 10_000 else f"{number // 1000}k"


@dataclass(frozen=True)
class ConfusionPlot:
    """`counts` has a row for each class in `names`. A last column counts the predictions of any class left out."""

    names: list[str]
    counts: list[list[int]]
    is_whole: bool


def confusion_plot(report: Document) -> ConfusionPlot:
    """Every class or, of many, those in the most frequent mistakes, with confused classes side by side."""
    classes = report["classes"]
    names = [name for name, scores in classes.items() if scores["rows"] or scores["predicted"]]
    is_whole = len(names) <= PLOTTED_CLASSES
    if not is_whole:
        confused = (pair[side] for pair in report["confusions"] for side in ("label", "prediction"))
        names = list(dict.fromkeys(confused))[:PLOTTED_CLASSES]
    cells = Counter({(pair["label"], pair["prediction"]): pair["rows"] for pair in report["confusions"]})
    counts = []
    for name in names:
        cells[name, name] = round(classes[name]["recall"] * classes[name]["rows"])
        row = [cells[name, taken] for taken in names]
        counts.append(row if is_whole else [*row, classes[name]["rows"] - sum(row)])
    return ConfusionPlot(names, counts, is_whole)


def shown_failures(report: Document) -> list[Failure]:
    """A few for each transform, in the order of the report's table, so that one transform does not fill the page."""
    failures = report["failures"]
    if "transforms" not in report:
        return list(failures[:_FAILURES_SHOWN])
    shown = []
    for transform in report["transforms"]:
        shown += [entry for entry in failures if entry["transform"] == transform["name"]][:_SHOWN_A_TRANSFORM]
    return shown[:_FAILURES_SHOWN]


def look_alikes(source: str, text: str) -> list[str]:
    """A description of each letter that an edit brought in from outside ASCII, where a reader might see no change."""
    if not any(character.isascii() and character.isalpha() for character in source):
        return []
    return [
        f"{character} is U+{ord(character):04X}, {unicodedata.name(character, 'a control character').lower()}"
        for character in dict.fromkeys(text)
        if not character.isascii() and character not in source
        if unicodedata.category(character)[0] in _LETTERS_AND_INVISIBLES
    ]
