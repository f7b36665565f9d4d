"""Generated test suites, which find a classifier's defects without new labels (Sibylvariance, section 4.4)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from sibyl_hf.data.accuracy import row_scores
from sibyl_hf.data.draws import fold
from sibyl_hf.data.labels import Vector, checked_task, implied_task
from sibyl_hf.evaluation.recipes import named_entry
from sibyl_hf.evaluation.report import Report, check_report_folder, failure
from sibyl_hf.evaluation.statistics import margin, wilson
from sibyl_hf.evaluation.subject import Sources, Subject, source_rows
from sibyl_hf.transforms.rows import Rows, Setting

Step = tuple[str, str, Vector | None]
"""A transform's name, and the text and label after it."""
PIPELINES = ("ORIG", "INV", "SIB", "INVSIB", "TextMix", "SentMix", "WordMix")
MINOR_SHARE = 0.2
_MINOR_ADDITIONS = ("Link", "Emoji")
"""After these, a class with up to `MINOR_SHARE` of the label is still clearly the wrong answer."""


def transformed(pipeline: str, sources: Sources, chosen: Sequence[int], setting: Setting, key: int) -> Rows:
    """Some source rows after one of the paper's pipelines, with a note of what was done to each."""
    texts, labels = [sources.texts[row] for row in chosen], [sources.labels[row] for row in chosen]
    rows = Rows(texts, list(labels), range(len(chosen)), partners={}, applied={})
    if pipeline != "ORIG":
        named_entry(pipeline).transform.apply(rows, setting, fold(key, pipeline))
    return rows


def setting_for(subject: Subject, sources: Sources, task: str | None) -> Setting:
    task, partners = implied_task(checked_task(task), sources.classes), sources.partners
    if task is None:
        raise ValueError("Which transforms keep a label depends on the task. Pass task=: topic, sentiment or other.")
    if task == "sentiment":
        sources.classes.pole(1)  # Raises if the names do not say which class is positive.
    return Setting(sources.classes, task, lambda: partners, fit=subject.window)


def run_suites(
    model: Any,
    dataset: Any,
    task: str | None = None,
    suites: int = 100,
    size: int = 100,
    generative: bool = False,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    **data_options: Any,
) -> Report:
    """Test a model on suites made by each of the paper's pipelines, all from the same source rows.

    Args:
        model: A name or folder, a pipeline, a `(model, tokenizer)` pair, or a function from texts to probabilities.
        dataset: Labelled rows. Of a `DatasetDict`, the test split.
        task: "topic", "sentiment" or "other", unless the class names imply it.
        suites: The number of suites for each pipeline.
        size: The number of tests in a suite.
        generative: Also run C2S, which downloads a generator.
        seed: Decides the source rows and every edit.
        out: A folder for the report and the failing rows.
        overwrite: Replace files in `out` that we did not write, or that were edited since.
        data_options: `text_column`, `label_column`, and `classes`: the data's class names in the model's order.
    """
    if suites < 1 or size < 1:
        raise ValueError("suites= and size= must be at least 1.")
    check_report_folder(out, overwrite)
    subject = Subject(model)
    sources = source_rows(subject, dataset, suites * size, seed, **data_options)
    setting = setting_for(subject, sources, task)
    chosen = np.resize(np.arange(len(sources.texts)), suites * size).tolist()
    right = np.take_along_axis(np.array(sources.labels), subject(sources.texts).argmax(1)[:, None], 1)[:, 0] > 0.5
    summary, failures, tests = list[dict[str, Any]](), [], Counter[str]()
    counted: set[str] = set()
    # Under "other", nothing says how the labels of a mixture combine.
    names = ("ORIG", "INV") if setting.task == "other" else PIPELINES
    for pipeline in tqdm([*names, *["C2S"] * generative], unit="pipeline", desc="Testing"):
        rows = transformed(pipeline, sources, chosen, setting, fold(0, seed))
        scores = subject(rows.texts)
        # Once the source rows run out, further suites repeat them, and do not narrow the interval.
        distinct = max(2, -(-len(sources.texts) // size))
        by_suite = row_scores(scores, np.array(rows.labels)).reshape(suites, size).mean(axis=1).tolist()
        found = []
        for at, source in enumerate(chosen):
            partners = (rows.partners or {}).get(at, [])
            fresh = rows.texts[at] != sources.texts[source] and rows.texts[at] not in counted
            if fresh and right[[source, *partners]].all():
                counted.add(rows.texts[at])  # A repeated test is no new evidence.
                steps = (rows.applied or {}).get(at) or [(pipeline, rows.texts[at], (rows.labels or [])[at])]
                if setting.task != "topic" and any(name == "WordMix" for name, _, _ in steps):
                    continue  # Only a topic can still be read from shuffled words.
                tests.update(name for name, _, _ in steps)
                if _is_defect(scores[at], steps):
                    found.append((source, steps))
        subject([text for _, steps in found for _, text, _ in steps])
        for source, steps in found:
            # The blame goes to the first step after which the model is wrong.
            name, text, label = next(
                step for at, step in enumerate(steps, 1) if _is_defect(subject([step[1]])[0], steps[:at])
            )
            failures.append(
                failure(sources.texts[source], text, label, subject([text])[0], transform=name, pipeline=pipeline)
            )
        accuracy, spread = float(np.mean(by_suite)), margin(by_suite[:distinct])
        drop = summary[0]["accuracy"] - accuracy if summary else 0.0
        summary.append(
            {
                "name": pipeline,
                "accuracy": accuracy,
                "margin": spread and min(spread, 1.0),
                "drop": drop,
                "defects": len(found),
            }
        )
    settings = {"task": setting.task, "suites": suites, "size": size, "source rows": len(sources.texts), "seed": seed}
    results = {"pipelines": summary, "transforms": _by_transform(tests, failures)}
    return Report.of("suites", subject.name, sources.classes, settings, results, failures).saved(out, overwrite)


def _is_defect(scores: Any, steps: Sequence[Step]) -> bool:
    """Whether the predicted class is one that the label rules out. A share of a mixture or of the opinions is not."""
    label = steps[-1][2]
    minor = all(name.endswith(_MINOR_ADDITIONS) for name, _, own in steps if own and max(own) < 1)
    return label is not None and label[int(scores.argmax())] <= (MINOR_SHARE if minor else 1e-9)


def _by_transform(tests: Counter[str], failures: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Worst first, by the low end of the failure rate's interval, so that a few unlucky tests do not lead."""
    defects = Counter(entry["transform"] for entry in failures)
    rows: list[dict[str, Any]] = [
        {"name": name, "tests": count, "defects": defects[name], "rate": defects[name] / count}
        | {"interval": wilson(defects[name], count)}
        for name, count in tests.items()
    ]
    return sorted(rows, key=lambda row: (-row["interval"][0], row["name"]))
