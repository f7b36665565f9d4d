"""Print fresh outputs of the word-level transforms, beside nlpaug's, for a reader to judge.

    python benchmarks/samples.py --reviews DATA... --topics DATA...

An edit is shown as [old>new]. Needs the `peers` extra, and NLTK's WordNet and tagger.
"""

from __future__ import annotations

import argparse
import random
from typing import Any
from unittest.mock import patch

import datasets
from nlpaug.augmenter import word

from sibyl_hf import TRANSFORMS
from sibyl_hf.text.edits import differences
from sibyl_hf.text.sentences import sentence_spans

Row = dict[str, Any]

ON_REVIEWS = "ChangeSynonym ChangeAntonym ChangeHyponym ChangeHypernym ChangeCohyponym AddNegation RemoveNegation"
ON_TOPICS = "ChangeNumber ChangeName ChangeLocation"
PEERS = {"ChangeSynonym": word.SynonymAug, "ChangeAntonym": word.AntonymAug}
MOST_WORDS = 30
"""A longer review takes too long to judge."""
MARKS = {"same": "{}", "removed": "[{}>", "added": "{}]"}


def show(name: str, before: list[str], after: list[str], labels: list[str], count: int) -> None:
    print(f"\n## {name}")
    changed = [row for row in zip(before, after, labels, strict=True) if row[0] != row[1]]
    for number, (old, new, label) in enumerate(changed[:count], 1):
        print(f"{number}. {label} {''.join(MARKS[kind].format(piece) for piece, kind in differences(old, new))}")


def test_rows(names: list[str]) -> list[Row]:
    return [row for name in names for row in datasets.load_dataset(name, split="test")]


def first_sentence(text: str) -> str:
    start, end = sentence_spans(text)[0]
    return text[start:end]


def positive_share(label: list[float] | int | None) -> str:
    if label is None:
        return ""
    return f"({label[1] if isinstance(label, list) else label:.2g} positive)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reviews", nargs="+", required=True, help="datasets whose classes are negative, positive")
    parser.add_argument("--topics", nargs="+", required=True)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    datasets.disable_progress_bars()
    random.seed(args.seed)  # nlpaug draws from the global generator.
    reviews = [row for row in test_rows(args.reviews) if len(row["text"].split()) <= MOST_WORDS]
    topics = [{"text": first_sentence(row["text"])} for row in test_rows(args.topics)]
    for name in f"{ON_REVIEWS} {ON_TOPICS}".split():
        rows = reviews if name in ON_REVIEWS else topics
        source = datasets.Dataset.from_list(random.Random(f"{name} {args.seed}").sample(rows, len(rows)))
        result = source.map(TRANSFORMS[name](classes=["negative", "positive"], seed=args.seed), batched=True)
        texts = list(source["text"])
        show(name, texts, list(result["text"]), [positive_share(row.get("label")) for row in result], args.count)
        if name in PEERS:
            texts = texts[: 3 * args.count]  # It changes most texts, so these are enough.
            with patch("nltk.download"):  # It would go to the network for data that is missing.
                theirs = PEERS[name](aug_p=0.1).augment(texts)
            show(f"nlpaug for {name}", texts, theirs, [""] * len(texts), args.count)


if __name__ == "__main__":
    main()
