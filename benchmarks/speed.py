"""Rows a second for every transform, beside the peers and an empty `map`, on one core.

    python benchmarks/speed.py SHORT LONG

SHORT and LONG are dataset folders or Hub names. A third set is SHORT with a URL and non-ASCII
characters in each row. Every tool edits a tenth of the words. Needs the `peers` extra, and NLTK's
WordNet and tagger for the peers' synonyms. A peer that cannot run is reported and left out.
"""

from __future__ import annotations

import argparse
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from unittest.mock import patch

import datasets
from datasets import Dataset

from sibyl_hf import TRANSFORMS
from sibyl_hf.evaluation.comparison_table import markdown_table

Augment = Callable[[str], str | list[str]]
Run = Callable[[Dataset], object]
Cell = tuple[str, str]
"""A set of texts, and the interface through which they are transformed."""

WORD_EDITS = ("RandomCharDel", "RandomCharSwap", "WordDeletion", "RandomSwap")
PASSES = 3
FEWEST_ROWS = 20
COPIES = 5
"""The test splits are repeated, so that the quickest functions have enough rows to be timed."""


def fast_aug(name: str) -> Augment:
    from fast_aug import text

    one_letter = (0.01, 1, 1)  # A share of a word's letters, the fewest and the most
    augmenters = {
        "RandomCharDel": text.CharsRandomDeleteAugmenter(0.1, one_letter),
        "RandomCharSwap": text.CharsRandomSwapAugmenter(0.1, one_letter),
        "WordDeletion": text.WordsRandomDeleteAugmenter(0.1),
        "RandomSwap": text.WordsRandomSwapAugmenter(0.1),
    }
    return augmenters[name].augment


def nlpaug(name: str) -> Augment:
    from nlpaug.augmenter import char, word

    if name == "RandomSwapQwerty":
        return char.KeyboardAug(aug_word_p=0.1, aug_word_max=None, aug_char_max=1).augment
    return (word.SynonymAug if name == "ChangeSynonym" else word.AntonymAug)(aug_p=0.1, aug_max=None).augment


def textaugment(name: str) -> Augment:
    from textaugment import EDA

    eda = EDA()
    if name == "WordDeletion":
        return partial(eda.random_deletion, p=0.1)
    operation = eda.random_swap if name == "RandomSwap" else eda.synonym_replacement
    return lambda text: operation(text, n=max(1, round(text.count(" ") / 10)))


PEERS = {
    fast_aug: WORD_EDITS,
    nlpaug: ("RandomSwapQwerty", "ChangeSynonym", "ChangeAntonym"),
    textaugment: ("WordDeletion", "RandomSwap", "ChangeSynonym"),
}


def rate(run: Run, rows: Dataset, seconds: float) -> float:
    """Rows a second of CPU time: the best of a few passes, each over as many rows as take about `seconds`."""

    def timed(count: int) -> float:
        part = rows.take(count)
        started = time.process_time()
        run(part)
        return count / (time.process_time() - started)

    # The first pass loads tables, and the second is mostly the fixed cost of `map`, so it takes three to size a pass.
    count = FEWEST_ROWS
    for _ in range(3):
        count = min(len(rows), max(FEWEST_ROWS, int(timed(count) * seconds / 2)))
    return max(timed(min(len(rows), 2 * count)) for _ in range(PASSES))


def interfaces(on_text: Augment, on_row: Callable, on_batch: Callable) -> dict[str, Run]:
    options = {"new_fingerprint": "timed", "keep_in_memory": True, "load_from_cache_file": False}
    return {
        "call": lambda rows: [on_text(text) for text in rows[:]["text"]],
        "row": lambda rows: rows.map(on_row, **options),
        "batch": lambda rows: rows.map(on_batch, batched=True, **options),
    }


def of_function(augment: Augment, rows: Dataset) -> dict[str, Run]:
    def one(text: str) -> str:
        result = augment(text)
        return result if isinstance(result, str) else "".join(result)  # nlpaug gives a list of one text.

    return interfaces(augment, lambda row: {"text": one(row["text"])}, lambda b: {"text": list(map(one, b["text"]))})


