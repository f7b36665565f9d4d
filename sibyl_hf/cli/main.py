"""Parse the command line, run a command, and turn a user's mistake into one line."""

from __future__ import annotations

import os
import re
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from sibyl_hf.cli.arguments import build_parser
from sibyl_hf.data.errors import InputError

_OPTION = re.compile(
    r"\b(task|classes|text_column|label_column|toxic_label|rate|p|copies|threshold|suites|size|rows|budget|max_length)="
)


def as_one_line(error: BaseException) -> str:
    """A library's message, with its Python arguments spelled as options."""
    if isinstance(error, InputError):
        return " ".join(error.on_command_line().split())
    message = re.sub(
        r'=\["(\w+)", "(\w+)"\]|=\[\'(\w+)\', \'(\w+)\'\]',
        lambda m: "=" + ",".join(filter(None, m.groups())),
        str(error),
    )
    message = _OPTION.sub(lambda match: f"--{match[1].replace('_', '-')} ", message)
    return re.sub(r" ([.,:])( |$)", r"\1\2", " ".join(message.split()))


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    # Loading reports about a new classification head would bury the output.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if args.command in ("serve", "toxicity"):
        # PyTorch and oneDNN each keep 1,024 compiled kernels, one a batch shape, which grows to over a gigabyte.
        os.environ.setdefault("LRU_CACHE_CAPACITY", "32")
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    module, function = args.run.split(":")
    try:
        return int(getattr(import_module(f"sibyl_hf.cli.{module}"), function)(args) or 0)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        print(f"sibyl {args.command}: {as_one_line(error)}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
