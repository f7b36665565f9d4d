"""The few-label comparison: the stock Trainer, SetFit and SibylTrainer's recipes, on the same samples.

    python benchmarks/few_labels.py DATA... --recipes stock default self-training setfit --out runs/few

"stock" is `transformers.Trainer`, and "stock@5e-5" sets its learning rate. "setfit" is SetFit's method,
written out here at the same number of steps and texts a step. "opinions" and "contrastive" are the
default's two parts alone. Every other name is one of `sibyl compare`'s. `--tune` scores on rows held
out of the train split. Finished runs are kept in `--out`, so several processes can share the work.
"""

from __future__ import annotations

import argparse
import json
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import datasets
import numpy as np
import torch
import transformers
from sklearn.linear_model import LogisticRegression

from sibyl_hf.data.atomic import write_json
from sibyl_hf.evaluation.comparison import Experiment, experiment_on
from sibyl_hf.evaluation.comparison_table import Comparison, Run
from sibyl_hf.evaluation.recipes import PLAIN, Entry, named_entry
from sibyl_hf.models.devices import precision
from sibyl_hf.models.inference import embeddings, load, unit_rows
from sibyl_hf.models.shared import mean_pool
from sibyl_hf.training.quick import new_classifier, quick_arguments
from sibyl_hf.training.recipe import Recipe

PARTS = {"opinions": Entry(Recipe(opinions=0.5)), "contrastive": Entry(Recipe(contrastive=4.0))}


def stock(experiment: Experiment, seed: int, learning_rate: float) -> tuple[float, float]:
    budget = experiment.budget
    model, tokenizer = new_classifier(budget.model, experiment.train.classes, seed)
    rows = experiment.train.dataset.select(experiment.sample(seed)[0])
    rows = rows.map(lambda batch: tokenizer(batch["text"], truncation=True, max_length=budget.max_length), batched=True)
    with TemporaryDirectory() as folder:
        args = quick_arguments(folder, budget.steps, budget.batch_size, learning_rate, seed, disable_tqdm=True)
        trainer = transformers.Trainer(model, args, train_dataset=rows, processing_class=tokenizer)
        trainer.remove_callback(transformers.PrinterCallback)
        seconds = trainer.train().metrics["train_runtime"]
    return experiment.score(model, tokenizer), seconds


def setfit(experiment: Experiment, seed: int, learning_rate: float) -> tuple[float, float]:
    """Cosine loss on pairs, half of them of one class, then logistic regression (Tunstall et al., 2022)."""
    budget, rows, generator = experiment.budget, experiment.sample(seed)[0], np.random.default_rng(seed)
    transformers.set_seed(seed)
    model, tokenizer = load(budget.model, "AutoModel")
    texts, labels = [experiment.train.text(row) for row in rows], experiment.train.row_classes[rows]
    optimizer = torch.optim.AdamW(model.train().parameters(), learning_rate, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, budget.steps // 10, budget.steps)
    pairs, started = budget.batch_size // 2, perf_counter()
    alike = np.arange(pairs) % 2 == 0
    for _ in range(budget.steps):
        first = generator.integers(len(rows), size=pairs)
        second = [
            generator.choice(np.flatnonzero((labels == labels[a]) == same))
            for a, same in zip(first, alike, strict=True)
        ]
        chosen = [texts[index] for index in (*first, *second)]
        inputs = tokenizer(chosen, padding=True, truncation=True, max_length=budget.max_length, return_tensors="pt")
        with precision(model.device):
            vectors = mean_pool(model(**inputs.to(model.device))[0], inputs["attention_mask"]).float()
        similarity = torch.cosine_similarity(vectors[:pairs], vectors[pairs:])
        (similarity - torch.tensor(alike, device=model.device).float()).square().mean().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
    seconds, (test_texts, test_labels) = perf_counter() - started, experiment.test_rows()
    train, test = (unit_rows(embeddings(model, tokenizer, part, budget.max_length)) for part in (texts, test_texts))
    return float(LogisticRegression().fit(train, labels).score(test, test_labels)), seconds


def run(experiment: Experiment, name: str, seed: int) -> Run:
    kind, _, rate = name.partition("@")
    if kind == "stock":
        return Run(name, seed, *stock(experiment, seed, float(rate or 1e-4)))
    if kind == "setfit":
        return Run(name, seed, *setfit(experiment, seed, float(rate or 2e-5)))
    return experiment.run(name, PARTS.get(name) or named_entry(name), seed)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", nargs="+", help="dataset folders or Hub names")
    parser.add_argument("--recipes", nargs="+", default=["stock", "default", "self-training", "setfit"])
    parser.add_argument("--seeds", nargs="+", type=int, default=[0, 1, 2, 3, 4])
    parser.add_argument("--rows-per-class", type=int, default=10)
    parser.add_argument("--test-rows", type=int, default=1000)
    parser.add_argument("--task")
    parser.add_argument("--tune", action="store_true")
    parser.add_argument("--out", type=Path, default=Path("runs/few_labels"))
    args = parser.parse_args()
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    for data in args.data:
        splits = datasets.load_dataset(data)
        budget = {"rows_per_class": args.rows_per_class, "test_rows": args.test_rows}
        experiment = experiment_on(splits["train"] if args.tune else splits, args.task, **budget)
        folder = args.out / f"{Path(data).name}-{args.rows_per_class}-{args.test_rows}{'-tune' * args.tune}"
        runs = []
        for seed in args.seeds:
            for name in args.recipes:
                path = folder / f"{name}-{seed}.json"
                if not path.exists():
                    write_json(path, asdict(run(experiment, name, seed)))
                runs.append(
                    Run(**json.loads(path.read_bytes()) | ({"recipe": PLAIN} if name == args.recipes[0] else {}))
                )
        print(f"\n{folder.name}, where {PLAIN} is {args.recipes[0]}\n\n{Comparison(runs)}", flush=True)


if __name__ == "__main__":
    main()
