"""Two checks of the labelling loop, with the head that `sibyl train` solves and without its fine-tuning.

    python benchmarks/reviewing.py review DATA      # five rounds of --review 50 against random rows
    python benchmarks/reviewing.py estimate DATA    # is the test accuracy inside the report's interval?

Each text is embedded once, so that many seeds cost little.
"""

from __future__ import annotations

import argparse
from dataclasses import dataclass

import datasets
import numpy as np
from scipy.special import softmax

from sibyl_hf.data.labels import Classes
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.review import CANDIDATES_A_PICK, spread_out
from sibyl_hf.evaluation.training_report import estimate_interval
from sibyl_hf.models.inference import Scores, embeddings, load_shared, unit_rows
from sibyl_hf.training.calibration import fitted_scale
from sibyl_hf.training.sampling import sample_by_class
from sibyl_hf.training.solver import Evidence, out_of_fold_scores, solve_head

ROUNDS = 5
PICKS = 50


@dataclass
class Embedded:
    """Unit vectors, measured from the middle of the pool, and class indices."""

    pool: Scores
    pool_classes: np.ndarray
    test: Scores
    test_classes: np.ndarray
    classes: Classes

    @classmethod
    def of(cls, data: str, pool_rows: int, test_rows: int) -> Embedded:
        splits = datasets.load_dataset(data)
        pool = splits["train"].shuffle(seed=1)[:pool_rows]
        test = splits["test"].shuffle(seed=1)[:test_rows]
        vectors = unit_rows(embeddings(*load_shared(SMALL_ENCODER, "AutoModel"), pool["text"] + test["text"], 128))
        size = len(pool["text"])
        vectors = unit_rows(vectors - vectors[:size].mean(axis=0))
        classes = Classes.given(splits["train"].features["label"].names)
        return cls(vectors[:size], np.array(pool["label"]), vectors[size:], np.array(test["label"]), classes)

    def evidence(self, rows: list[int]) -> Evidence:
        return Evidence(self.pool[rows], np.eye(self.classes.count)[self.pool_classes[rows]], np.ones(len(rows)))

    def accuracy(self, rows: list[int]) -> float:
        return float((solve_head(self.evidence(rows))(self.test).argmax(axis=1) == self.test_classes).mean())


def to_review(data: Embedded, labelled: list[int], others: np.ndarray) -> list[int]:
    evidence = data.evidence(labelled)
    scale = fitted_scale(out_of_fold_scores(evidence), evidence.labels)
    margins = Rule(data.classes).margin(softmax(scale * solve_head(evidence)(data.pool[others]), axis=1))
    doubtful = np.argsort(margins)[: PICKS * CANDIDATES_A_PICK]
    return list(others[doubtful][spread_out(data.pool[others[doubtful]], margins[doubtful], PICKS)])


def review(data: Embedded, seeds: int) -> None:
    results = []
    for seed in range(seeds):
        first = list(sample_by_class(data.pool_classes, 2, seed)[0])
        reviewed = list(first)
        for _ in range(ROUNDS):
            reviewed += to_review(data, reviewed, np.setdiff1d(np.arange(len(data.pool)), reviewed))
        others = np.setdiff1d(np.arange(len(data.pool)), first)
        at_random = first + list(np.random.default_rng(seed).permutation(others)[: ROUNDS * PICKS])
        start, by_chance, by_review = map(data.accuracy, (first, at_random, reviewed))
        results.append((start, by_chance, by_review, by_review - by_chance))
    for name, column in zip(
        ("At the start", "Random rows", "Reviewed rows", "Gain"), np.transpose(results), strict=True
    ):
        print(f"{name}: {100 * column.mean():.1f} ± {100 * column.std(ddof=1):.1f}")


def estimate(data: Embedded, seeds: int) -> None:
    results = []
    for seed in range(seeds):
        rows = list(sample_by_class(data.pool_classes, 10, seed)[0])
        right = out_of_fold_scores(data.evidence(rows)).argmax(axis=1) == data.pool_classes[rows]
        low, high = estimate_interval(right.sum(), len(right))
        truth = data.accuracy(rows)
        results.append((right.mean(), low, high, truth, low <= truth <= high))
    guess, low, high, truth, inside = np.mean(results, axis=0)
    print(
        f"Estimate {guess:.1%} ({low:.1%} to {high:.1%}), test {truth:.1%}, inside in {inside * seeds:.0f} of {seeds}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checks", help="review, estimate, or both with a comma")
    parser.add_argument("data", nargs="+", help="dataset folders or Hub names")
    parser.add_argument("--pool-rows", type=int, default=5000)
    parser.add_argument("--test-rows", type=int, default=3080)
    parser.add_argument("--seeds", type=int, default=10)
    args = parser.parse_args()
    for name in args.data:
        print(name, flush=True)
        data = Embedded.of(name, args.pool_rows, args.test_rows)
        for check in args.checks.split(","):
            {"review": review, "estimate": estimate}[check](data, args.seeds)


if __name__ == "__main__":
    main()
