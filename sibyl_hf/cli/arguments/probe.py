"""The commands that examine a trained classifier."""

from __future__ import annotations

from pathlib import Path

from sibyl_hf.cli.arguments import shared
from sibyl_hf.cli.arguments.parser import Commands, Parser, count, share


def add_commands(commands: Commands) -> None:
    _test(commands.add("test", "probe:test", "find a classifier's defects with generated test suites"))
    _attack(commands.add("attack", "probe:attack", "measure a classifier's robustness to adversarial edits"))


def _add_model_and_data(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a classifier's name or folder")
    parser.add_argument("data", metavar="DATA", help=shared.DATA)
    parser.option("--out", None, "the folder for the report", Path)
    shared.add_overwrite(parser)
    parser.option("--split", None, "the split to draw rows from (default: test)")
    shared.add_reading(parser)
    shared.add_labels(parser, "the data's class names in the model's order, separated by commas")
    shared.add_seed(parser)


def _test(parser: Parser) -> None:
    _add_model_and_data(parser)
    parser.option("--suites", 100, "suites for each pipeline", count)
    parser.option("--size", 100, "tests in a suite", count)
    parser.option("--fail-under", None, "exit with 1 if any pipeline's accuracy is below this share", share)
    parser.flag("--c2s", "also run Concept2Sentence, which downloads a generator")
    parser.flag("--umap", "also plot the model's embeddings")


def _attack(parser: Parser) -> None:
    _add_model_and_data(parser)
    parser.option(
        "--recipe", "textfooler", "the attack", str.lower, choices=("textfooler", "deepwordbug", "textbugger")
    )
    parser.option("--rows", 100, "rows to attack", count)
    parser.option("--budget", 500, "the most queries for one row", count)
