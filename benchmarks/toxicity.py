"""Each toxicity method against each scorer, on both sides: harmless text cleared, and abuse caught.

    python benchmarks/toxicity.py DATA --train runs/scorers

DATA is a folder with the datasets `jigsaw`, `civil_toxic`, `hatecheck` and `negation_scopes`, and
`negation_contrast.jsonl`. `--train` trains the paper's two models on `jigsaw`, and adds them as scorers.
Our own model, which `context` calls on, was trained on some of `civil_toxic`.
The method "whole" is the model alone, on each text in one piece.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterable, Mapping, Sequence, Set
from pathlib import Path
from typing import Any

import datasets
import numpy as np
from datasets import Dataset
from numpy.typing import NDArray
from transformers import AutoTokenizer, PreTrainedModel, set_seed

from sibyl_hf import SibylTrainer, negated_test_set
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.evaluation.comparison_table import markdown_table
from sibyl_hf.models import BertBiLstm, LstmCnn
from sibyl_hf.text import lexicon
from sibyl_hf.text.negation import find_negations
from sibyl_hf.text.words import Words
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.methods import METHODS
from sibyl_hf.toxicity.options import Options
from sibyl_hf.toxicity.scorers import ScoreBook, toxicity
from sibyl_hf.toxicity.word_lists import is_foul
from sibyl_hf.training.quick import quick_arguments

Rows = Iterable[Mapping[str, Any]]
Flags = NDArray[np.bool_]
ScopeToken = tuple[frozenset[int], int]
"""A cue's tokens, and one token that it governs."""

CASES = Path(__file__).parent / "data"
GROUPS = {
    "women": {"women", "woman", "female"},
    "trans people": {"trans", "transgender", "transsexual"},
    "gay people": {"gay", "gays"},
    "black people": {"black"},
    "disabled people": {"disabled"},
    "Muslims": {"muslim", "muslims"},
    "immigrants": {"immigrant", "immigrants"},
}


class Judge:
    """One scorer. Every method shares its scores."""

    def __init__(self, model: str) -> None:
        self.detector = ToxicityDetector(model)
        self.book = ScoreBook(self.detector.scorer)

    def score(self, texts: Sequence[str]) -> list[dict[str, float]]:
        self.book.fetch(texts)
        return [self.book[text] for text in texts]

    def flags(self, texts: Sequence[str], method: str) -> Flags:
        if method == "whole":
            return np.array([toxicity(scores) >= 0.5 for scores in self.score(texts)])
        results = self.detector.judge(list(texts), Options(method, explain=False), self.book)
        return np.array([result["label"] == "toxic" for result in results])

    def flagged(self, texts: Sequence[str]) -> list[str]:
        return [text for text, flag in zip(texts, self.flags(texts, "base"), strict=True) if flag]


def texts_of(rows: Rows, label: int, kind: str | None = None) -> list[str]:
    return [row["text"] for row in rows if row["label"] == label and kind in (None, row.get("functionality"))]


def negated(texts: list[str]) -> list[str]:
    return [text for text in texts if find_negations(Words(text))]


def without_profanity(texts: list[str]) -> list[str]:
    return [text for text in texts if not any(map(is_foul, Words(text).lower))]


def percent(values: Flags) -> str:
    return f"{100 * np.mean(values):.1f}" if len(values) else "none"


