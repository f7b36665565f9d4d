"""A UMAP plot of where transforms move a model's embeddings (Sibylvariance, Figure 5)."""

from __future__ import annotations

from os import PathLike
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sibyl_hf.data.draws import fold
from sibyl_hf.evaluation.subject import Subject, source_rows
from sibyl_hf.evaluation.suites import setting_for, transformed
from sibyl_hf.extras import require
from sibyl_hf.models.inference import embeddings

PANELS = ("ORIG", "INV", "SIB", "TextMix")


def plot_embeddings(
    model: Any,
    dataset: Any,
    task: str | None = None,
    rows: int = 300,
    seed: int = 0,
    out: str | PathLike[str] | None = None,
    **data_options: Any,
) -> Any:
    """A figure of original, INV, SIB and mixed rows in one shared projection, saved to `out` if given."""
    umap, subject = require("umap", "umap"), Subject(model)
    if subject.model is None:
        raise ValueError("A plot of embeddings needs a Hugging Face model, not a function.")
    sources = source_rows(subject, dataset, rows, seed, **data_options)
    setting, chosen = setting_for(subject, sources, task), range(len(sources.texts))
    panels = [transformed(name, sources, chosen, setting, fold(0, seed)) for name in PANELS]
    vectors = embeddings(subject.model, subject.tokenizer, [text for panel in panels for text in panel.texts])
    points = umap.UMAP(metric="cosine", random_state=seed, n_jobs=1).fit_transform(vectors)
    figure = Figure(figsize=(13, 3.8), layout="constrained")
    axes = figure.subplots(1, len(PANELS), sharex=True, sharey=True)
    names = [*map(sources.classes.name, range(sources.classes.count)), "mixed"]
    for name, panel, own, plot in zip(PANELS, panels, np.split(points, len(PANELS)), axes, strict=True):
        labels = np.array(panel.labels)
        groups = np.where(labels.max(axis=1) > 0.9, labels.argmax(axis=1), len(names) - 1)
        handles = [plot.scatter(*own[groups == group].T, s=9, alpha=0.6) for group in range(len(names))]
        plot.set(title=name, xticks=[], yticks=[])
    figure.legend(handles, [name.replace("$", r"\$") for name in names], loc="outside right center", markerscale=2)
    if out:
        figure.savefig(out, dpi=130)
    return figure
