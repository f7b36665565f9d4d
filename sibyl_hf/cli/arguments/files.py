"""The commands that turn one file into another."""

from __future__ import annotations

from sibyl_hf.cli.arguments import shared
from sibyl_hf.cli.arguments.parser import Commands, Parser, at_least, share


def add_commands(commands: Commands) -> None:
    _augment(commands.add("augment", "files:augment", "write a file's rows, then transformed copies of them"))
    _toxicity(commands.add("toxicity", "files:toxicity", "write a file's rows with their toxicity"))


def add_input_and_output(parser: Parser) -> None:
    parser.add_argument("input", metavar="IN", help=shared.DATA)
    text = "a file, written by its extension, a new folder, or - for standard output"
    parser.add_argument("output", metavar="OUT", help=text)
    parser.option("--split", None, "the split of a dataset to read (default: train)")
    shared.add_reading(parser)
    shared.add_format(parser, "--output-format", "the output's format, where its name does not tell")
    shared.add_overwrite(parser)
    parser.flag("--ray", "spread the work over a Ray cluster")


def _augment(parser: Parser) -> None:
    add_input_and_output(parser)
    text = "transforms to apply in order: names, inv, sib, invsib, or saved JSON files"
    parser.option("--transform", None, text, nargs="+", action="extend", required=True)
    parser.option("--copies", 1, "transformed copies of each row", at_least(0))
    parser.option("--rate", None, "the share of words to edit, in every transform that takes one", share)
    parser.option("--p", 1.0, "the share of rows to touch", share)
    parser.option("--protect", None, "phrases to leave alone", nargs="+", action="extend")
    shared.add_labels(parser)
    text = "of two classes, the one that a mixture has if either part has it, such as toxic or spam"
    parser.option("--union", None, text, metavar="CLASS")
    shared.add_seed(parser)


def _toxicity(parser: Parser) -> None:
    add_input_and_output(parser)
    shared.add_toxicity_model(parser)
    parser.option(
        "--threshold", None, "the toxicity from which a row is toxic; by default 0.5, or what the model saved", share
    )
