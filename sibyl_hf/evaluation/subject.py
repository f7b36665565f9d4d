"""The model under test, as a function from texts to probabilities, and the rows to test it on."""

from __future__ import annotations

import re
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from sibyl_hf.data.columns import TextColumns
from sibyl_hf.data.label_values import whole_number
from sibyl_hf.data.labels import Classes, Vector
from sibyl_hf.data.pool import Partners
from sibyl_hf.data.schema import resolve_schema
from sibyl_hf.models.inference import Scores, load, probabilities
from sibyl_hf.models.inputs import token_limit
from sibyl_hf.training.examples import Examples
from sibyl_hf.training.window import TokenWindow

_REMEMBERED = 500_000


class Subject:
    """A model's name or folder, a pipeline, a `(model, tokenizer)` pair or a function. Answers are cached."""

    def __init__(self, model: Any) -> None:
        self.model = self.tokenizer = None
        self.window: TokenWindow | None = None
        self.classes: Classes | None = None
        self._cache: dict[str, Scores] = {}
        self._function: Callable[[list[str]], Any] = model
        self.name = getattr(model, "__name__", "a function")
        if isinstance(model, str | PathLike):
            model = load(fspath(model))
        elif hasattr(model, "tokenizer"):
            model = (model.model, model.tokenizer)
        if isinstance(model, tuple):
            self._use_classifier(*model)
        elif not callable(model) or hasattr(model, "config"):
            raise TypeError("The model must be a name, a pipeline, a (model, tokenizer) pair or a function of texts.")

    def _use_classifier(self, model: Any, tokenizer: Any) -> None:
        config, source = model.config, str(model.config.name_or_path)
        if config.problem_type in ("multi_label_classification", "regression") or config.num_labels < 2:
            raise ValueError("Suites and attacks need a classifier that picks one of two or more classes.")
        self.model, self.tokenizer = model, tokenizer
        self.name = Path(source).name if Path(source).exists() else source
        self.classes = Classes.given([config.id2label[index] for index in range(config.num_labels)])
        self.window = TokenWindow(tokenizer, token_limit(model, tokenizer))
        self._function = lambda texts: probabilities(model, tokenizer, texts)

    def __call__(self, texts: Sequence[str]) -> Scores:
        if len(self._cache) > _REMEMBERED:
            self._cache.clear()
        if missing := [text for text in dict.fromkeys(texts) if text not in self._cache]:
            scores = np.asarray(self._function(missing), dtype=np.float64)
            if scores.ndim != 2 or len(scores) != len(missing) or not np.isfinite(scores).all():
                raise ValueError("The model must return one row of class probabilities for each text, without NaN.")
            self._cache.update(zip(missing, scores, strict=True))
        return np.array([self._cache[text] for text in texts])


def match_classes(data: Classes, model: Classes) -> list[int] | None:
    """For each of the data's classes, the model's. None where the names do not settle it."""

    def plain(classes: Classes) -> list[Any]:
        return [
            name if whole_number(name) is not None else re.sub(r"[\W_]", "", name.casefold())
            for name in classes.names or ()
        ]

    for own, theirs in ((plain(data), plain(model)), (data.polarity, model.polarity)):
        if own and theirs and set(own) <= set(theirs) and len(set(theirs)) == len(theirs):
            return [theirs.index(name) for name in own]
    return None


@dataclass
class Sources:
    """The labelled rows to test on, with labels in the model's class order."""

    texts: list[Any]
    labels: list[Vector]
    classes: Classes

    @property
    def partners(self) -> Partners:
        return Partners(self.texts, self.labels)


def source_rows(
    subject: Subject,
    dataset: Any,
    limit: int,
    seed: int,
    classes: Sequence[str] | None = None,
    text_column: TextColumns = None,
    label_column: str = "label",
) -> Sources:
    """A random sample of a dataset's labelled rows. `classes` are the data's names in the model's order."""
    splits = (
        [dataset[n] for n in ("test", "validation", "train") if n in dataset]
        if isinstance(dataset, Mapping)
        else [dataset]
    )
    for split in splits:
        bare_indices = subject.classes and Classes(subject.classes.count)
        schema = resolve_schema(split, text_column=text_column, label_column=label_column, model_classes=bare_indices)
        if schema.multi_label:
            raise ValueError("Suites and attacks need one class a row, so they cannot work on multi-label data.")
        if schema.label_column and schema.classes is None:
            continue
        own = schema.labels.classes
        pool = Examples(schema)
        if len(usable := pool.labelled):
            break
    else:
        raise ValueError("The data has no labelled rows to test on.")
    if skipped := len(pool) - len(usable):
        warnings.warn(f"{skipped} of {len(pool)} rows are unlabelled (-1 or null), and are not tested.", stacklevel=3)
    rows = np.random.default_rng(seed).permutation(usable)[:limit].tolist()
    texts: list[Any] = [pool.text(row) or "" for row in rows]
    ordered = own.indexed
    target, order = _align(own, subject.classes or Classes(subject(texts[:1]).shape[1]), classes, ordered)
    labels = np.zeros((len(rows), target.count))
    labels[:, order] = [pool.label(row) for row in rows]
    return Sources(texts, labels.tolist(), target)


def _align(data: Classes, model: Classes, given: Sequence[str] | None, ordered: bool) -> tuple[Classes, list[int]]:
    """The classes in the model's order, and where each of the data's stands among them."""
    target = model if given is None else Classes.given(given)
    order = match_classes(data, target)
    are_indices = data.names is None or (data.indexed and not data.named) or (given is None and not model.names)
    if order is None and not data.named and are_indices:  # Bare integers are the model's own indices.
        order = [int(re.sub(r"[^\d-]", "", data.name(index))) for index in range(data.count)]
    if order is None and ordered and target.names is None and data.count == target.count:
        target, order = data, list(range(data.count))
    if order is None or min(order) < 0 or max(order) >= model.count or target.count != model.count:
        lists = [list(classes.names or range(classes.count)) for classes in (data, model)]
        raise ValueError(
            f"Cannot match the data's classes {lists[0]} to the model's {lists[1]}. "
            "Pass classes= with the data's class names in the model's order."
        )
    return target, order
