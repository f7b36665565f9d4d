"""`harden`: find the transforms under which a model fails, train on those, and check that it got better."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Unpack

import numpy as np
from transformers import PreTrainedModel, PreTrainedTokenizerBase

from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.data.guard import claim_folder
from sibyl_hf.data.labels import implied_task
from sibyl_hf.evaluation.defects import are_right, check_one_class_a_row, is_defect, setting_for, show_their_label
from sibyl_hf.evaluation.edits import Edited
from sibyl_hf.evaluation.hardening_card import write_hardening_card
from sibyl_hf.evaluation.hardening_finish import blend_back, keep_confidence
from sibyl_hf.evaluation.hardening_rows import find_weaknesses, lessons_for, probes
from sibyl_hf.evaluation.hardening_training import train_on_lessons, usual_lesson_count
from sibyl_hf.evaluation.progress import logger
from sibyl_hf.evaluation.report import Failure, Kind, Report, failure, worst_first
from sibyl_hf.evaluation.scoring import evaluation_report
from sibyl_hf.evaluation.sources import Data, DataOptions, Sources, source_rows
from sibyl_hf.evaluation.subject import Classifier, ModelLike, Moderator, as_subject, shown_name
from sibyl_hf.evaluation.trained_rows import checksums, save_trained_rows, trained_rows, were_trained_on
from sibyl_hf.evaluation.training import TRAINED_FILES
from sibyl_hf.evaluation.training_report import set_aside, unseen
from sibyl_hf.training.model_folder import staged_model
from sibyl_hf.training.saving import is_peft, save_peft_model
from sibyl_hf.transforms.rows import Setting

MOST_ACCURACY_LOST = 0.01
_HELD_OUT_ONE_IN = 4
_MOST_SCORED_ROWS = 2000
_FEWEST_HELD_OUT_ROWS = 10
_WEAKNESSES_NAMED = 3


class NoBetterError(InputError):
    """Hardening did not help, so nothing was saved. `report` holds the scores from before and after."""

    report: Report


def harden(
    model: ModelLike,
    dataset: Data,
    out: str | PathLike[str],
    task: str | None = None,
    rows: int | None = None,
    tests: int = 2000,
    learning_rate: float | None = None,
    seed: int = 0,
    overwrite: bool = False,
    union: str | None = None,
    **data_options: Unpack[DataOptions],
) -> Report:
    """Save a copy of a classifier that fails less under edits, with the same head and classes, and a report.

    Args:
        model: A name or folder, a pipeline, or a `(model, tokenizer)` pair. It is left as it is.
        dataset: Labelled rows. The train split is trained on and the test split judges the result. Without one,
            a quarter of the rows is set aside for that.
        out: The folder to save in.
        task: "topic", "sentiment" or "other". If the class names imply none, "other", which keeps to the safest edits.
        rows: How many rows to train on, edited and clean. By default up to 12,000: fewer if texts are long or few.
        tests: About how many edited texts find the weak points, and again how many judge the result.
        learning_rate: By default, chosen from the model's size.
        seed: Decides every random draw.
        overwrite: Replace a model or a report that is already in `out`.
        union: Of two classes, the one that a mixture has if either part has it. Under "other", mixtures need it.
        data_options: `text_column`, `label_column`, and `classes` (the data's class names in the model's order).

    Raises:
        NoBetterError: If the held-out rows lost over a point of accuracy, or show no fewer defects.

    Examples:
        >>> report = harden("router", tickets, "sturdy-router", task="topic")  # doctest: +SKIP
        >>> report["before"]["defects"], report["after"]["defects"]  # doctest: +SKIP
        (84, 37)
    """
    if (rows is not None and rows < 1) or tests < 1:
        raise InputError(Option("rows"), " and ", Option("tests"), " must be at least 1.")
    with claim_folder(out, TRAINED_FILES, overwrite) as folder:
        original = _trainable(model)
        training, held_out = _split(original, dataset, seed, data_options)
        task = implied_task(task, training.classes) or "other"
        setting = setting_for(original, training, task, union)

        logger.info("Looking for weak points, under the task %r.", task)
        weaknesses = find_weaknesses(original, training, setting, tests, seed)
        if not weaknesses:
            raise InputError("No defect was found, so there is nothing to train on. Try more ", Option("tests"), ".")
        worst = ", ".join(name for name, _ in weaknesses.most_common(_WEAKNESSES_NAMED))
        logger.info("It fails under %d transforms, most often %s. Training on those.", len(weaknesses), worst)
        rows = rows or usual_lesson_count(original, training)
        lessons = lessons_for(training, weaknesses, setting, rows, seed)
        trained = train_on_lessons(original, training, lessons, learning_rate, seed)

        logger.info("Comparing both models on %d held-out rows.", len(held_out))
        hardened, kept = blend_back(trained, original, held_out)
        results = _before_and_after(original, hardened, held_out, setting, tests, seed)
        results["settings"] = {"from": original.name, "task": task, "training rows": len(lessons), "seed": seed}
        results["kept"] = kept
        report = Report.of(Kind.HARDENING, shown_name(str(folder)), results)
        if kept < 1:
            report["notes"].append(f"To hold the accuracy on these rows, only {kept:.0%} of the training was kept.")
        _refuse_if_worse(report)

        # Thresholds that the user has set on the confidence should go on meaning what they did.
        gain = report["after"]["accuracy"] - report["before"]["accuracy"]
        keep_confidence(trained, hardened(held_out.texts), original(held_out.texts).max(axis=1).mean() + gain)
        with staged_model(folder) as draft:
            _save(trained, original.tokenizer, draft)
            write_hardening_card(report, draft)
            save_trained_rows(draft, trained_rows(original), checksums(training.texts))
        return report.saved(folder)


def _save(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    if is_peft(model):
        save_peft_model(model, str(folder))
    else:
        model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _trainable(model: ModelLike) -> Classifier:
    subject = as_subject(model)
    if isinstance(subject, Moderator):
        raise InputError("The toxicity model cannot be hardened. To teach it a forum's rules, train it on decisions.")
    if not isinstance(subject, Classifier):
        raise InputError("Hardening needs a Hugging Face classifier, since a function cannot be trained.")
    check_one_class_a_row(subject)
    return subject


def _split(subject: Classifier, dataset: Data, seed: int, options: DataOptions) -> tuple[Sources, Sources]:
    """The rows to train on, and those that judge the result."""
    has_train_split = isinstance(dataset, Mapping) and "train" in dataset
    training = source_rows(subject, dataset["train"] if has_train_split else dataset, **options)
    # Without a labelled test or validation split, these are the training rows again, and none is left.
    held_out = unseen(source_rows(subject, dataset, **options), training)
    if not len(held_out):
        training, held_out = set_aside(training, max(_HELD_OUT_ONE_IN, len(training) // _MOST_SCORED_ROWS), seed)
    if len(held_out) < _FEWEST_HELD_OUT_ROWS:
        raise InputError(
            f"Only {len(held_out)} rows can be held out, and judging the result needs {_FEWEST_HELD_OUT_ROWS}. "
            "Give more labelled rows, or a test split."
        )
    return training, held_out.sample(_MOST_SCORED_ROWS, seed)


def _before_and_after(
    original: Classifier, hardened: Classifier, rows: Sources, setting: Setting, tests: int, seed: int
) -> dict[str, object]:
    """Both models' scores on the clean rows, and their defects on the same edits of rows that both get right."""
    before = evaluation_report(original.name, rows, original(rows.texts), "")
    after = evaluation_report(original.name, rows, hardened(rows.texts), "")
    is_fair = are_right(original(rows.texts), rows) & are_right(hardened(rows.texts), rows)
    fair = rows.select(np.flatnonzero(is_fair & show_their_label(rows, setting.task)))
    edits = probes(fair, setting, tests, fold(seed, "judging"))
    old_defects = _defects(original, fair, edits)
    new_defects = _defects(hardened, fair, edits)
    familiar = int(were_trained_on(original, rows.texts).sum())
    note = f"The original model was trained on {familiar:,} of these rows, which flatters both models' accuracy."
    kept = ("accuracy", "interval", "macro_f1", "classes")
    return {
        "covers": f"Compared on {len(rows):,} rows that hardening did not train on.",
        "notes": [note] if familiar else [],
        "rows": len(rows),
        "tests": len(edits),
        **{name: after[name] for name in kept},
        "before": {name: before[name] for name in kept} | {"defects": len(old_defects)},
        "after": {name: after[name] for name in kept} | {"defects": len(new_defects)},
        "transforms": _by_transform(edits, old_defects, new_defects),
        "recalls": _recalls(before, after),
        "failures": worst_first(new_defects),
    }


