"""Parse the command line, run a command, and turn a user's mistake into one line."""

from __future__ import annotations

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module

from sibyl_hf.cli.arguments import build_parser
from sibyl_hf.cli.failures import check_model_name, explain

MISTAKE = 2
"""The exit status for a mistake, which argparse uses too."""
_SIGNALLED = 128
"""A shell reports a process that a signal ended as this plus the signal's number."""
_SIGPIPE = 13  # Windows has no `signal.SIGPIPE`.


def main(argv: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(argv)
    _set_environment(args.command)
    # As an exception, the signal lets a command remove its drafts and its lock.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(_SIGNALLED + signal.SIGTERM))
    try:
        return _run(args)
    except KeyboardInterrupt:
        return _SIGNALLED + signal.SIGINT
    except BrokenPipeError:
        # The reader, such as `head`, has had enough. Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _SIGNALLED + _SIGPIPE
    except Exception as error:
        cause = explain(error)
        if cause is None:
            raise
        print(f"sibyl {args.command}: {cause}", file=sys.stderr)
        return MISTAKE


def _run(args: Namespace) -> int:
    if getattr(args, "model", None):
        check_model_name(args.model)
    module, function = args.run.split(":")
    command = getattr(import_module(f"sibyl_hf.cli.{module}"), function)
    return int(command(args) or 0)


def _set_environment(command: str) -> None:
    """Settings that the libraries read as they are imported."""
    # Loading reports about a new classification head would bury the output.
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    if command in ("serve", "toxicity", "predict"):
        # PyTorch and oneDNN each keep 1,024 compiled kernels, one a batch shape, which grows to over a gigabyte.
        os.environ.setdefault("LRU_CACHE_CAPACITY", "32")
        os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "32")
