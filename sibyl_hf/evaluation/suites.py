"""Generated test suites, which find a classifier's defects without new labels (Sibylvariance, section 4.4)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from os import PathLike
from typing import Unpack

import numpy as np
from tqdm.auto import tqdm

from sibyl_hf.data.accuracy import row_scores
from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.evaluation.defects import (
    Step,
    are_right,
    check_one_class_a_row,
    is_defect,
    is_readable,
    setting_for,
    show_their_label,
)
from sibyl_hf.evaluation.edits import Edited, by_pipeline, pipelines_for
from sibyl_hf.evaluation.report import REPORT_FILES, Failure, Kind, Report, check_report_folder, failure, worst_first
from sibyl_hf.evaluation.sources import Data, DataOptions, Sources, source_rows
from sibyl_hf.evaluation.statistics import Interval, wilson
from sibyl_hf.evaluation.subject import ModelLike, Subject, as_subject


def run_suites(
    model: ModelLike,
    dataset: Data,
    task: str | None = None,
    suites: int = 100,
    size: int = 100,
    generative: bool = False,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    overwrite: bool = False,
    union: str | None = None,
    **data_options: Unpack[DataOptions],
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
        union: Of two classes, the one that a mixture has if either part has it. Under "other", mixtures need it.
        data_options: `text_column`, `label_column`, `classes` (the data's class names in the model's order),
            and `toxic_label` (the data's label for toxic rows, for a toxicity model).

    Examples:
        >>> report = run_suites("router", tickets, task="topic", suites=10)  # doctest: +SKIP
        >>> report["transforms"][0]["name"]  # doctest: +SKIP
        'RandomCharSubst'
    """
    if suites < 1 or size < 1:
        raise InputError(Option("suites"), " and ", Option("size"), " must be at least 1.")
    check_report_folder(out, overwrite, REPORT_FILES)
    subject = as_subject(model, toxic_label=data_options.get("toxic_label"))
    check_one_class_a_row(subject)
    sources = source_rows(subject, dataset, **data_options).sample(suites * size, seed)
    setting = setting_for(subject, sources, task, union)
    # Once the source rows run out, further suites repeat them.
    chosen = np.resize(np.arange(len(sources)), suites * size).tolist()
    finder = _DefectFinder(subject, sources, setting.task)
    pipelines = pipelines_for(sources, setting) + (["C2S"] if generative else [])
    summary: list[dict[str, object]] = []
    accuracies = []
    for pipeline in tqdm(pipelines, unit="pipeline", desc="Testing", leave=False, disable=None):
        tests = by_pipeline(pipeline, sources, chosen, setting, fold(0, seed))
        scores = subject([test.text for test in tests])
        accuracy, interval = _accuracy(scores, tests)
        accuracies.append(accuracy)
        summary.append(
            {
                "name": pipeline,
                "accuracy": accuracy,
                "interval": interval,
                "margin": (interval[1] - interval[0]) / 2,
                "drop": accuracies[0] - accuracy,
                "defects": finder.examine(pipeline, tests, scores),
            }
        )
    results = {
        "classes": [sources.classes.name(index) for index in range(sources.classes.count)],
        "settings": {"task": setting.task, "suites": suites, "size": size, "source rows": len(sources), "seed": seed},
        "notes": sources.notes,
        "pipelines": summary,
        "transforms": finder.by_transform(),
        "failures": worst_first(finder.failures),
    }
    return Report.of(Kind.SUITES, subject.name, results).saved(out, overwrite)


def _accuracy(scores: Numbers, tests: Sequence[Edited]) -> tuple[float, Interval]:
    """Weighted top-2 accuracy. Its interval counts source rows, since tests of one row are not independent."""
    accuracy = float(row_scores(scores, np.array([test.label for test in tests])).mean())
    rows = len({test.source for test in tests})
    low, high = wilson(accuracy * rows, rows)
    return accuracy, (min(low, accuracy), max(high, accuracy))


class _DefectFinder:
    """Counts each transform's tests and collects the defects, over all the pipelines."""

    def __init__(self, subject: Subject, sources: Sources, task: str | None) -> None:
        self.failures: list[Failure] = []
        self._subject = subject
        self._sources = sources
        self._task = task
        self._is_fair_source = are_right(subject(sources.texts), sources) & show_their_label(sources, task)
        self._tests = Counter[str]()
        self._seen: set[object] = set()

    def examine(self, pipeline: str, tests: Sequence[Edited], scores: Numbers) -> int:
        """Take in one pipeline's results, and return its number of defects."""
        defects = []
        for test, row in zip(tests, scores, strict=True):
            if self._counts(test):
                self._seen.add(test.text)
                self._tests.update(step.name for step in test.steps)
                if is_defect(row, test.steps):
                    defects.append(test)
        self._subject([step.text for test in defects for step in test.steps])  # One batch is quicker than many.
        for test in defects:
            name, text, label = self._blamed(test.steps)
            entry = failure(self._sources.texts[test.source], text, label, self._subject([text])[0], name)
            entry["pipeline"] = pipeline
            self.failures.append(entry)
        return len(defects)

    def _counts(self, test: Edited) -> bool:
        is_new_evidence = bool(test.steps) and test.text not in self._seen
        has_fair_sources = self._is_fair_source[[test.source, *test.partners]].all()
        return bool(is_new_evidence and has_fair_sources and is_readable(test.steps, self._task))

    def _blamed(self, steps: Sequence[Step]) -> Step:
        """The first step after which the model is wrong."""
        return next(step for at, step in enumerate(steps, 1) if is_defect(self._subject([step.text])[0], steps[:at]))

    def by_transform(self) -> list[dict[str, object]]:
        """Worst first, by the low end of the failure rate's interval, so that a few unlucky tests do not lead."""
        defects = Counter(entry["transform"] for entry in self.failures)
        intervals = {name: wilson(defects[name], count) for name, count in self._tests.items()}
        ranked = sorted(self._tests, key=lambda name: (not defects[name], -intervals[name][0], name))
        return [
            {
                "name": name,
                "tests": self._tests[name],
                "defects": defects[name],
                "rate": defects[name] / self._tests[name],
                "interval": intervals[name],
            }
            for name in ranked
        ]
