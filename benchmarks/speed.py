"""Rows a second for every transform, beside the peers and an empty `map`, on one core.

    python benchmarks/speed.py SHORT LONG

SHORT and LONG are dataset folders or Hub names. A third set is SHORT with a URL and non-ASCII
characters in each row. Every tool edits a tenth of the words. Needs the `peers` extra, and NLTK's
WordNet and tagger for the peers' synonyms. A peer that cannot run is reported and left out.
"""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from functools import partial
from statistics import geometric_mean
from typing import Any
from unittest.mock import patch

import datasets

from sibyl_hf import TRANSFORMS
from sibyl_hf.evaluation.comparison_table import markdown_table

Augment = Callable[[str], Any]
RUST_RACE = ("RandomCharDel", "RandomCharSwap", "WordDeletion", "RandomSwap")


def fast_aug(name: str) -> Augment:
    from fast_aug import text

    action = "DELETE" if "Del" in name else "SWAP"
    one_letter = (0.01, 1, 1)
    augmenter = text.CharsRandomDeleteAugmenter if action == "DELETE" else text.CharsRandomSwapAugmenter
    if "Char" in name:
        return augmenter(0.1, one_letter).augment
    return (text.WordsRandomDeleteAugmenter if action == "DELETE" else text.WordsRandomSwapAugmenter)(0.1).augment


def nlpaug(name: str) -> Augment:
    from nlpaug.augmenter import char, word

    if name == "RandomSwapQwerty":
        return char.KeyboardAug(aug_word_p=0.1, aug_word_max=None, aug_char_max=1).augment
    return (word.SynonymAug if name == "ChangeSynonym" else word.AntonymAug)(aug_p=0.1, aug_max=None).augment


def textaugment(name: str) -> Augment:
    from textaugment import EDA

    with patch("nltk.download"):  # It would go to the network even for data that is installed.
        eda = EDA()
    if name == "WordDeletion":
        return partial(eda.random_deletion, p=0.1)
    operation = eda.random_swap if name == "RandomSwap" else eda.synonym_replacement
    return lambda text: operation(text, n=max(1, round(text.count(" ") / 10)))


PEERS = {
    fast_aug: RUST_RACE,
    nlpaug: ("RandomSwapQwerty", "ChangeSynonym", "ChangeAntonym"),
    textaugment: ("WordDeletion", "RandomSwap", "ChangeSynonym"),
}


def rate(run: Callable[[Any], Any], rows: Any, seconds: float) -> float:
    """The best of three passes in CPU time, over as many rows as take about `seconds`."""

    def timed(count: int) -> float:
        part = rows.take(count)
        started = time.process_time()
        run(part)
        return count / (time.process_time() - started)

    timed(20)
    count = min(len(rows), max(100, int(timed(200) * seconds)))
    return max(timed(count) for _ in range(3))


def interfaces(on_text: Augment, on_row: Any, on_batch: Any) -> dict[str, Callable[[Any], Any]]:
    options = {"new_fingerprint": "timed", "keep_in_memory": True, "load_from_cache_file": False}
    return {
        "call": lambda rows: [on_text(text) for text in rows[:]["text"]],
        "row": lambda rows: rows.map(on_row, **options),
        "batch": lambda rows: rows.map(on_batch, batched=True, **options),
    }


def of_function(augment: Augment) -> dict[str, Callable[[Any], Any]]:
    def one(text: str) -> str:
        result = augment(text)
        return result if isinstance(result, str) else "".join(result)

    return interfaces(augment, lambda row: {"text": one(row["text"])}, lambda b: {"text": list(map(one, b["text"]))})


def of_transform(name: str, task: str, rows: Any) -> dict[str, Callable[[Any], Any]]:
    kind, options = TRANSFORMS[name], dict[str, Any](task=task)
    if task == "sentiment":
        options["classes"] = ["neg", *["neutral", "mixed"][: rows.features["label"].num_classes - 2], "pos"]
    transform = kind(**options)
    return interfaces(kind(**options | {"pool": rows}) if transform.mixes else transform, transform, transform)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("short")
    parser.add_argument("long")
    parser.add_argument("--split", default="test")
    parser.add_argument("--task", default="sentiment", help="topic is quicker, since no word needs to be spared")
    parser.add_argument("--only", nargs="+", default=[name for name, kind in TRANSFORMS.items() if not kind.uses_model])
    parser.add_argument("--seconds", type=float, default=0.1)
    args = parser.parse_args()
    datasets.disable_progress_bars()
    sets = {name: datasets.load_dataset(getattr(args, name), split=args.split) for name in ("short", "long")}
    sets["messy"] = sets["short"].map(lambda row: {"text": f"Café “news” 😀 {row['text']} https://example.com/a-b?c=1"})
    sets = {name: datasets.concatenate_datasets([rows] * 5) for name, rows in sets.items()}
    cells = [(name, way) for name in sets for way in ("call", "row", "batch") if name != "messy" or way == "batch"]

    def measure(runs: Callable[[Any], dict[str, Any]]) -> dict[tuple[str, str], float]:
        return {(name, way): rate(runs(sets[name])[way], sets[name], args.seconds) for name, way in cells}

    results = {"An empty function": measure(lambda rows: of_function(lambda text: text))}
    ratios = []
    for name in args.only:
        results[name] = ours = measure(partial(of_transform, name, args.task))
        for peer in (peer for peer, names in PEERS.items() if name in names):
            try:
                augment = peer(name)
                augment("A small test of the peer.")
            except (ImportError, LookupError, OSError) as error:
                print(f"{peer.__name__} cannot run {name}: {type(error).__name__}")
                continue
            theirs = measure(lambda rows: of_function(augment))  # noqa: B023
            ratios.append((name, peer.__name__, {cell: ours[cell] / theirs[cell] for cell in cells}))
    header = [" ".join(cell) for cell in cells]
    print(
        markdown_table(
            ("Thousand rows/s", *header), [(n, *(f"{r[c] / 1000:.1f}" for c in cells)) for n, r in results.items()]
        )
    )
    print()
    print(
        markdown_table(
            ("Ours ÷ peer", "Peer", *header), [(n, p, *(f"{r[c]:.1f}" for c in cells)) for n, p, r in ratios]
        )
    )
    if race := [r[name, "batch"] for _, peer, r in ratios if peer == "fast_aug" for name in ("short", "long")]:
        print(f"\nAgainst fast-aug, batched, on short and long text: geometric mean {geometric_mean(race):.2f}")


if __name__ == "__main__":
    main()
