"""Does an independent sentiment model agree with the labels that the transforms give?

    python benchmarks/label_quality.py DATA...

Only rows that the judge first got right are used. Each dataset has two classes whose names imply sentiment.
"""

from __future__ import annotations

import argparse
from itertools import compress
from pathlib import Path

import datasets
import numpy as np

from sibyl_hf import TRANSFORMS
from sibyl_hf.evaluation.comparison_table import markdown_table
from sibyl_hf.evaluation.sources import source_rows
from sibyl_hf.evaluation.subject import as_subject
from sibyl_hf.transforms.rows import Rows, Setting

JUDGE = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+", help="dataset folders or Hub names")
    parser.add_argument(
        "--transforms", nargs="+", default=["ChangeAntonym", "AddNegation", "RemoveNegation", "ChangeSynonym"]
    )
    parser.add_argument("--rows", type=int, default=1500)
    args = parser.parse_args()
    judge = as_subject(JUDGE)
    lines = []
    for data in args.data:
        sources = source_rows(judge, datasets.load_dataset(data)).sample(args.rows, seed=0)
        right = np.flatnonzero(judge(sources.texts).argmax(1) == np.argmax(sources.labels, 1))
        texts = [sources.texts[row] for row in right]
        labels = [sources.labels[row].tolist() for row in right]
        for name in args.transforms:
            rows = Rows(list(texts), list(labels), range(len(texts)))
            TRANSFORMS[name]().apply(rows, Setting(sources.classes, "sentiment"))
            changed = np.not_equal(texts, rows.texts)
            new_classes = np.array(rows.labels).argmax(1)
            flipped = new_classes != np.argmax(labels, 1)
            judged = judge(list(compress(rows.texts, changed)))
            agrees = judged.argmax(1) == new_classes[changed]
            gap = np.abs(judged - np.array(rows.labels)[changed]).mean()
            shares = (changed.mean(), flipped.mean(), agrees.mean(), gap)
            lines.append((name, Path(data).name, len(texts), *(f"{100 * share:.1f}" for share in shares)))
    header = ("Transform", "Data", "Rows", "Changed, %", "Flipped, %", "Judge agrees, %", "Gap, points")
    print(markdown_table(header, sorted(lines)))


if __name__ == "__main__":
    main()
