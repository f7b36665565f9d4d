"""A UMAP plot of where transforms move a model's embeddings (Sibylvariance, Figure 5)."""

from __future__ import annotations

from os import PathLike
from typing import Unpack

import numpy as np
from matplotlib.figure import Figure

from sibyl_hf.data.draws import fold
from sibyl_hf.data.errors import InputError
from sibyl_hf.evaluation.defects import check_one_class_a_row, setting_for
from sibyl_hf.evaluation.edits import by_pipeline, pipelines_for
from sibyl_hf.evaluation.sources import Data, DataOptions, source_rows
from sibyl_hf.evaluation.subject import Classifier, ModelLike, as_subject
from sibyl_hf.extras import require
from sibyl_hf.models.inference import embeddings

PANELS = ("ORIG", "INV", "SIB", "TextMix")
_UNMIXED_FROM = 0.9
"""A row is drawn in its class's colour if that class has more than this share of its label."""


def plot_embeddings(
    model: ModelLike,
    dataset: Data,
    task: str | None = None,
    rows: int = 300,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    union: str | None = None,
    **data_options: Unpack[DataOptions],
) -> Figure:
    """A figure of original, INV, SIB and mixed rows in one shared projection, saved to `out` if given.

    The other arguments are those of `run_suites`.

    Examples:
        >>> plot_embeddings("router", tickets, task="topic", out="embeddings.png")  # doctest: +SKIP
    """
    umap = require("umap", "umap")
    subject = as_subject(model)
    if not isinstance(subject, Classifier):
        raise InputError("A plot of embeddings needs a Hugging Face model that shows its hidden states.")
    check_one_class_a_row(subject)
    sources = source_rows(subject, dataset, **data_options).sample(rows, seed)
    setting = setting_for(subject, sources, task, union)
    titles = [name for name in PANELS if name in pipelines_for(sources, setting)]
    panels = [by_pipeline(name, sources, range(len(sources)), setting, fold(0, seed)) for name in titles]
    vectors = embeddings(subject.model, subject.tokenizer, [row.text for panel in panels for row in panel])
    points = umap.UMAP(metric="cosine", random_state=seed, n_jobs=1).fit_transform(vectors)

    figure = Figure(figsize=(13, 3.8), layout="constrained")
    axes = figure.subplots(1, len(panels), sharex=True, sharey=True)
    names = [*map(sources.classes.name, range(sources.classes.count)), "mixed"]
    for title, panel, own_points, plot in zip(titles, panels, np.split(points, len(panels)), axes, strict=True):
        labels = np.array([row.label for row in panel])
        groups = np.where(labels.max(axis=1) > _UNMIXED_FROM, labels.argmax(axis=1), len(names) - 1)
        handles = [plot.scatter(*own_points[groups == group].T, s=9, alpha=0.6) for group in range(len(names))]
        plot.set(title=title, xticks=[], yticks=[])
    figure.legend(handles, [name.replace("$", r"\$") for name in names], loc="outside right center", markerscale=2)
    if out:
        figure.savefig(out, dpi=130)
    return figure
