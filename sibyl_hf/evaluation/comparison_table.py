"""A comparison's result, as a table and a plot."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from statistics import fmean, stdev
from typing import Any

from sibyl_hf.evaluation.recipes import PLAIN
from sibyl_hf.evaluation.statistics import margin


@dataclass(frozen=True)
class Run:
    recipe: str
    seed: int
    accuracy: float
    seconds: float
    identity: str = ""


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    cells = [[str(cell).replace("|", "\\|") for cell in row] for row in (header, *rows)]
    widths = [max(len(row[column]) for row in cells) for column in range(len(header))]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in cells)


def with_spread(value: float, spread: float | None, sign: str = "") -> str:
    """A share as points, with its spread where there is one."""
    return f"{100 * value:{sign}.1f}" + ("" if spread is None else f" ± {100 * spread:.1f}")


@dataclass
class Comparison:
    """`print` it for the table, or use `rows` and `plot`."""

    runs: list[Run]
    measure: str = "Accuracy"
    """What each run's `accuracy` holds. For multi-label data, it is macro F1."""

    @property
    def rows(self) -> list[dict[str, Any]]:
        """Each recipe's accuracy, its paired gain over plain training with a 95% margin, and its time, best first."""
        plain = {run.seed: run.accuracy for run in self.runs if run.recipe == PLAIN}
        rows = []
        for name in dict.fromkeys(run.recipe for run in self.runs):
            runs = [run for run in self.runs if run.recipe == name]
            accuracies = [run.accuracy for run in runs]
            gains = [run.accuracy - plain[run.seed] for run in runs]
            rows.append(
                {
                    "recipe": name,
                    "accuracy": fmean(accuracies),
                    "deviation": stdev(accuracies) if len(runs) > 1 else None,
                    "gain": fmean(gains),
                    "margin": margin(gains),
                    "seconds": fmean(run.seconds for run in runs),
                    "seeds": len(runs),
                }
            )
        return sorted(rows, key=lambda row: -row["gain"])

    def __repr__(self) -> str:
        lines = [
            (
                row["recipe"],
                with_spread(row["accuracy"], row["deviation"]),
                "" if row["recipe"] == PLAIN else with_spread(row["gain"], row["margin"], "+"),
                f"{row['seconds']:.0f}",
                row["seeds"],
            )
            for row in self.rows
        ]
        return markdown_table(("Recipe", f"{self.measure} ± SD", "Gain ± 95%", "Seconds", "Seeds"), lines)

    def plot(self, path: str | PathLike[str] | None = None) -> Any:
        """A figure of each seed's accuracy and of the gains, saved if there is a path."""
        from matplotlib.figure import Figure

        rows = self.rows[::-1]
        figure = Figure(figsize=(9, 1.4 + 0.35 * len(rows)), layout="constrained")
        accuracy, gain = figure.subplots(1, 2, sharey=True)
        for height, row in enumerate(rows):
            seeds = [100 * run.accuracy for run in self.runs if run.recipe == row["recipe"]]
            accuracy.plot(seeds, [height] * len(seeds), "o", color="#5b6cf0", alpha=0.45)
            accuracy.plot(100 * row["accuracy"], height, "|", color="black", markersize=16)
            gain.errorbar(
                100 * row["gain"], height, xerr=100 * (row["margin"] or 0), fmt="o", color="#5b6cf0", capsize=3
            )
        accuracy.set_yticks(range(len(rows)), [row["recipe"] for row in rows], parse_math=False)
        accuracy.set(xlabel=f"{self.measure} of each seed (%)", ylim=(-0.6, len(rows) - 0.4))
        gain.axvline(0, color="grey", linewidth=1)
        gain.set_xlabel("Gain over plain training (points, 95% interval)")
        if path:
            figure.savefig(path, dpi=130)
        return figure
