"""Print fresh outputs of the word-level transforms, beside nlpaug's, for a reader to judge.

    python benchmarks/samples.py --reviews DATA... --topics DATA...

An edit is shown as [old>new]. Needs the `peers` extra.
"""

from __future__ import annotations

import argparse
import random

import datasets
from nlpaug.augmenter import word

from sibyl_hf import TRANSFORMS
from sibyl_hf.text.edits import differences
from sibyl_hf.text.sentences import sentence_spans

ON_REVIEWS = "ChangeSynonym ChangeAntonym ChangeHyponym ChangeHypernym ChangeCohyponym AddNegation RemoveNegation"
ON_TOPICS = "ChangeNumber ChangeName ChangeLocation"
MARKS = {"same": "{}", "removed": "[{}>", "added": "{}]"}


def show(name: str, before: list[str], after: list[str], labels: list[str], count: int) -> None:
    print(f"\n## {name}")
    changed = [row for row in zip(before, after, labels, strict=True) if row[0] != row[1]]
    for number, (old, new, label) in enumerate(changed[:count], 1):
        print(f"{number}. {label} {''.join(MARKS[kind].format(piece) for piece, kind in differences(old, new))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--reviews", nargs="+", required=True, help="datasets whose classes are negative, positive")
    parser.add_argument("--topics", nargs="+", required=True)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    datasets.disable_progress_bars()
    reviews, topics = (
        [row for d in group for row in datasets.load_dataset(d, split="test")] for group in (args.reviews, args.topics)
    )
    reviews = [row for row in reviews if len(row["text"].split()) <= 30]
    topics = [{"text": row["text"][slice(*sentence_spans(row["text"])[0])]} for row in topics]
    for name in f"{ON_REVIEWS} {ON_TOPICS}".split():
        rows = reviews if name in ON_REVIEWS else topics
        source = datasets.Dataset.from_list(random.Random(f"{name} {args.seed}").sample(rows, len(rows)))
        result = source.map(TRANSFORMS[name](classes=["negative", "positive"], seed=args.seed), batched=True)
        shares = [row["label"][1] if isinstance(row.get("label"), list) else row.get("label") for row in result]
        labels = ["" if share is None else f"({share:.2g} positive)" for share in shares]
        texts = list(source["text"])
        show(name, texts, list(result["text"]), labels, args.count)
        if peer := {"ChangeSynonym": word.SynonymAug, "ChangeAntonym": word.AntonymAug}.get(name):
            texts = texts[: 3 * args.count]
            show(f"nlpaug for {name}", texts, peer(aug_p=0.1).augment(texts), [""] * len(texts), args.count)


if __name__ == "__main__":
    main()
