"""The default recipe's own time and memory, with many classes and many unlabelled rows.

    python benchmarks/few_labels_scale.py --classes 1000 --unlabelled 100000

The encoder is a tiny random one and the texts are made up, so nearly all that is measured is this package's work.
"""

from __future__ import annotations

import argparse
import resource
from tempfile import TemporaryDirectory
from time import process_time

import numpy as np
from datasets import Dataset
from transformers import BertConfig, BertModel, BertTokenizer

from sibyl_hf.training.quick import train_classifier

ROWS_A_CLASS = 5
WORDS = [f"w{number}" for number in range(5000)]
WORDS_A_CLASS = 5
WORDS_A_TEXT = 8


def save_tiny_encoder(folder: str) -> None:
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    BertTokenizer(vocab={token: index for index, token in enumerate(tokens)}).save_pretrained(folder)
    size = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    BertModel(BertConfig(vocab_size=len(tokens), **size)).save_pretrained(folder)


def texts_of(row_classes: np.ndarray, generator: np.random.Generator) -> list[str]:
    """Each class draws its texts from a few words of its own."""
    picks = generator.integers(WORDS_A_CLASS, size=(len(row_classes), WORDS_A_TEXT))
    places = (row_classes[:, None] * WORDS_A_CLASS + picks) % len(WORDS)
    return [" ".join(WORDS[place] for place in row) for row in places.tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--classes", type=int, default=1000)
    parser.add_argument("--unlabelled", type=int, default=100_000)
    options = parser.parse_args()
    generator = np.random.default_rng(0)
    labels = np.repeat(np.arange(options.classes), ROWS_A_CLASS)
    rows = Dataset.from_dict({"text": texts_of(labels, generator), "label": labels})
    unlabelled = texts_of(generator.integers(options.classes, size=options.unlabelled), generator)
    with TemporaryDirectory() as folder:
        save_tiny_encoder(folder)
        started = process_time()
        train_classifier(rows, folder, unlabeled_dataset=unlabelled, arguments={"disable_tqdm": True})
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts kilobytes.
    print(f"{process_time() - started:.0f} CPU seconds, and a peak of {gigabytes:.1f} GB.")


if __name__ == "__main__":
    main()
