"""`predict` against the stock pipeline at its best batch size, in CPU time on one thread.

    python benchmarks/predicting.py MODEL DATA...

Equally many test rows of each dataset are shuffled together, so that the lengths are mixed.
"""

from __future__ import annotations

import argparse
import random
from collections.abc import Callable
from functools import partial
from time import process_time

import datasets
import torch
import transformers

import sibyl_hf as sibyl
from sibyl_hf.evaluation.subject import as_subject
from sibyl_hf.models.devices import has_bf16


def texts_a_second(run: Callable[[list[str]], object], texts: list[str]) -> float:
    run(texts[:2])
    started = process_time()
    run(texts)
    return len(texts) / (process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", help="a classifier's name or folder")
    parser.add_argument("data", nargs="+", help="dataset folders or Hub names")
    parser.add_argument("--rows", type=int, default=64, help="rows of each dataset")
    parser.add_argument("--batch-sizes", type=int, nargs="+", default=[1, 4, 16])
    args = parser.parse_args()
    torch.set_num_threads(1)
    samples = [datasets.load_dataset(name)["test"].shuffle(seed=0)[: args.rows] for name in args.data]
    texts = [text for sample in samples for text in sample["text"]]
    random.Random(0).shuffle(texts)

    stock = transformers.pipeline("text-classification", args.model, device="cpu", truncation=True)
    rates = {size: texts_a_second(partial(stock, batch_size=size), texts) for size in args.batch_sizes}
    for size, rate in rates.items():
        print(f"The stock pipeline, batches of {size}: {rate:.1f} texts a second", flush=True)
    expected = stock(texts[:32])
    for bf16 in (False, True) if has_bf16("cpu") else (False,):
        predict = partial(sibyl.predict, as_subject(args.model, bf16))
        rate = texts_a_second(predict, texts)
        pairs = zip(predict(texts[:32])["confidence"], expected, strict=True)
        change = max(abs(ours - theirs["score"]) for ours, theirs in pairs)
        speed = f"{rate:.1f} texts a second, {rate / max(rates.values()):.2f} times the best"
        print(f"predict, {'bf16' if bf16 else 'fp32'}: {speed}; a confidence moves by up to {change:.3f}", flush=True)


if __name__ == "__main__":
    main()