def _defects(subject: Classifier, rows: Sources, edits: Sequence[Edited]) -> list[Failure]:
    return [
        failure(rows.texts[edit.source], edit.text, edit.label, scores, edit.steps[0].name)
        for edit, scores in zip(edits, subject([edit.text for edit in edits]), strict=True)
        if is_defect(scores, edit.steps)
    ]


def _by_transform(edits: Sequence[Edited], before: list[Failure], after: list[Failure]) -> list[dict[str, object]]:
    """The transforms under which either model fails, from the original's worst down."""
    tests = Counter(edit.steps[0].name for edit in edits)
    old = Counter(entry["transform"] for entry in before)
    new = Counter(entry["transform"] for entry in after)
    ranked = sorted(old | new, key=lambda name: (-old[name], -new[name], name))
    return [{"name": name, "tests": tests[name], "before": old[name], "after": new[name]} for name in ranked]


def _recalls(before: Report, after: Report) -> list[dict[str, object]]:
    """Each class's recall, with the largest loss first."""
    old = before["classes"]
    new = after["classes"]
    names = sorted(
        (name for name in old if old[name]["rows"]), key=lambda name: new[name]["recall"] - old[name]["recall"]
    )
    return [
        {"name": name, "rows": old[name]["rows"], "before": old[name]["recall"], "after": new[name]["recall"]}
        for name in names
    ]


def _refuse_if_worse(report: Report) -> None:
    before = report["before"]
    after = report["after"]
    if np.round(before["accuracy"] - after["accuracy"], 9) > MOST_ACCURACY_LOST:
        error = NoBetterError(
            f"Nothing was saved, since accuracy on clean rows fell from {before['accuracy']:.1%} to "
            f"{after['accuracy']:.1%}. Try more labelled rows, or a lower ",
            Option("learning_rate"),
            ".",
        )
    elif after["defects"] >= before["defects"]:
        error = NoBetterError(
            f"Nothing was saved, since the defects did not fall: {before['defects']:,} before, and "
            f"{after['defects']:,} after. Try more ",
            Option("rows"),
            ".",
        )
    else:
        return
    error.report = report
    raise error
