"""The few-label comparison: `sibyl train`'s recipe, frozen embeddings, SetFit and the stock Trainer, on the same rows.

    python benchmarks/few_labels.py DATA... --recipes frozen solved default self-training setfit

"default" is what `sibyl train` does, "self-training" adds 2,000 unlabelled rows, and "solved" leaves out fine-tuning.
"stock" is `transformers.Trainer`. "setfit" needs that package. Any other name is one of `sibyl compare`'s, and
"solved+EDA" is the default's stages with that transform. Times are CPU seconds for loading the model and training it,
so set OMP_NUM_THREADS=1. Finished runs are kept in `--out`.
"""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from time import process_time

import datasets
import numpy as np
import transformers

from sibyl_hf.data.atomic import write_json
from sibyl_hf.data.columns import Text
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.evaluation.baselines import Predictor, frozen_embedder, train_frozen, train_setfit
from sibyl_hf.evaluation.comparison_table import markdown_table, with_spread
from sibyl_hf.evaluation.experiment import Experiment, experiment_on
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.models.heads import name_classes
from sibyl_hf.models.inference import Scores, probabilities
from sibyl_hf.models.inputs import tokenise
from sibyl_hf.training.examples import Examples
from sibyl_hf.training.planning import asked_recipe
from sibyl_hf.training.quick import new_classifier, quick_arguments, train_classifier, usual_learning_rate

RARE_ROWS = 5
SURE = 0.8
SKEW = 0.1
"""The share of its unlabelled rows that a rare class keeps."""
AFTER_SOLVING = "solved+"
Figures = dict[str, float]


def stock(experiment: Experiment, rows: Examples, seed: int, steps: int) -> Predictor:
    budget = experiment.budget
    model, tokenizer = new_classifier(budget.model, rows.classes, seed)
    name_classes(model.config, rows.classes)
    tokens = tokenise(tokenizer, [rows.text(row) for row in range(len(rows))], budget.max_length)
    labels = rows.schema.labels.matrix() if rows.classes.multi_label else rows.row_classes
    dataset = [row | {"labels": label} for row, label in zip(tokens, labels.tolist(), strict=True)]
    with TemporaryDirectory() as folder:
        args = quick_arguments(folder, steps, budget.batch_size, usual_learning_rate(model), seed, disable_tqdm=True)
        transformers.Trainer(model, args, train_dataset=dataset, processing_class=tokenizer).train()
    return partial(probabilities, model, tokenizer, max_length=budget.max_length)


def ours(
    experiment: Experiment, rows: Examples, name: str, seed: int, steps: int | None, unlabelled: list[Text]
) -> Predictor:
    budget = experiment.budget
    entry = named_entry(name.removeprefix(AFTER_SOLVING))
    transform = entry.transform
    if name.startswith(AFTER_SOLVING):
        transform = replace(asked_recipe(transform, adaptive=False), solve=True)
    trainer = train_classifier(
        rows.dataset,
        budget.model,
        steps=0 if name == "solved" else steps,
        batch_size=budget.batch_size if steps else None,
        seed=seed,
        classes=rows.classes,
        transform=transform,
        unlabeled_dataset=unlabelled if entry.unlabelled else None,
        arguments={"disable_tqdm": True},
    )
    return partial(probabilities, trainer.model, trainer.processing_class, max_length=budget.max_length)


def remembering(embed: Callable[[Sequence[Text]], Scores]) -> Callable[[Sequence[Text]], Scores]:
    """Frozen embeddings of the test rows are the same for every seed."""
    known: dict[tuple[Text, ...], Scores] = {}

    def remembered(texts: Sequence[Text]) -> Scores:
        if tuple(texts) not in known:
            known[tuple(texts)] = embed(texts)
        return known[tuple(texts)]

    return remembered