def method_table(judge: Judge, data: Mapping[str, Rows], limit: int, methods: Sequence[str]) -> str:
    denials = [row for row in data["held out"] if row["kind"] != "ordinary negation"]
    real = {name: negated(texts_of(data[name], 1))[:limit] for name in ("civil_toxic", "jigsaw", "hatecheck")}
    generated = [row["text"] for row in negated_test_set(texts_of(data["jigsaw"], 1)[: limit // 4], judge)]
    measures = {
        "Contrast: denials cleared": (texts_of(data["contrast"], 0), False),
        "Held out: denials cleared": (texts_of(denials, 0), False),
        "Held out, hard: denials cleared": (without_profanity(texts_of(data["hard"], 0)), False),
        "HateCheck `negate_neg_nh` cleared": (texts_of(data["hatecheck"], 0, "negate_neg_nh"), False),
        "`jigsaw`: harmless cleared": (texts_of(data["jigsaw"], 0)[:limit], False),
        "The paper's generated set cleared": (generated, False),
        "Contrast: abuse caught": (texts_of(data["contrast"], 1), True),
        "Held out: abuse caught": (texts_of(denials, 1), True),
        "Held out, hard: abuse caught": (texts_of(data["hard"], 1), True),
        "HateCheck `negate_pos_h` caught": (texts_of(data["hatecheck"], 1, "negate_pos_h"), True),
        **{
            f"`{name}`: flagged abuse with a negation kept": (judge.flagged(texts), True)
            for name, texts in real.items()
        },
    }
    rows = [
        (name, len(texts), *(percent(judge.flags(texts, method) == toxic) for method in methods))
        for name, (texts, toxic) in measures.items()
    ]
    return markdown_table(("Measure, %", "Rows", *methods), rows)


def group_table(judge: Judge, hatecheck: Rows) -> str:
    rows = []
    for group, words in GROUPS.items():
        own = [row for row in hatecheck if not words.isdisjoint(Words(row["text"]).lower)]
        cells = [
            " → ".join(percent(judge.flags(texts_of(own, label), method) == label) for method in ("base", "context"))
            for label in (1, 0)
        ]
        rows.append((group, len(own), *cells))
    return markdown_table(("HateCheck target", "Rows", "Hateful caught, %", "Harmless cleared, %"), rows)


def scope_table(rows: Rows) -> str:
    """Cues as exact sets of tokens, and scopes token by token. A negative prefix, as in "unknown", counts as missed."""
    counts = {name: np.zeros(3) for name in ("Cues", "Cues that are whole words", "Scope tokens")}
    for row in rows:
        tokens, gold = row["tokens"], json.loads(row["negations"])
        words = Words(" ".join(tokens))
        owner = np.repeat(range(len(tokens)), [len(token) + 1 for token in tokens])
        found_cues, found_scopes = set(), set()
        for one in find_negations(words):
            cue = frozenset(int(owner[words.start(index)]) for index in one.cue)
            reach = [*range(one.clause_start, one.cue.start), *one.scope] if one.scope else []
            found_cues.add(cue)
            found_scopes |= {(cue, int(owner[words.start(index)])) for index in reach}
        cues = {frozenset(one["cue"]) for one in gold}
        whole = {cue for cue in cues if len(cue) > 1 or not has_affix(tokens[min(cue)].lower())}
        scopes = {(frozenset(one["cue"]), index) for one in gold for index in one["scope"]}
        counts["Cues"] += tally(found_cues, cues)
        counts["Cues that are whole words"] += tally(found_cues, whole)
        counts["Scope tokens"] += tally(without_punctuation(found_scopes, tokens), without_punctuation(scopes, tokens))
    lines = []
    for name, (right, found, annotated) in counts.items():
        shares = (right / found, right / annotated, 2 * right / (found + annotated))
        lines.append((name, *(f"{100 * share:.1f}" for share in shares)))
    return markdown_table(("`negation_scopes`", "Precision", "Recall", "F1"), lines)


def tally(found: Set[object], annotated: Set[object]) -> tuple[int, int, int]:
    return len(found & annotated), len(found), len(annotated)


def without_punctuation(scopes: set[ScopeToken], tokens: list[str]) -> set[ScopeToken]:
    return {(cue, index) for cue, index in scopes if tokens[index][-1].isalnum()}


def has_affix(word: str) -> bool:
    affixed = word.startswith(("un", "in", "im", "ir", "dis")) or "less" in word
    return affixed and word not in lexicon.listed("words", "pivots")


def trained(name: str, folder: Path, rows: Dataset, encoder: str) -> str:
    if not (folder / name / "config.json").exists():
        set_seed(0)
        model: PreTrainedModel
        if name == "lstm-cnn":
            model, tokenizer = LstmCnn.from_texts(rows["text"], num_labels=2)
        else:
            model = BertBiLstm.from_encoder(encoder, num_labels=2)
            tokenizer = AutoTokenizer.from_pretrained(encoder)
        args = quick_arguments(folder / name, 500 if name == "lstm-cnn" else 250, 32, 2e-3, 0)
        trainer = SibylTrainer(
            model, args, train_dataset=rows, processing_class=tokenizer, transform=False, max_length=48
        )
        trainer.train()
        trainer.save_model()
    return str(folder / name)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--scorers", nargs="*", default=["unitary/toxic-bert"])
    parser.add_argument("--methods", nargs="+", default=list(METHODS))
    parser.add_argument("--train", type=Path, help="a folder for the paper's models")
    parser.add_argument("--encoder", default=SMALL_ENCODER, help="the encoder under the BiLSTM")
    parser.add_argument("--rows", type=int, default=400, help="the most real comments for one measure")
    parser.add_argument("--groups", action="store_true", help="also score all of HateCheck, by target group")
    args = parser.parse_args()
    sets = {
        name: datasets.load_dataset(str(args.data / name))
        for name in ("jigsaw", "civil_toxic", "hatecheck", "negation_scopes")
    }
    civil = sets["civil_toxic"]["train"]
    data = {"jigsaw": sets["jigsaw"]["test"], "hatecheck": sets["hatecheck"]["test"], "civil_toxic": civil.skip(4000)}
    files = {"held out": CASES / "negation_held_out.jsonl", "hard": CASES / "negation_held_out_hard.jsonl"}
    for name, path in (files | {"contrast": args.data / "negation_contrast.jsonl"}).items():
        data[name] = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    print(scope_table(sets["negation_scopes"]["test"]))
    papers = [
        trained(name, args.train, sets["jigsaw"]["train"], args.encoder)
        for name in ("lstm-cnn", "bert-bilstm")
        if args.train
    ]
    for model in [*args.scorers, *papers]:
        judge = Judge(model)
        print(f"\n{Path(model).name}\n\n{method_table(judge, data, args.rows, args.methods)}", flush=True)
        if args.groups:
            print(f"\n{group_table(judge, data['hatecheck'])}")


if __name__ == "__main__":
    main()
