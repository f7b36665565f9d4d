"""The commands that examine a trained classifier."""

from __future__ import annotations

from pathlib import Path

from sibyl_hf.cli.arguments import files, shared
from sibyl_hf.cli.arguments.parser import Commands, Parser, count, share


def add_commands(commands: Commands) -> None:
    _evaluate(commands.add("evaluate", "probe:evaluate", "score a classifier by class, and show where it fails"))
    _predict(commands.add("predict", "predict:predict", "write a file's rows with a classifier's predictions"))
    _test(commands.add("test", "probe:test", "find a classifier's defects with generated test suites"))
    text = "train a classifier on the edits that it fails under, and save it if it got better"
    _harden(commands.add("harden", "probe:harden", text))
    _attack(commands.add("attack", "probe:attack", "measure a classifier's robustness to adversarial edits"))


def _add_model(parser: Parser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a classifier's name or folder, or toxicity for ours")


def _add_threshold(parser: Parser) -> None:
    text = "the probability from which a class applies, for two classes or a multi-label model"
    parser.option("--threshold", None, text, share)
    parser.option("--positive", None, "of two classes, the one that thresholds are about")


def _add_union(parser: Parser) -> None:
    parser.option("--union", None, "under --task other, the class that a mixture has if either part has it")


def _add_model_and_data(parser: Parser) -> None:
    _add_model(parser)
    parser.add_argument("data", metavar="DATA", help=shared.DATA)
    shared.add_overwrite(parser)
    shared.add_reading(parser)
    shared.add_labels(parser, "the data's class names in the model's order, separated by commas")


def _add_examining(parser: Parser) -> None:
    _add_model_and_data(parser)
    parser.option("--out", None, "the folder for the report", Path)
    parser.option("--split", None, "the split to draw rows from (default: test)")
    parser.option("--toxic-label", None, "for a toxicity model, the label in DATA that means toxic")


def _evaluate(parser: Parser) -> None:
    _add_examining(parser)
    _add_threshold(parser)


def _predict(parser: Parser) -> None:
    _add_model(parser)
    files.add_input_and_output(parser)
    parser.option("--review", None, "mark this many rows as most worth labelling next", count, metavar="N")
    parser.option("--label-column", "label", "rows that have a label here are the last to be marked for review")
    _add_threshold(parser)
    parser.flag("--fp32", "compute in 32-bit floats, even where bfloat16 would be quicker")


def _test(parser: Parser) -> None:
    _add_examining(parser)
    shared.add_seed(parser)
    _add_union(parser)
    parser.option("--suites", 100, "suites for each pipeline", count)
    parser.option("--size", 100, "tests in a suite", count)
    parser.option("--fail-under", None, "exit with 1 if any pipeline's accuracy is below this share", share)
    parser.flag("--c2s", "also run Concept2Sentence, which downloads a generator")
    parser.flag("--umap", "also plot the model's embeddings")


def _harden(parser: Parser) -> None:
    _add_model_and_data(parser)
    parser.option("--out", None, "the folder for the hardened model", Path, required=True)
    parser.option("--rows", None, "rows to train on (default: up to 12000, fewer if texts are long or few)", count)
    parser.option("--tests", 2000, "edited texts that find the weak points, and again that judge the result", count)
    parser.option("--learning-rate", None, "the highest learning rate (default: chosen from the model's size)", share)
    _add_union(parser)
    shared.add_seed(parser)


def _attack(parser: Parser) -> None:
    _add_examining(parser)
    shared.add_seed(parser)
    parser.option(
        "--recipe", "textfooler", "the attack", str.lower, choices=("textfooler", "deepwordbug", "textbugger")
    )
    parser.option("--rows", 100, "rows to attack", count)
    parser.option("--budget", 500, "the most queries for one row", count)
