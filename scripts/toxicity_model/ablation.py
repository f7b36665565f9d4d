"""What the transforms add: the small network trained with and without them, for the same number of steps.

    python -m scripts.toxicity_model.ablation DATA runs/ablation

Both are scored on rows that were kept back: as they are, disguised, and hidden among harmless sentences.
"""

from __future__ import annotations

import argparse
from pathlib import Path
from random import Random

import numpy as np
from sklearn.metrics import roc_auc_score

from scripts.toxicity_model.corpus import read_corpus
from scripts.toxicity_model.fitting import fit, restore
from scripts.toxicity_model.networks import STUDENT_BASE, new_student
from scripts.toxicity_model.packing import logits_on, student_changes
from scripts.toxicity_model.recipe import STUDENT_ON_LABELS
from scripts.toxicity_model.variants import SHORT_WORDS, Disguiser, mixtures
from sibyl_hf.evaluation.comparison_table import markdown_table

TEST_ROWS = 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("runs", type=Path)
    parser.add_argument("--rows", type=int, default=9000, help="the rows to train each network on")
    parser.add_argument("--seeds", type=int, default=1)
    args = parser.parse_args()
    corpus = read_corpus(args.data)
    short = [row for row in corpus.kept_back if row.toxic in (0, 1) and row.words <= SHORT_WORDS]
    plain = Random(0).sample(short, TEST_ROWS)
    disguise = Disguiser(seed=99)
    tests = {
        "As they are": plain,
        "Disguised": [row._replace(text=disguise(row.text)) for row in plain],
        "Among harmless text": mixtures(short, seed=99, share=0.25),
    }
    lines = []
    for transforms in (False, True):
        scores = []
        for seed in range(args.seeds):
            student = new_student()
            folder = args.runs / f"transforms-{transforms}-{seed}"
            if not restore(student, folder):
                rows = corpus.rows_for(STUDENT_ON_LABELS, [], seed, transforms)
                fit(student, Random(seed).sample(rows, args.rows), STUDENT_ON_LABELS, folder)
            changes = student_changes(student)
            logits = [logits_on(STUDENT_BASE, changes, rows)[:, 0] for rows in tests.values()]
            truths = [[row.toxic for row in rows] for rows in tests.values()]
            scores.append([100 * roc_auc_score(truth, one) for truth, one in zip(truths, logits, strict=True)])
        cells = [" and ".join(f"{value:.1f}" for value in seeds) for seeds in np.transpose(scores)]
        lines.append(("With transforms" if transforms else "Without", *cells))
    print(markdown_table(("AUC for each seed", *tests), lines))


if __name__ == "__main__":
    main()
