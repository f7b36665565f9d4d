"""The commands that train a model."""

from __future__ import annotations

from pathlib import Path

from sibyl_hf.cli.arguments import shared
from sibyl_hf.cli.arguments.parser import Commands, Parser, count, share
from sibyl_hf.defaults import SMALL_ENCODER

_CHOSEN = " (default: chosen from the data)"


def add_commands(commands: Commands) -> None:
    _demo(commands.add("demo", "demo:demo", "mix a few rows, fine-tune a small model and score it"))
    _train(commands.add("train", "train:train", "train a classifier, and save it with its card and its report"))
    text = "train recipes at equal steps, and show their gain over plain training"
    _compare(commands.add("compare", "train:compare", text))


def _add_training(
    parser: Parser, model: str | None, max_length: int | None, steps: int | None = None, batch_size: int | None = None
) -> None:
    shared.add_reading(parser)
    shared.add_labels(parser)
    shared.add_overwrite(parser)
    parser.option("--model", model, "the pretrained model" + ("" if model else _CHOSEN))
    chosen = "" if steps else _CHOSEN
    parser.option("--steps", steps, f"training steps{chosen}", count)
    parser.option("--batch-size", batch_size, f"rows a step{chosen}", count)
    parser.option("--learning-rate", None, "the highest learning rate (default: chosen from the model's size)", share)
    parser.option("--max-length", max_length, "tokens a text" + ("" if max_length else " (default: up to 256)"), count)


def _demo(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="?", help=f"{shared.DATA} (default: a small built-in set)")
    parser.option("--rows-per-class", 50, "the most training rows of a class", count)
    parser.option("--out", None, "a folder to keep the model in", Path)
    _add_training(parser, SMALL_ENCODER, max_length=96)
    shared.add_seed(parser)


def _train(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", nargs="+", help=f"{shared.DATA}; the rows of several are joined")
    parser.option("--out", None, "the folder for the model", Path, required=True)
    parser.option("--recipe", "default", "default, plain, or any name that compare takes")
    parser.option("--unlabeled", None, "texts to self-train on, in any of DATA's forms")
    text = "a class and a sentence that describes it; may be repeated"
    parser.option("--describe", None, text, nargs=2, action="append", metavar=("CLASS", "SENTENCE"))
    parser.option("--toxic-label", None, "with --model toxicity, the label of the comments that were removed")
    parser.flag("--resume", "go on from the last checkpoint in --out")
    _add_training(parser, model=None, max_length=None)
    shared.add_seed(parser)


def _compare(parser: Parser) -> None:
    parser.add_argument("data", metavar="DATA", help=shared.DATA)
    text = "default, self-training, solved, frozen, setfit, a transform, INV, SIB, adaptive-SentMix, paper and more"
    parser.option("--recipes", ["default", "frozen", "SentMix"], text, nargs="+")
    parser.option("--rows-per-class", 10, "the label budget", count)
    parser.option("--seeds", 5, "runs of each recipe", count)
    parser.option("--test-rows", 2000, "the most test rows to score", count)
    parser.option("--out", Path("runs/compare"), "the folder for results; a rerun resumes from it", Path)
    _add_training(parser, SMALL_ENCODER, max_length=128, steps=150, batch_size=16)
