"""The commands and their options. This imports nothing heavy, so that `--help` is quick."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

from sibyl_hf import __version__
from sibyl_hf.defaults import SMALL_ENCODER, TOXICITY_MODEL

_DATA = "a CSV, TSV, JSONL, Parquet or text file, a dataset folder or a Hub name"


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")

    def option(self, flag: str, default: Any, text: str, kind: Callable[[str], Any] = str, **more: Any) -> None:
        shown = "" if default is None else f" (default: {' '.join(default) if isinstance(default, list) else default})"
        self.add_argument(flag, default=default, type=kind, help=text + shown, **more)

    def flag(self, flag: str, text: str) -> None:
        self.add_argument(flag, action="store_true", help=text)


def _at_least(least: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return integer


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError("must be between 0 and 1")
    return float(text)


def _names(text: str) -> list[str] | int:
    return int(text) if text.isdigit() else [name.strip() for name in text.split(",")]


_count = _at_least(1)


def _labelled(parser: _Parser, classes: str = "the class names in label order, separated by commas") -> None:
    parser.option("--text-column", "text", "the column of text")
    parser.option("--label-column", "label", 'the column of labels, or "" for none')
    parser.option("--classes", None, classes, _names)
    parser.option("--task", None, "what the labels are about", choices=("topic", "sentiment", "other"))


def _seed(parser: _Parser) -> None:
    parser.option("--seed", 0, "decides every random draw", _at_least(0))


def _files(parser: _Parser) -> None:
    parser.add_argument("input", metavar="IN", help=_DATA)
    parser.add_argument("output", metavar="OUT", type=Path, help="a file, written by its extension, or a new folder")
    parser.option("--split", None, "the split of a dataset to read (default: train)")
    parser.flag("--ray", "spread the work over a Ray cluster")


def _training(parser: _Parser, steps: int | None, max_length: int) -> None:
    _labelled(parser)
    parser.option("--model", SMALL_ENCODER, "the pretrained model")
    parser.option(
        "--steps", steps, "training steps" + ("" if steps else " (default: 3 epochs, and at least 150)"), _count
    )
    parser.option("--batch-size", 16, "rows a step", _count)
    parser.option("--learning-rate", None, "default: 1e-4 for a model under 40M parameters, else 3e-5", share)
    parser.option("--max-length", max_length, "tokens a text", _count)


def _probing(parser: _Parser) -> None:
    parser.add_argument("model", metavar="MODEL", help="a classifier's name or folder")
    parser.add_argument("data", metavar="DATA", help=_DATA)
    parser.option("--out", None, "the folder for the report", Path)
    parser.option("--split", None, "the split to draw rows from (default: test)")
    _labelled(parser, "the data's class names in the model's order, separated by commas")
    _seed(parser)


def _scoring(parser: _Parser) -> None:
    parser.option("--model", TOXICITY_MODEL, "the toxicity model")
    parser.option("--method", "context", "context, base, or m1.1 to m2.2")
    parser.option("--toxic-label", None, "the model's toxic label, if its name does not tell")


def build_parser() -> ArgumentParser:
    root = _Parser(prog="sibyl", description="Label-aware augmentation, few-label training and toxicity scoring.")
    root.add_argument("--version", action="version", version=f"sibyl-hf {__version__}")
    commands = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, run: str, text: str) -> _Parser:
        parser: _Parser = commands.add_parser(name, help=text, description=text)
        parser.set_defaults(run=run)
        return parser

    demo = command("demo", "train:demo", "mix a few rows, fine-tune a small model and score it")
    demo.add_argument("data", metavar="DATA", nargs="?", help=f"{_DATA} (default: a small built-in set)")
    demo.option("--rows-per-class", 50, "the most training rows of a class", _count)
    demo.option("--out", None, "a folder to keep the model in", Path)
    _training(demo, 100, 96)
    _seed(demo)

    augment = command("augment", "files:augment", "write a file's rows, then transformed copies of them")
    _files(augment)
    text = "transforms to apply in order: names, inv, sib, invsib, or saved JSON files"
    augment.option("--transform", None, text, nargs="+", action="extend", required=True)
    augment.option("--copies", 1, "transformed copies of each row", _at_least(0))
    augment.option("--rate", None, "the share of words to edit", share)
    augment.option("--p", 1.0, "the share of rows to touch", share)
    augment.option("--protect", None, "phrases to leave alone", nargs="+", action="extend")
    _labelled(augment)
    _seed(augment)

    train = command("train", "train:train", "fine-tune a classifier, and save it with its card")
    train.add_argument("data", metavar="DATA", help=_DATA)
    train.option("--out", None, "the folder for the model", Path, required=True)
    train.option("--recipe", "default", "default, plain, or any name that compare takes")
    train.option("--unlabeled", None, "texts to self-train on, in any of DATA's forms")
    train.flag("--resume", "go on from the last checkpoint in --out")
    _training(train, None, 256)
    _seed(train)

    compare = command(
        "compare", "train:compare", "train recipes at equal steps, and show their gain over plain training"
    )
    compare.add_argument("data", metavar="DATA", help=_DATA)
    text = "default, self-training, a transform, INV, SIB, INVSIB, C2S, TMix, adaptive-SentMix, paper or transforms"
    compare.option("--recipes", ["default", "SentMix"], text, nargs="+")
    compare.option("--rows-per-class", 10, "the label budget", _count)
    compare.option("--seeds", 5, "runs of each recipe", _count)
    compare.option("--test-rows", 2000, "the most test rows to score", _count)
    compare.option("--out", Path("runs/compare"), "the folder for results; a rerun resumes from it", Path)
    _training(compare, 150, 128)

    test = command("test", "probe:test", "find a classifier's defects with generated test suites")
    _probing(test)
    test.option("--suites", 100, "suites for each pipeline", _count)
    test.option("--size", 100, "tests in a suite", _count)
    test.option("--fail-under", None, "exit with 1 if any pipeline's accuracy is below this share", share)
    test.flag("--c2s", "also run Concept2Sentence, which downloads a generator")
    test.flag("--umap", "also plot the model's embeddings")

    attack = command("attack", "probe:attack", "measure a classifier's robustness to adversarial edits")
    _probing(attack)
    attack.option(
        "--recipe", "textfooler", "the attack", str.lower, choices=("textfooler", "deepwordbug", "textbugger")
    )
    attack.option("--rows", 100, "rows to attack", _count)
    attack.option("--budget", 500, "the most queries for one row", _count)

    toxicity = command("toxicity", "files:toxicity", "write a file's rows with their toxicity")
    _files(toxicity)
    _scoring(toxicity)
    toxicity.option("--threshold", 0.5, "the toxicity from which a row is labelled toxic", share)
    toxicity.option("--text-column", "text", "the column of text")

    serve = command("serve", "serve:serve", "serve the Perspective API's protocol from a local model")
    _scoring(serve)
    serve.option("--host", "127.0.0.1", "the address to listen on; any but loopback needs a key")
    serve.option("--port", 8000, "the port", _at_least(0))
    serve.option("--key", None, "the key that clients must send (default: $SIBYL_API_KEY, which ps does not show)")
    serve.option("--queue", 256, "requests that may wait before the server answers 429", _count)
    return root
