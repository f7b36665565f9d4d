"""`adapt_toxicity`: teach our toxicity model a forum's rules, and report before and after."""

from __future__ import annotations

from collections.abc import Mapping
from os import PathLike
from typing import Unpack

import numpy as np

from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.defaults import TOXICITY_MODEL
from sibyl_hf.evaluation.class_scores import Numbers
from sibyl_hf.evaluation.decisions import Rule
from sibyl_hf.evaluation.moderation import TOXIC
from sibyl_hf.evaluation.progress import logger
from sibyl_hf.evaluation.report import PAGE_FILES, Report
from sibyl_hf.evaluation.scoring import evaluation_report
from sibyl_hf.evaluation.sources import Data, DataOptions, Sources, decision_rows
from sibyl_hf.evaluation.subject import shown_name
from sibyl_hf.evaluation.thresholds import DEFAULT_THRESHOLD
from sibyl_hf.evaluation.trained_rows import TRAINED_ROWS_FILE, checksums, save_trained_rows
from sibyl_hf.models.inputs import joined
from sibyl_hf.toxicity.adaptation import SAVED_FILES, adapt
from sibyl_hf.toxicity.scorers import SAVED_OPTIONS, is_own_model

ADAPTED_FILES = (*SAVED_FILES, TRAINED_ROWS_FILE, *PAGE_FILES)


def adapt_toxicity(
    dataset: Data,
    out: str | PathLike[str],
    model: str = TOXICITY_MODEL,
    seed: int = 0,
    overwrite: bool = False,
    **data_options: Unpack[DataOptions],
) -> Report:
    """Adapt our toxicity model to moderators' past decisions, and save it with a report from before and after.

    The model keeps all its attributes. `pipeline("toxicity", out)` and the commands' `--model` load the result.

    Args:
        dataset: Comments with the decision on each. Of a `DatasetDict`, the train split.
        out: The folder to save in.
        model: "toxicity", or a folder that was saved or adapted from it.
        seed: Decides the folds of the cross-validation.
        overwrite: Replace a model or a report that is already in `out`.
        data_options: `toxic_label` (the label of the comments that were removed), `text_column` and `label_column`.

    Examples:
        >>> report = adapt_toxicity(decisions, "our-forum", toxic_label="remove")  # doctest: +SKIP
        >>> report["before"]["accuracy"], report["accuracy"]  # doctest: +SKIP
        (0.84, 0.91)
    """
    if not is_own_model(model):
        raise InputError(
            f"Only our toxicity model can be adapted to decisions, and {shown_name(model)} is another. Pass ",
            Option("model", TOXICITY_MODEL),
            ", or leave out ",
            Option("toxic_label"),
            " to train an ordinary classifier.",
        )
    sources = decision_rows(dataset["train"] if isinstance(dataset, Mapping) else dataset, **data_options)
    if not sources:
        raise InputError("No comment has a decision.")
    removed = sources.labels[:, TOXIC] == 1
    with claim_folder(out, ADAPTED_FILES, overwrite) as folder:
        name = sources.classes.name(TOXIC)
        logger.info("Adapting to %d decisions, of which %d are %r.", len(removed), removed.sum(), name)
        adapted = adapt(list(map(joined, sources.texts)), removed.tolist(), model, seed)
        old_threshold = getattr(adapted.model.config, SAVED_OPTIONS, {}).get("threshold", DEFAULT_THRESHOLD)
        before = _report(model, sources, adapted.before, old_threshold)
        report = _report(shown_name(str(folder)), sources, adapted.after, adapted.threshold)
        report.update(before=_summary(before), after=_summary(report), cross_validated=True)
        with folder.staged("model") as draft:
            adapted.save(draft)
            save_trained_rows(draft, checksums(sources.texts))
        return report.saved(folder)


def _report(name: str, sources: Sources, toxicity: Numbers, threshold: float) -> Report:
    covers = (
        f"Cross-validated on {len(sources):,} decisions: each was scored by a model adapted without it. "
        f"The saved threshold is {threshold:g}."
    )
    probabilities = np.stack([1 - toxicity, toxicity], axis=1)
    return evaluation_report(name, sources, probabilities, covers, rule=Rule(sources.classes, threshold, TOXIC))


def _summary(report: Report) -> dict[str, float]:
    toxic = list(report["classes"].values())[TOXIC]
    missed = round(toxic["rows"] * (1 - toxic["recall"]))
    scores = {name: report[name] for name in ("accuracy", "macro_f1", "threshold")}
    return scores | {"missed": missed, "false_alarms": report["wrong"] - missed}
