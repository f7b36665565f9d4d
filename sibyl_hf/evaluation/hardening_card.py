"""Write a hardened model's card from its report."""

from __future__ import annotations

from pathlib import Path

from huggingface_hub import ModelCard, ModelCardData

import sibyl_hf
from sibyl_hf.evaluation.report import Report
from sibyl_hf.training.card import as_markdown_text, save_card

_TEMPLATE = Path(__file__).with_suffix(".md")


def write_hardening_card(report: Report, folder: Path) -> None:
    """Say which model this is a copy of, and how the two compare."""
    card = ModelCard.from_template(
        ModelCardData(library_name="transformers", pipeline_tag="text-classification", tags=["sibyl-hf"]),
        template_path=str(_TEMPLATE),
        name=as_markdown_text(report["model"]),
        original=as_markdown_text(report["settings"]["from"]),
        version=sibyl_hf.__version__,
        classes=[as_markdown_text(class_name) for class_name in report["classes"]],
        report=report,
    )
    save_card(card, folder)
