"""Choose what a command says while it works."""

from __future__ import annotations

import logging

import datasets
import transformers

from sibyl_hf.cli.sources import say
from sibyl_hf.evaluation.progress import logger


class _Say(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def show_progress() -> None:
    """Show our own messages, and hide the libraries' bars for loading weights and mapping rows."""
    datasets.disable_progress_bars()
    transformers.logging.disable_progress_bar()
    logger.handlers = [_Say()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
