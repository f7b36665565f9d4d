"""Suites and attacks on a model trained plainly and with the default (Sibylvariance, Tables 12 and 13).

python benchmarks/robustness.py DATA --task topic
"""

from __future__ import annotations

import argparse
from tempfile import TemporaryDirectory

import datasets

from sibyl_hf import attack, run_suites
from sibyl_hf.evaluation.attack_recipes import RECIPES
from sibyl_hf.evaluation.comparison import experiment_on
from sibyl_hf.evaluation.comparison_table import markdown_table, with_spread
from sibyl_hf.evaluation.recipes import named_entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="a dataset folder or a Hub name")
    parser.add_argument("--task")
    parser.add_argument("--suites", type=int, default=5)
    parser.add_argument("--rows", type=int, default=50, help="rows to attack")
    args = parser.parse_args()
    splits = datasets.load_dataset(args.data)
    experiment = experiment_on(splits, args.task)
    columns: dict[str, dict[str, str]] = {}
    for name in ("plain", "default"):
        with TemporaryDirectory() as folder:
            trainer = experiment.trainer(named_entry(name), 0, folder)
            trainer.train()
        model = (trainer.model, trainer.processing_class)
        report = run_suites(model, splits, args.task, args.suites)
        columns[name] = {row["name"]: with_spread(row["accuracy"], row["margin"]) for row in report["pipelines"]}
        for recipe in RECIPES:
            report = attack(model, splits, recipe, args.rows)
            columns[name][recipe] = f"{report['successes']} of {report['attacked']}"
    print(
        markdown_table(
            ("", *columns), [(key, *(column[key] for column in columns.values())) for key in columns["plain"]]
        )
    )


if __name__ == "__main__":
    main()
