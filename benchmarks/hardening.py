"""A model before and after `harden`, on rows and under edits that hardening never saw.

    python benchmarks/hardening.py MODEL DATA --task topic

The first test rows judge the result inside `harden`, and the others are measured here. This needs the `peers` extra.
"""

from __future__ import annotations

import argparse
import random
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import datasets
import numpy as np
from nlpaug.augmenter.char import KeyboardAug

import sibyl_hf as sibyl
from sibyl_hf.evaluation.attack_recipes import RECIPES
from sibyl_hf.evaluation.subject import as_subject
from sibyl_hf.training.sampling import sample_by_class


def with_nlpaug_typos(rows: datasets.Dataset) -> datasets.Dataset:
    """nlpaug's keyboard typos at their defaults. It draws from the global generators."""
    random.seed(0)
    np.random.seed(0)
    texts = KeyboardAug().augment(list(rows["text"]))
    return rows.remove_columns("text").add_column("text", texts)


def measure(title: str, model: str, fresh: datasets.Dataset, args: argparse.Namespace) -> None:
    subject = as_subject(model)
    clean = sibyl.evaluate(subject, fresh)["accuracy"]
    typos = sibyl.evaluate(subject, with_nlpaug_typos(fresh))["accuracy"]
    print(f"{title}: accuracy {clean:.1%} on {len(fresh)} rows, {typos:.1%} under nlpaug's typos", flush=True)
    suites = sibyl.run_suites(subject, fresh, args.task, suites=1, size=args.suite_rows)
    worst = {row["name"]: row["defects"] for row in suites["transforms"] if row["defects"]}
    print(f"{title}: {len(suites['failures'])} defects from {args.suite_rows} rows: {worst}", flush=True)
    for recipe in RECIPES:
        report = sibyl.attack(subject, fresh, recipe, args.attack_rows)
        print(f"{title}: {recipe} flips {report['successes']} of {report['attacked']}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a classifier's name or folder")
    parser.add_argument("data", help="a dataset folder or a Hub name")
    parser.add_argument("--task")
    parser.add_argument("--train-first", type=int, metavar="N", help="MODEL is an encoder: train it on N rows a class")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0], help="harden once with each")
    parser.add_argument("--rows", type=int, help="rows to train on")
    parser.add_argument("--tests", type=int, default=2000)
    parser.add_argument("--judging-rows", type=int, default=800)
    parser.add_argument("--fresh-rows", type=int, default=1000)
    parser.add_argument("--suite-rows", type=int, default=500)
    parser.add_argument("--attack-rows", type=int, default=60)
    parser.add_argument("--out", help="a folder to keep the models in")
    args = parser.parse_args()
    splits = datasets.load_dataset(args.data)
    test = splits["test"].shuffle(seed=0)
    given = {"train": splits["train"], "test": test.select(range(args.judging_rows))}
    fresh = test.select(range(args.judging_rows, args.judging_rows + args.fresh_rows))
    with TemporaryDirectory() as scratch:
        folder = Path(args.out or scratch)
        model = args.model
        if args.train_first:
            chosen, _ = sample_by_class(np.array(splits["train"]["label"]), args.train_first, 0)
            model = str(folder / "original")
            sibyl.train(splits["train"].select(chosen), model, model=args.model)
        for seed in args.seeds:
            out = str(folder / f"seed-{seed}")
            started = process_time()
            report = sibyl.harden(model, given, out, args.task, args.rows, args.tests, seed=seed)
            print(f"{report}\nHardening took {process_time() - started:.0f} CPU seconds.", flush=True)
            measure(f"After, seed {seed}", out, fresh, args)
        measure("Before", model, fresh, args)


if __name__ == "__main__":
    main()
