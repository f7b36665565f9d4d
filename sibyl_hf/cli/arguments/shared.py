"""Options that several families of commands take."""

from __future__ import annotations

from sibyl_hf.cli.arguments.parser import Parser, at_least, class_names
from sibyl_hf.data.files.formats import Format
from sibyl_hf.defaults import TOXICITY_MODEL

DATA = "a CSV, TSV, xlsx, JSONL, JSON, Parquet or text file, a dataset folder, a Hub name, or - for standard input"


def add_reading(parser: Parser) -> None:
    """How to read a file, and where its text is."""
    text = "the column of text; repeat it for several (default: text, or a usual pair such as premise and hypothesis)"
    parser.option("--text-column", None, text, action="append")
    parser.option("--encoding", None, "a text file's encoding, such as cp1252 (default: what a BOM declares, or UTF-8)")
    parser.option("--sheet", None, "the sheet of a workbook, where several have the text column")
    add_format(parser, "--input-format", "the input's format, where its name does not tell")


def add_format(parser: Parser, flag: str, text: str) -> None:
    parser.option(flag, None, text, Format, choices=list(Format))


def add_overwrite(parser: Parser) -> None:
    parser.flag("--overwrite", "replace the files that this command writes, if they are already there")


def add_labels(parser: Parser, classes: str = "the class names in label order, separated by commas") -> None:
    """Where the labels are, and what they mean."""
    parser.option("--label-column", "label", 'the column of labels, or "" for none')
    parser.option("--classes", None, classes, class_names)
    text = "a row may have several classes, as in the cell 'Billing; Account'"
    parser.add_argument("--multi-label", action="store_const", const=True, help=text)
    parser.option("--task", None, "what the labels are about", choices=("topic", "sentiment", "other"))


def add_seed(parser: Parser) -> None:
    parser.option("--seed", 0, "decides every random draw", at_least(0))


def add_toxicity_model(parser: Parser) -> None:
    parser.option("--model", TOXICITY_MODEL, "the toxicity model")
    parser.option("--method", "context", "context, base, or m1.1 to m2.2")
    parser.option("--toxic-label", None, "the model's toxic label, if its name does not tell")
