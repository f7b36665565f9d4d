"""The seconds and peak memory of whole commands, on small and large files. It reads memory from Linux's /proc.

python benchmarks/system.py LABELLED_DATA
"""

from __future__ import annotations

import argparse
import csv
import subprocess
import sys
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import datasets

from sibyl_hf.evaluation.comparison_table import markdown_table

SIZES = (100, 100_000, 1_000_000)
_POLL_SECONDS = 0.005


def measure(*arguments: str) -> tuple[str, str]:
    """A command's seconds, and its peak memory in megabytes."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "sibyl_hf", *arguments]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    peak_kilobytes = 0
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM"):
                peak_kilobytes = int(line.split()[1])
        time.sleep(_POLL_SECONDS)
    if process.returncode:
        raise SystemExit(f"sibyl {arguments[0]} failed")
    return f"{time.perf_counter() - started:.2f}", f"{peak_kilobytes / 1024:.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="a dataset folder or a Hub name")
    train = datasets.load_dataset(parser.parse_args().data, split="train")
    rows = list(zip(train["text"], train["label"], strict=True))
    table = [("`--help`", "", *measure("--help"))]
    with TemporaryDirectory() as folder:
        files = (f"{folder}/in.csv", f"{folder}/out.csv", "--overwrite")
        for size in SIZES:
            with open(files[0], "w", encoding="utf-8", newline="") as file:
                csv.writer(file).writerows([("text", "label"), *islice(cycle(rows), size)])
            for name in ("RandomCharDel", "SentMix"):
                table.append((f"`augment`, {name}", f"{size:,}", *measure("augment", *files, "--transform", name)))
            if size == min(SIZES):
                table.append(("`toxicity`", f"{size:,}", *measure("toxicity", *files)))
    print(markdown_table(("Command", "Rows", "Seconds", "Peak MB"), table))


if __name__ == "__main__":
    main()
