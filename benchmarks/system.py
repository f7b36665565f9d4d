"""Whole-system figures: the pipeline, the trainer's batches and the commands.

python benchmarks/system.py pipeline TOXIC_DATA
python benchmarks/system.py trainer LABELLED_DATA
python benchmarks/system.py commands LABELLED_DATA
"""

from __future__ import annotations

import argparse
import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import transformers

import sibyl_hf
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.evaluation.comparison import experiment_on
from sibyl_hf.evaluation.comparison_table import markdown_table
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.toxicity.windows import windows

SIBYL = [sys.executable, "-m", "sibyl_hf"]


def timed(function: Callable[..., Any], *args: Any, **options: Any) -> tuple[float, Any]:
    started = time.perf_counter()
    result = function(*args, **options)
    return time.perf_counter() - started, result


def comments(splits: Any, count: int) -> list[str]:
    return list(splits["test"].shuffle(seed=0)["text"][:count])


def pipeline(splits: Any) -> None:
    texts = comments(splits, 160)
    stock = transformers.pipeline("text-classification", TOXICITY_MODEL, truncation=True, top_k=None)
    rows, reference = [], list[Any]()
    for size in (1, 4, 16):
        seconds, reference = timed(stock, texts, batch_size=size)
        rows.append((f"Stock pipeline, batches of {size}", f"{len(texts) / seconds:.1f}", ""))
    whole = [at for at, text in enumerate(texts) if len(windows(text)) == 1]
    for bf16 in (False, None):
        ours = transformers.pipeline("toxicity", bf16=bf16)
        ours(texts[:8])
        seconds, results = timed(ours, texts)
        moved = max(
            abs(results[at]["base_toxicity"] - next(e["score"] for e in reference[at] if e["label"] == "toxic"))
            for at in whole
        )
        rows.append((f"Ours, bf16={bf16}", f"{len(texts) / seconds:.1f}", f"{moved:.4f}"))
    print(markdown_table(("", "Texts/s", "Largest score change"), rows))
    instant = sibyl_hf.ToxicityDetector(lambda batch: [0.6] * len(batch))
    corpus = " ".join(splits["train"]["text"])
    for name, inputs in (
        *((f"one text of {size:,} characters", corpus[:size]) for size in (100_000, 1_000_000)),
        *(
            (f"{count:,} texts", [f"{n} {text}" for n, text in zip(range(count), cycle(texts))])
            for count in (10_000, 100_000)
        ),
    ):
        print(f"Without the model, {name}: {timed(instant, inputs)[0]:.2f} s")


def trainer(splits: Any) -> None:
    experiment, rows = experiment_on(splits, "topic", rows_per_class=16, steps=12), []
    for name in ("plain", "default", "RandomCharDel", "ChangeSynonym", "SentMix", "INVSIB"):
        with TemporaryDirectory() as folder:
            training = experiment.trainer(named_entry(name), 0, folder)
            training.train()
            step = timed(training.train)[0] / 12
        seconds = sum(timed(training.batches.rows, list(range(16)), key)[0] for key in range(50)) / 50
        rows.append((name, f"{1000 * step:.0f}", f"{1000 * seconds:.2f}", f"{100 * seconds / step:.2f}"))
    print(markdown_table(("Recipe", "Step, ms", "Transform, ms", "Share, %"), rows))


def _command(*arguments: Any) -> tuple[str, str]:
    """A command's seconds and peak memory."""
    started = time.perf_counter()
    process = subprocess.Popen([*SIBYL, *map(str, arguments)], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
        peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
        time.sleep(0.005)
    if process.returncode:
        raise SystemExit(f"sibyl {arguments[0]} failed")
    return f"{time.perf_counter() - started:.2f}", f"{peak / 1024:.0f}"


def commands(splits: Any) -> None:
    importing = min(timed(subprocess.run, [sys.executable, "-c", "import sibyl_hf"])[0] for _ in range(3))
    rows = [("`import sibyl_hf`", "", f"{importing:.2f}", ""), ("`--help`", "", *_command("--help"))]
    source = list(zip(splits["train"]["text"], splits["train"]["label"], strict=True))
    with TemporaryDirectory() as folder:
        given, made = os.path.join(folder, "in.csv"), os.path.join(folder, "out.csv")
        for count in (100, 100_000, 1_000_000):
            with open(given, "w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text", "label"), *islice(cycle(source), count)])
            for name in ("RandomCharDel", "SentMix"):
                rows.append(
                    (
                        f"`augment`, {name}",
                        f"{count:,}",
                        *_command("augment", given, made, "--overwrite", "--transform", name),
                    )
                )
            if count == 100:
                rows.append(("`toxicity`", "100", *_command("toxicity", given, made, "--overwrite")))
    print(markdown_table(("Command", "Rows", "Seconds", "Peak MB"), rows))


def main() -> None:
    parts = {part.__name__: part for part in (pipeline, trainer, commands)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("data", help="a dataset folder or a Hub name")
    args = parser.parse_args()
    parts[args.part](datasets.load_dataset(args.data))


if __name__ == "__main__":
    main()
