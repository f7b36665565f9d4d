"""How well the toxicity model learns a forum's own rules from a few decisions.

    python -m benchmarks.toxicity_adaptation DATA --out runs/adapted

DATA is a folder, or a name on the Hub, with `convabuse`. To see what an adapted model forgot, run
`python -m benchmarks.toxicity_scorecard DATA --models toxicity runs/adapted/convabuse-0 --speed-rows 0`.
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
from datasets import load_dataset

from sibyl_hf import ToxicityDetector
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.evaluation.comparison_table import markdown_table
from sibyl_hf.toxicity.adaptation import adapt

GAMING = Path(__file__).parent / "data" / "gaming.jsonl"
DECISIONS = 200


def mistakes(model: str, rows: pd.DataFrame) -> tuple[int, int]:
    """The numbers of false alarms and of misses."""
    results = ToxicityDetector(model, explain=False)(list(rows["text"]))
    flagged = np.array([result["label"] == "toxic" for result in results])
    is_toxic = rows["label"].to_numpy() == 1
    return int((flagged & ~is_toxic).sum()), int((~flagged & is_toxic).sum())


def trial(decisions: pd.DataFrame, others: pd.DataFrame, folder: Path) -> tuple[object, ...]:
    began = time.process_time()
    adapt(list(decisions["text"]), list(decisions["label"] == 1)).save(folder)
    seconds = time.process_time() - began
    before = mistakes(TOXICITY_MODEL, others)
    after = mistakes(str(folder), others)
    changes = [f"{old} → {new}" for old, new in zip(before, after, strict=True)]
    fewer = f"{100 * (1 - sum(after) / sum(before)):.0f}%"
    return folder.name, len(decisions), len(others), *changes, fewer, f"{seconds:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--out", type=Path, default=Path("runs/adapted"))
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    convabuse = load_dataset(f"{args.data}/convabuse", split="test").to_pandas()
    lines = []
    for seed in range(args.seeds):
        decisions = convabuse.sample(DECISIONS, random_state=seed)
        lines.append(trial(decisions, convabuse.drop(decisions.index), args.out / f"convabuse-{seed}"))
    gaming = pd.read_json(GAMING, lines=True)
    is_decision = gaming["kind"] == "decision"
    lines.append(trial(gaming[is_decision], gaming[~is_decision], args.out / "gaming"))
    header = ("Forum", "Decisions", "Other rows", "False alarms", "Misses", "Fewer errors", "CPU seconds")
    print(markdown_table(header, lines))


if __name__ == "__main__":
    main()
