"""Does augmentation help on my data? Train recipes at equal steps on the same samples."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from typing import Any

from datasets import Dataset
from tqdm.auto import tqdm

from sibyl_hf.data.atomic import staged, write_json
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.guard import check_free, claim_folder
from sibyl_hf.defaults import SMALL_ENCODER
from sibyl_hf.evaluation.comparison_table import Comparison, Run
from sibyl_hf.evaluation.experiment import Experiment
from sibyl_hf.evaluation.experiment import experiment_on as experiment_on
from sibyl_hf.evaluation.recipes import Entry, Method, Recipes, entries
from sibyl_hf.extras import require
from sibyl_hf.transforms import Transform

FORMAT = "sibyl-hf/comparison"
VERSION = 4
_RELEASES = {1: "0.1", 2: "0.2", 3: "0.3"}
"""The release that wrote each earlier version. Each had another default recipe."""


def compare(
    dataset: Dataset | Mapping[str, Dataset],
    model: str = SMALL_ENCODER,
    recipes: Recipes = ("default", "frozen", "SentMix"),
    rows_per_class: int = 10,
    seeds: int | Sequence[int] = 5,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **options: Any,
) -> Comparison:
    """Train each recipe, and plain fine-tuning, at equal steps on the same samples.

    Args:
        dataset: A `DatasetDict` or a `Dataset`.
        model: A pretrained model's name or folder.
        recipes: Names, transforms and `Recipe`s, or a dict of them by name.
        rows_per_class: The label budget. Validation rows count against it.
        seeds: The seeds, or their number. A seed fixes the sample, the new head and the batches.
        out: A folder for `comparison.json` and `comparison.png`. Runs already in it are not repeated.
        overwrite: Start again, and replace those two files.
        options: `task`, `classes`, the column names, and the fields of `Budget`.

    Examples:
        ```python
        news = datasets.load_dataset("fancyzhx/ag_news")
        print(compare(news, recipes=["default", "frozen"], seeds=3))
        ```
    """
    experiment = experiment_on(dataset, model=model, rows_per_class=rows_per_class, **options)
    wanted = entries(recipes, experiment.task)
    seeds = list(range(seeds) if isinstance(seeds, int) else seeds)
    if not seeds:
        raise ValueError("compare needs at least one seed.")
    for entry in wanted.values():
        if entry.adaptive and rows_per_class < 2:
            raise ValueError("An adaptive recipe needs at least 2 rows a class, since it validates on some of them.")
        if entry.method is Method.SETFIT:
            require("setfit", "setfit")
        if isinstance(entry.transform, Transform):
            entry.transform.moves_label(experiment.task)  # A recipe that cannot run fails before any training.
    if out is None:
        return _run_all(experiment, wanted, seeds, [], None)
    with claim_folder(out, [], overwrite) as folder:
        path = folder.path / "comparison.json"
        runs = [] if overwrite else _finished_runs(path, experiment.settings())
        if not runs:  # Otherwise the plot is that of the runs being resumed.
            check_free(path.with_suffix(".png"), overwrite)
        return _run_all(experiment, wanted, seeds, runs, path)


def _run_all(
    experiment: Experiment, wanted: dict[str, Entry], seeds: list[int], runs: list[Run], path: Path | None
) -> Comparison:
    """Add the missing runs to `runs`, and save them at `path` as each ends."""
    settings = experiment.settings()
    done = {(run.recipe, run.seed): run for run in runs if run.recipe in wanted}
    changed = [name for (name, _), run in done.items() if run.identity != wanted[name].identity]
    if changed:
        raise ValueError(f"{path} holds another recipe named {changed[0]!r}. Use another name or folder.")
    missing = [(name, seed) for seed in seeds for name in wanted if (name, seed) not in done]
    for name, seed in tqdm(missing, unit="run", desc="Comparing"):
        done[name, seed] = experiment.run(name, wanted[name], seed)
        runs.append(done[name, seed])
        if path:
            write_json(
                path, {"format": FORMAT, "version": VERSION, "settings": settings, "runs": list(map(asdict, runs))}
            )
    comparison = Comparison([done[name, seed] for name in wanted for seed in seeds], experiment.measure)
    if path:
        with staged(path.with_suffix(".png")) as draft:
            comparison.plot().savefig(draft, format="png", dpi=130)
    return comparison


def _finished_runs(path: Path, settings: dict[str, Any]) -> list[Run]:
    if not path.exists():
        return []
    advice = ("Use another folder, or pass ", Option("overwrite", True), " to start again.")
    try:
        saved = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        saved = {}
    if saved.get("format") != FORMAT or saved["version"] > VERSION:
        raise InputError(f"{path} is not a comparison that this version of sibyl-hf can resume. ", *advice)
    different = [name for name, value in settings.items() if saved["settings"].get(name) != value]
    if different:
        raise InputError(f"{path} holds a comparison with another {' and '.join(different)}. ", *advice)
    runs = [Run(**run) for run in saved["runs"]]
    release = _RELEASES.get(saved["version"])
    return runs if release is None else [_from_release(run, release) for run in runs]


def _from_release(run: Run, release: str) -> Run:
    """Runs of an earlier recipe stay in the file under a name of their own, and are not averaged with today's."""
    was_default = run.identity in (Entry().identity, Entry(unlabelled=True).identity) or "solve=True" in run.identity
    had_opinions = run.identity.startswith("Recipe(") and "opinions=0.0," not in run.identity
    is_set_apart = run.recipe.endswith(tuple(f" ({earlier})" for earlier in _RELEASES.values()))
    has_changed = was_default or had_opinions
    return replace(run, recipe=f"{run.recipe} ({release})") if has_changed and not is_set_apart else run
