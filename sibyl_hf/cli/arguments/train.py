"""The commands that train a model."""

from __future__ import annotations

from pathlib import Path

from sibyl_hf.cli.arguments import shared
from sibyl_hf.cli.arguments.parser import Commands, Parser, count, share
from sibyl_hf.defaults import SMALL_ENCODER


def add_commands(commands: Commands) -> None:
    _demo(commands.add("demo", "train:demo", "mix a few rows, fine-tune a small model and score it"))
    _train(commands.add("train", "train:train", "fine-tune a classifier, and save it with its card"))
    text = "train recipes at equal steps, and show their gain over plain training"
    _compare(commands.add("compare", "train:compare", text))


def _add_training(parser: Parser, steps: int | None, max_length: int) -> None:
    shared.add_reading(parser)
    shared.add_labels(parser)
    shared.add_overwrite(parser)
    parser.option("--model", SMALL_ENCODER, "the pretrained model")
    text = "training steps" if steps else "training steps (default: 3 epochs, and at least 150)"
    parser.option("--steps", steps, text, count)
    parser.option("--batch-size", 16, "rows a step", count)
    parser.option("--learning-rate", None, "default: 1e-4 for a model under 40M parameters, else 3e-5", share)
    parser.option("--max-length", max_length, "tokens a text", count)


def _demo(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="?", help=f"{shared.DATA} (default: a small built-in set)")
    parser.option("--rows-per-class", 50, "the most training rows of a class", count)
    parser.option("--out", None, "a folder to keep the model in", Path)
    _add_training(parser, steps=100, max_length=96)
    shared.add_seed(parser)


def _train(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", help=shared.DATA)
    parser.option("--out", None, "the folder for the model", Path, required=True)
    parser.option("--recipe", "default", "default, plain, or any name that compare takes")
    parser.option("--unlabeled", None, "texts to self-train on, in any of DATA's forms")
    parser.flag("--resume", "go on from the last checkpoint in --out")
    _add_training(parser, steps=None, max_length=256)
    shared.add_seed(parser)


def _compare(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", help=shared.DATA)
    text = "default, self-training, solved, frozen, setfit, a transform, INV, SIB, adaptive-SentMix, paper and more"
    parser.option("--recipes", ["default", "frozen", "SentMix"], text, nargs="+")
    parser.option("--rows-per-class", 10, "the label budget", count)
    parser.option("--seeds", 5, "runs of each recipe", count)
    parser.option("--test-rows", 2000, "the most test rows to score", count)
    parser.option("--out", Path("runs/compare"), "the folder for results; a rerun resumes from it", Path)
    _add_training(parser, steps=150, max_length=128)
