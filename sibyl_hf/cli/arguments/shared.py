"""Options that several families of commands take."""

from __future__ import annotations

from sibyl_hf.cli.arguments.parser import Parser, at_least, class_names
from sibyl_hf.defaults import TOXICITY_MODEL

DATA = "a CSV, TSV, JSONL, Parquet or text file, a dataset folder or a Hub name"


def add_reading(parser: Parser) -> None:
    """How to read a file, and where its text is."""
    parser.option("--text-column", "text", "the column of text")


def add_labels(parser: Parser, classes: str = "the class names in label order, separated by commas") -> None:
    """Where the labels are, and what they mean."""
    parser.option("--label-column", "label", 'the column of labels, or "" for none')
    parser.option("--classes", None, classes, class_names)
    parser.option("--task", None, "what the labels are about", choices=("topic", "sentiment", "other"))


def add_seed(parser: Parser) -> None:
    parser.option("--seed", 0, "decides every random draw", at_least(0))


def add_toxicity_model(parser: Parser) -> None:
    parser.option("--model", TOXICITY_MODEL, "the toxicity model")
    parser.option("--method", "context", "context, base, or m1.1 to m2.2")
    parser.option("--toxic-label", None, "the model's toxic label, if its name does not tell")
