"""The commands and their options, one module a family. This imports nothing heavy, so that `--help` is quick.

To add a command, declare it in its family's `add_commands`. Its `run` names the module of `sibyl_hf.cli` and the
function that do the work, which are imported only when the command runs.
"""

from __future__ import annotations

from sibyl_hf import __version__
from sibyl_hf.cli.arguments import files, probe, serve, train
from sibyl_hf.cli.arguments.parser import Commands, Parser

FAMILIES = (train, files, probe, serve)
"""In the order in which `--help` lists their commands."""


def build_parser() -> Parser:
    root = Parser(prog="sibyl", description="Label-aware augmentation, few-label training and toxicity scoring.")
    root.add_argument("--version", action="version", version=f"sibyl-hf {__version__}")
    commands = Commands(root)
    for family in FAMILIES:
        family.add_commands(commands)
    return root
