"""Each kind of report in a few lines, for a terminal. The page opens with the same sentences."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sibyl_hf.evaluation.class_scores import TARGET_ACCURACY, ClassScores
from sibyl_hf.evaluation.statistics import Interval
from sibyl_hf.evaluation.thresholds import ThresholdTable

Document = Mapping[str, Any]
"""The content of a `report.json`."""
CLASSES_SHOWN = 12
_PAIRS_SHOWN = 3
_TRANSFORMS_SHOWN = 5
_THRESHOLDS_SHOWN = (0.1, 0.3, 0.5, 0.7, 0.9)


def percent(share: float | None, digits: int = 1) -> str:
    return "none" if share is None else f"{share:.{digits}%}"


def span(interval: Interval, digits: int = 0) -> str:
    low, high = interval
    return f"{100 * low:.{digits}f}–{100 * high:.{digits}f}"


def printable(text: str) -> str:
    """Class names come from a file, and must not steer the terminal."""
    return "".join(character if character.isprintable() or character == "\n" else "\ufffd" for character in text)


def weakest_first(classes: Mapping[str, ClassScores]) -> list[tuple[str, ClassScores]]:
    """The classes that a row has or was given, by F1."""
    present = [(name, scores) for name, scores in classes.items() if scores["rows"] or scores["predicted"]]
    return sorted(present, key=lambda entry: entry[1]["f1"])


def pipeline_interval(row: Document) -> Interval:
    """Reports of release 0.1 hold only a margin."""
    margin = row["margin"] or 0
    return row.get("interval") or (max(row["accuracy"] - margin, 0), min(row["accuracy"] + margin, 1))


def automation_advice(report: Document) -> str:
    cut = report["safe_cut"]
    if cut is None:
        target = percent(TARGET_ACCURACY, 0)
        return f"No confidence is shown to reach {target} accuracy on these rows, so a person should check the results."
    accuracy = f"{percent(cut['accuracy'], 0)} accuracy ({span(cut['interval'])})"
    if cut["share"] == 1:
        return f"All rows can be automated, at {accuracy}."
    return f"Above confidence {cut['confidence']:g}, {percent(cut['share'], 0)} of rows can be automated at {accuracy}."


def threshold_advice(thresholds: ThresholdTable) -> str:
    best = thresholds["recommended"]
    target = "the labels" if thresholds["positive"] is None else f"the {thresholds['positive']!r} rows"
    if not thresholds["positives"] or not thresholds["negatives"]:
        return "No threshold can be recommended, since that needs rows of both kinds."
    if best is None:
        return (
            f"No threshold works on these rows: none finds half of {target} with half of its flags right, "
            "and clearly better than chance."
        )
    return (
        f"Use a threshold of {best['threshold']:g}. It finds {percent(best['recall'], 0)} of {target}, "
        f"and {percent(best['precision'], 0)} of its flags are right."
    )


def evaluation(report: Document) -> str:
    accuracy = f"{percent(report['accuracy'])} (95% interval {span(report['interval'])})"
    headline = f"Accuracy {accuracy}, macro F1 {percent(report['macro_f1'])}."
    if report["multi_label"]:
        f1 = f"Macro F1 {percent(report['macro_f1'])}, micro F1 {percent(report['micro_f1'])}."
        headline = f"{f1} Rows with every class right: {accuracy}."
    opening = [headline, report["covers"], *(f"Note: {note}" for note in report["notes"])]
    parts = ["\n".join(opening)]
    if "before" in report:
        parts.append(_adaptation_table(report["before"], report["after"]))
    parts.append(_class_table(report["classes"]))
    closing = []
    if report["thresholds"]:
        parts.append(_threshold_table(report["thresholds"]))
        closing.append(threshold_advice(report["thresholds"]))
    elif report["confusions"]:
        pairs = report["confusions"][:_PAIRS_SHOWN]
        listed = ", ".join(f"{pair['label']} taken for {pair['prediction']} ({pair['rows']:,})" for pair in pairs)
        closing.append(f"Most confused: {listed}.")
    return "\n\n".join([*parts, "\n".join([*closing, automation_advice(report)])])


def _adaptation_table(before: Document, after: Document) -> str:
    lines = [
        ("Accuracy", percent(before["accuracy"]), percent(after["accuracy"])),
        ("Missed", before["missed"], after["missed"]),
        ("False alarms", before["false_alarms"], after["false_alarms"]),
    ]
    return _table(("", "Before", "After"), lines)


def _class_table(classes: Mapping[str, ClassScores]) -> str:
    ranked = weakest_first(classes)
    lines = [
        (
            name,
            f"{scores['rows']:,}",
            _with_span(scores["precision"], scores["precision_interval"]) if scores["predicted"] else "never given",
            _with_span(scores["recall"], scores["recall_interval"]) if scores["rows"] else "no rows",
        )
        for name, scores in ranked[:CLASSES_SHOWN]
    ]
    title = "Class" if len(ranked) == len(lines) else f"Weakest of {len(ranked):,} classes"
    return _table((title, "Rows", "Precision", "Recall"), lines)


def _threshold_table(thresholds: ThresholdTable) -> str:
    lines = [
        (f"{row['threshold']:g}", *(f"{row[name]:,}" for name in ("caught", "missed", "false_alarms")))
        for row in thresholds["table"]
        if row["threshold"] in _THRESHOLDS_SHOWN or row == thresholds["recommended"]
    ]
    return _table(("Threshold", "Caught", "Missed", "False alarms"), lines)


def suites(report: Document) -> str:
    lines = [
        (row["name"], _with_span(row["accuracy"], pipeline_interval(row)), f"{100 * row['drop']:.1f}", row["defects"])
        for row in report["pipelines"]
    ]
    worst = [
        (row["name"], row["tests"], row["defects"], percent(row["rate"], 0))
        for row in report["transforms"]
        if row["defects"]
    ]
    weakest = _table(("Weakest under", "Tests", "Defects", "Rate"), worst[:_TRANSFORMS_SHOWN])
    pipelines = _table(("Pipeline", "Accuracy (95%)", "Drop", "Defects"), lines)
    return "\n\n".join([pipelines, weakest if worst else "No defect was found.", *report.get("notes", ())])


def attack(report: Document) -> str:
    if not report["attacked"]:
        return "The model got none of the rows right, so there was nothing to attack."
    return (
        f"{report['settings']['recipe']} flipped {report['successes']} of {report['attacked']} right predictions "
        f"({report['success_rate']:.0%}), with {report['mean_queries']:.0f} queries a row "
        f"and {report['mean_words_changed'] or 0:.0%} of the words changed."
    )


def hardening(report: Document) -> str:
    before = report["before"]
    after = report["after"]
    lines = [
        ("Accuracy on clean rows", percent(before["accuracy"]), percent(after["accuracy"])),
        ("Defects", before["defects"], after["defects"]),
    ]
    lines += [
        (f"  under {row['name']}", row["before"], row["after"]) for row in report["transforms"][:_TRANSFORMS_SHOWN]
    ]
    return "\n\n".join([_table(("", "Before", "After"), lines), "\n".join([report["covers"], *report["notes"]])])


def _with_span(share: float, interval: Interval) -> str:
    return f"{percent(share, 0)} {f'({span(interval)})':>9}"


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Columns of text, the first set left and the others right."""
    cells = [[" ".join(str(cell).splitlines()) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in cells)