def of_transform(name: str, task: str, rows: Dataset) -> dict[str, Run]:
    build = partial(TRANSFORMS[name], task=task)
    if task == "sentiment" and build().may_move_label():  # Only time is measured, so any classes can play the part.
        middle = ["neutral", "mixed"][: rows.features["label"].num_classes - 2]
        build = partial(build, classes=["neg", *middle, "pos"])
    transform = build()
    on_text = partial(build, pool=rows)() if transform.mixes else transform
    return interfaces(on_text, transform, transform)


def load_sets(short: str, long: str, split: str) -> dict[str, Dataset]:
    sets = {"short": datasets.load_dataset(short, split=split), "long": datasets.load_dataset(long, split=split)}
    sets["messy"] = sets["short"].map(lambda row: {"text": f"Café “news” 😀 {row['text']} https://example.com/a-b?c=1"})
    return {name: datasets.concatenate_datasets([rows] * COPIES) for name, rows in sets.items()}


def working_peers(name: str) -> dict[str, Augment]:
    """The peers that do what a transform does, and can run here."""
    found = {}
    for peer in [peer for peer, names in PEERS.items() if name in names]:
        try:
            with patch("nltk.download"):  # The peers would go to the network, even for data that is installed.
                augment = peer(name)
                augment("A small test of the peer.")
            found[peer.__name__] = augment
        except (ImportError, LookupError, OSError) as error:
            print(f"{peer.__name__} cannot run {name}: {type(error).__name__}")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("short")
    parser.add_argument("long")
    parser.add_argument("--split", default="test")
    parser.add_argument("--task", default="sentiment", help="topic is quicker, since no word needs to be spared")
    parser.add_argument("--only", nargs="+", default=[name for name, kind in TRANSFORMS.items() if not kind.uses_model])
    parser.add_argument("--interfaces", nargs="+", default=["call", "row", "batch"])
    parser.add_argument("--seconds", type=float, default=0.1)
    args = parser.parse_args()
    datasets.disable_progress_bars()
    sets = load_sets(args.short, args.long, args.split)
    cells = [(texts, interface) for texts in ("short", "long") for interface in args.interfaces] + [("messy", "batch")]

    def measure(runs: Callable[[Dataset], dict[str, Run]], cell: Cell) -> float:
        texts, interface = cell
        return rate(runs(sets[texts])[interface], sets[texts], args.seconds)

    empty = partial(of_function, lambda text: text)
    speeds = {"An empty function": [measure(empty, cell) for cell in cells]}
    ratios: dict[tuple[str, str], dict[Cell, float]] = defaultdict(dict)
    for name in args.only:
        peers = working_peers(name)
        speeds[name] = []
        for cell in cells:  # Each peer is timed right after ours, so that both meet the same load on the machine.
            ours = measure(partial(of_transform, name, args.task), cell)
            speeds[name].append(ours)
            for peer, augment in peers.items():
                ratios[name, peer][cell] = ours / measure(partial(of_function, augment), cell)

    header = [" ".join(cell) for cell in cells]
    speed_rows = [(name, *(f"{speed / 1000:.1f}" for speed in row)) for name, row in speeds.items()]
    print(markdown_table(("Thousand rows/s", *header), speed_rows), end="\n\n")
    ratio_rows = [(*pair, *(f"{ratio:.1f}" for ratio in row.values())) for pair, row in ratios.items()]
    print(markdown_table(("Ours ÷ peer", "Peer", *header), ratio_rows))
    against_rust = [row for (_, peer), row in ratios.items() if peer == fast_aug.__name__]
    batched = [ratio for row in against_rust for (_, interface), ratio in row.items() if interface == "batch"]
    if batched:
        print(f"\nAgainst fast-aug, batched: geometric mean {geometric_mean(batched):.2f}, lowest {min(batched):.2f}")


if __name__ == "__main__":
    main()
