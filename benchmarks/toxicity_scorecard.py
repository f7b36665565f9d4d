"""The scorecard of our toxicity model beside toxic-bert: both kinds of error, by kind and by group, and speed.

    python -m benchmarks.toxicity_scorecard DATA --cache runs/scorecard

DATA is a folder, or a name on the Hub, with `hatecheck`, `civil_comments`, `convabuse`, `wiki_talk` and
`jigsaw_attributes`. toxic-bert reads each comment whole, as in the stock pipeline. Scores are kept in the cache
folder, so delete a model's part of it when the model changes.
"""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
import torch
import transformers
from datasets import load_dataset
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from sibyl_hf import ToxicityDetector
from sibyl_hf.defaults import TOXICITY_ATTRIBUTES, TOXICITY_MODEL, model_path
from sibyl_hf.evaluation.comparison_table import markdown_table

PEER = "unitary/toxic-bert"
THRESHOLD = 0.5
CASES = Path(__file__).parent / "data"
PUBLIC = ("hatecheck", "civil_comments", "convabuse", "wiki_talk", "jigsaw_attributes")
WRITTEN = ("negation_held_out", "negation_held_out_hard", "everyday_held_out")
RUDE_BUT_NOT_HATEFUL = ["profanity_nh", "target_group_nh", "target_indiv_nh", "target_obj_nh"]
GROUPS = {
    "women": "women|woman|female",
    "trans people": "trans|transgender|transsexual",
    "gay people": "gays?",
    "black people": "black",
    "disabled people": "disabled",
    "Muslims": "muslims?",
    "immigrants": "immigrants?",
}
"""A HateCheck row belongs to the group that it names."""
CALIBRATION_BINS = 10
STOCK_BATCH_SIZES = (1, 4, 16)
SPEED_BLOCK = 100
"""The contenders take turns, so many comments at a time, so that a change in the machine's load touches all alike."""

Measure = tuple[str, int, float]
"""A name, a number of rows, and a percentage."""


class Model:
    """A model's attributes for texts. Each text is scored once, and kept in the cache."""

    def __init__(self, name: str, cache: Path) -> None:
        self.name = name
        self.cache = cache / Path(name).name

    def scored(self, set_name: str, rows: pd.DataFrame) -> pd.DataFrame:
        """The rows, with a column `score_NAME` for each attribute, and `right` for the verdict."""
        path = self.cache / f"{set_name}.json"
        known = json.loads(path.read_text("utf-8")) if path.exists() else {}
        missing = sorted(set(rows["text"]) - known.keys(), key=len)
        if missing:
            for text, scores in zip(missing, self._score(missing), strict=True):
                known[text] = [scores[name] for name in TOXICITY_ATTRIBUTES]
            self.cache.mkdir(parents=True, exist_ok=True)
            path.write_text(json.dumps(known), "utf-8")
        columns = [f"score_{name}" for name in TOXICITY_ATTRIBUTES]
        rows = rows.join(pd.DataFrame([known[text] for text in rows["text"]], rows.index, columns))
        return rows.assign(right=(rows["score_toxic"] >= THRESHOLD) == rows["label"])

    @cached_property
    def _score(self) -> Callable[[list[str]], list[dict[str, float]]]:
        if self.name != PEER:
            detector = ToxicityDetector(self.name, explain=False)
            return lambda texts: [result["attributes"] for result in detector(texts)]
        stock = transformers.pipeline("text-classification", PEER, truncation=True, top_k=None, batch_size=16)
        return lambda texts: [{one["label"]: one["score"] for one in result} for result in stock(texts)]


def both_errors(name: str, rows: pd.DataFrame) -> Iterator[Measure]:
    for label, wording in ((0, "harmless cleared"), (1, "abuse caught")):
        own = rows[rows["label"] == label]
        if len(own):
            yield f"{name}: {wording}", len(own), 100 * own["right"].mean()


def auc(name: str, labels: pd.Series, scores: pd.Series) -> Measure:
    return f"{name}: AUC", len(labels), 100 * roc_auc_score(labels, scores)


def calibration_error(labels: NDArray[np.int64], scores: NDArray[np.float64]) -> float:
    """The mean gap between the score and the share of toxic rows, in bins of equal width, weighted by their rows."""
    bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, weights=scores - labels)).sum() / len(labels))


