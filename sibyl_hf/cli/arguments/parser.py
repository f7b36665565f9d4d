"""A parser whose mistakes take one line, and the types of its values."""

from __future__ import annotations

import csv
import io
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Sequence
from typing import Any, NoReturn


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")

    def option(self, flag: str, default: object, text: str, kind: Callable[[str], object] = str, **more: Any) -> None:
        """Add an option that takes a value. Its help shows the default."""
        if default is not None:
            shown = " ".join(default) if isinstance(default, list) else default
            text = f"{text} (default: {shown})"
        self.add_argument(flag, default=default, type=kind, help=text, **more)

    def flag(self, flag: str, text: str) -> None:
        """Add an option that is on or off."""
        self.add_argument(flag, action="store_true", help=text)


class Commands:
    """The subcommands of `sibyl`."""

    def __init__(self, root: Parser) -> None:
        self._subparsers = root.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add(self, name: str, run: str, text: str) -> Parser:
        """Add a command. With `run="files:augment"`, `sibyl_hf.cli.files.augment(args)` does its work."""
        parser = self._subparsers.add_parser(name, help=text, description=text)
        parser.set_defaults(run=run)
        return parser


def at_least(least: int) -> Callable[[str], int]:
    def integer(text: str) -> int:
        if int(text) < least:
            raise ArgumentTypeError(f"must be at least {least}")
        return int(text)

    return integer


count = at_least(1)


def share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError("must be between 0 and 1")
    return float(text)


def class_names(text: str) -> list[str] | int:
    """The number of classes, or their names as a row of CSV: a name with a comma in it stands in double quotes."""
    if text.isdigit():
        return int(text)
    return [name.strip() for row in csv.reader(text.splitlines(), skipinitialspace=True) for name in row]


def spelled_class_names(names: Sequence[str]) -> str:
    """What `class_names` reads back."""
    row = io.StringIO()
    csv.writer(row, lineterminator="").writerow(names)
    return row.getvalue()