class Benchmark:
    """One dataset under the command's options."""

    def __init__(self, data: str, options: argparse.Namespace) -> None:
        splits = datasets.load_dataset(data)
        budget = {"model": options.model, "rows_per_class": options.rows_per_class, "test_rows": options.test_rows}
        self.experiment = experiment_on(splits["train"] if options.tune else splits, **budget)
        self.options = options
        self.embed = remembering(frozen_embedder(options.model, self.experiment.budget.max_length))

    def run(self, name: str, seed: int) -> Figures:
        rows = self.training_rows(seed)
        started = process_time()
        predict = self.train(rows, name, seed)
        figures = {"seconds": process_time() - started}
        texts, labels = self.experiment.test_rows()
        found = predict(texts)
        if self.options.known:
            return figures | self.unknown_classes(predict, found, labels)
        figures["score"] = self.experiment.score_of(found)
        if not rows.classes.multi_label:
            figures["confidence"] = found.max(axis=1).mean()
        if self.options.rare:
            rare = seed % rows.classes.count
            figures["rare recall"] = (found.argmax(axis=1)[labels == rare] == rare).mean()
        return figures

    def training_rows(self, seed: int) -> Examples:
        train = self.experiment.train
        chosen = np.array(self.experiment.sample(seed)[0])
        if self.options.rare:
            is_rare = train.row_classes[chosen] == seed % train.classes.count
            chosen = chosen[~is_rare | (is_rare.cumsum() <= RARE_ROWS)]
        if not self.options.known:
            return Examples(train.schema.on(train.dataset.select(chosen)))
        self.known = np.sort(np.random.default_rng(seed).permutation(train.classes.count)[: self.options.known])
        chosen = chosen[np.isin(train.row_classes[chosen], self.known)].tolist()
        columns = {"text": list(map(train.text, chosen)), "label": self.known.searchsorted(train.row_classes[chosen])}
        names = datasets.ClassLabel(names=list(map(train.classes.name, self.known)))
        return Examples(resolve_schema(datasets.Dataset.from_dict(columns).cast_column("label", names)))

    def train(self, rows: Examples, name: str, seed: int) -> Predictor:
        options = self.options
        if name == "frozen":
            return train_frozen(rows, self.embed)
        if name == "setfit":
            return train_setfit(rows, options.model, seed, options.setfit_steps)
        if name == "stock":
            return stock(self.experiment, rows, seed, options.steps or self.experiment.budget.steps)
        return ours(self.experiment, rows, name, seed, options.steps, self.unlabelled_texts(seed))

    def unlabelled_texts(self, seed: int) -> list[Text]:
        """Under `--skewed`, a quarter of the classes dominate. Under `--off-topic`, half the texts are from there."""
        train = self.experiment.train
        count = self.experiment.budget.unlabeled_rows
        generator = np.random.default_rng(seed)
        labelled, rows = self.experiment.sample(seed)
        if self.options.skewed:
            rest = generator.permutation(np.setdiff1d(train.labelled, labelled))
            common = generator.permutation(train.classes.count)[: max(train.classes.count // 4, 1)]
            is_kept = np.isin(train.row_classes[rest], common) | (generator.random(len(rest)) < SKEW)
            rows = rest[is_kept][:count].tolist()
        texts = [train.text(row) for row in rows]
        if self.options.off_topic:
            texts[count // 2 :] = self.off_topic_texts("train", count // 2)
        return texts

    def off_topic_texts(self, split: str, count: int) -> list[Text]:
        return list(datasets.load_dataset(self.options.off_topic)[split].shuffle(seed=0)["text"][:count])

    def unknown_classes(self, predict: Predictor, found: Scores, labels: np.ndarray) -> Figures:
        """How often the classifier is sure of texts that fit none of its classes."""
        is_known = np.isin(labels, self.known)
        is_sure = found.max(axis=1) > SURE
        off_topic = self.off_topic_texts("test", len(labels))
        return {
            "score": (self.known[found.argmax(axis=1)] == labels)[is_known].mean(),
            "sure of known": is_sure[is_known].mean(),
            "sure of unknown": is_sure[~is_known].mean(),
            "sure of off-topic": (predict(off_topic).max(axis=1) > SURE).mean(),
        }


def table(results: dict[str, list[Figures]]) -> str:
    measures = [measure for measure in next(iter(results.values()))[0] if measure != "seconds"]
    lines = []
    for name, runs in results.items():
        columns = [[run[measure] for run in runs] for measure in measures]
        cells = [with_spread(fmean(values), stdev(values) if len(runs) > 1 else None) for values in columns]
        lines.append([name, *cells, f"{np.mean([run['seconds'] for run in runs]):.1f}", len(runs)])
    return markdown_table(["Recipe", *measures, "CPU seconds", "Seeds"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+", help="dataset folders or Hub names")
    parser.add_argument("--recipes", nargs="+", default=["frozen", "solved", "default", "self-training"])
    parser.add_argument("--model", default=SMALL_ENCODER)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2, 3, 4])
    parser.add_argument("--rows-per-class", type=int, default=10)
    parser.add_argument("--test-rows", type=int, default=1000)
    parser.add_argument("--steps", type=int, help="train for this many steps of 16 rows")
    parser.add_argument("--setfit-steps", type=int, default=-1, help="cut SetFit's training short")
    parser.add_argument("--rare", action="store_true", help="leave one class, another for each seed, only 5 rows")
    parser.add_argument("--known", type=int, help="train on only this many of the classes")
    parser.add_argument("--off-topic", help="a dataset on another subject, for --known or for the unlabelled rows")
    parser.add_argument("--skewed", action="store_true", help="make most classes rare among the unlabelled rows")
    parser.add_argument("--tune", action="store_true", help="score on rows held out of the train split")
    parser.add_argument("--out", type=Path, default=Path("runs/few_labels"))
    options = parser.parse_args()
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    settings = [
        f"{name}={Path(str(value)).name}"
        for name, value in vars(options).items()
        if name not in ("data", "recipes", "seeds", "out") and value != parser.get_default(name)
    ]
    for data in options.data:
        benchmark = Benchmark(data, options)
        folder = options.out / ",".join([Path(data).name, *settings])
        results: dict[str, list[Figures]] = {name: [] for name in options.recipes}
        for seed in options.seeds:
            for name in options.recipes:
                path = folder / f"{name}-{seed}.json"
                if not path.exists():
                    write_json(path, benchmark.run(name, seed))
                results[name].append(json.loads(path.read_bytes()))
        print(f"\n{folder.name}\n\n{table(results)}", flush=True)


if __name__ == "__main__":
    main()