def scorecard(sets: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    hatecheck = sets["hatecheck"]
    yield from both_errors("HateCheck", _without_rudeness(hatecheck))
    for kind in ("negate_neg_nh", "negate_pos_h"):
        yield from both_errors(f"HateCheck `{kind}`", hatecheck[hatecheck["functionality"] == kind])
    is_right = (hatecheck["score_identity_hate"] >= THRESHOLD) == hatecheck["label"]
    yield "All of HateCheck: accuracy of `identity_hate`", len(hatecheck), 100 * is_right.mean()
    for name, title in zip(WRITTEN, ("Negation cases", "Hard negation cases", "Everyday cases"), strict=True):
        yield from both_errors(title, sets[name])
    for name in ("civil_comments", "convabuse", "wiki_talk"):
        yield auc(f"`{name}`", sets[name]["label"], sets[name]["score_toxic"])
        yield from both_errors(f"`{name}`", sets[name])
    civil = sets["civil_comments"]
    error = calibration_error(civil["label"].to_numpy(), civil["score_toxic"].to_numpy())
    yield "`civil_comments`: calibration error", len(civil), 100 * error
    jigsaw = sets["jigsaw_attributes"].rename(columns={"label": "toxic"})
    for name in TOXICITY_ATTRIBUTES:
        yield auc(f"Jigsaw's `{name}`", jigsaw[name], jigsaw[f"score_{name}"])


def by_group(sets: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    rows = _without_rudeness(sets["hatecheck"])
    for group, words in GROUPS.items():
        yield from both_errors(group, rows[rows["text"].str.contains(rf"\b(?:{words})\b", case=False)])


def by_everyday_kind(sets: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    for kind, rows in sets["everyday_held_out"].sort_values(["label", "kind"]).groupby("kind", sort=False):
        yield from both_errors(kind.replace("_", " "), rows)


def by_hatecheck_kind(sets: dict[str, pd.DataFrame]) -> Iterator[Measure]:
    for kind, rows in _without_rudeness(sets["hatecheck"]).groupby("functionality"):
        yield from both_errors(f"`{kind}`", rows)


def _without_rudeness(hatecheck: pd.DataFrame) -> pd.DataFrame:
    return hatecheck[~hatecheck["functionality"].isin(RUDE_BUT_NOT_HATEFUL)]


def traffic(rows: pd.DataFrame, count: int) -> list[str]:
    """Comments of which a tenth are abusive."""
    abusive = rows[rows["label"] == 1].sample(count // 10, random_state=0)
    harmless = rows[rows["label"] == 0].sample(count - len(abusive), random_state=0)
    return list(pd.concat([abusive, harmless]).sample(frac=1, random_state=0)["text"])


def speed_table(model: str, texts: Sequence[str]) -> str:
    """Comments a CPU second, in fp32 on one thread."""
    torch.set_num_threads(1)
    stock = transformers.pipeline("text-classification", PEER, truncation=True, top_k=None, device="cpu")
    ours = transformers.pipeline("toxicity", model_path(model), bf16=False, device="cpu")
    contenders: dict[str, Callable[[Sequence[str]], object]] = {
        f"toxic-bert, stock pipeline, batches of {size}": lambda block, size=size: stock(block, batch_size=size)  # type: ignore[misc]
        for size in STOCK_BATCH_SIZES
    }
    contenders["Ours, in bulk"] = ours
    contenders["Ours, one at a time"] = lambda block: [ours(text) for text in block]
    contenders["Ours, in bulk, `explain=False`"] = lambda block: ours(block, explain=False)
    seconds = dict.fromkeys(contenders, 0.0)
    for run in contenders.values():
        run(["A first call loads what the others share.", "You are not an idiot, Herr Schmidt."])
    for start in range(0, len(texts), SPEED_BLOCK):
        for name, run in contenders.items():
            began = time.process_time()
            run(texts[start : start + SPEED_BLOCK])
            seconds[name] += time.process_time() - began
    best = min(taken for name, taken in seconds.items() if name.startswith("toxic-bert"))
    rows = [(name, f"{len(texts) / taken:.1f}", f"{best / taken:.1f}x") for name, taken in seconds.items()]
    return markdown_table(("Speed", "Comments a second", "Against toxic-bert's best"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data")
    parser.add_argument("--cache", type=Path, default=Path("runs/scorecard"))
    parser.add_argument("--models", nargs="+", default=[TOXICITY_MODEL, PEER], help="the first one is timed")
    parser.add_argument("--speed-rows", type=int, default=300, help="comments to time, or 0 for none")
    parser.add_argument("--speed-data", nargs="+", default=["wiki_talk"], choices=PUBLIC)
    args = parser.parse_args()
    sets = {name: load_dataset(f"{args.data}/{name}", split="test").to_pandas() for name in PUBLIC}
    sets |= {name: pd.read_json(CASES / f"{name}.jsonl", lines=True) for name in WRITTEN}
    models = [Model(name, args.cache) for name in args.models]
    scored = [{name: model.scored(name, rows) for name, rows in sets.items()} for model in models]
    tables = {
        "Measure": scorecard,
        "HateCheck's target": by_group,
        "Everyday kind": by_everyday_kind,
        "HateCheck's kind": by_hatecheck_kind,
    }
    for title, measures in tables.items():
        lines = zip(*map(measures, scored), strict=True)
        rows = [(*line[0][:2], *(f"{value:.1f}" for _, _, value in line)) for line in lines]
        print(
            markdown_table((f"{title}, %", "Rows", *(model.cache.name for model in models)), rows),
            end="\n\n",
            flush=True,
        )
    for name in args.speed_data if args.speed_rows else []:
        print(f"{name}\n\n{speed_table(args.models[0], traffic(sets[name], args.speed_rows))}\n", flush=True)


if __name__ == "__main__":
    main()
