"""The command that runs a server."""

from __future__ import annotations

import re
from argparse import ArgumentTypeError

from sibyl_hf.cli.arguments import shared
from sibyl_hf.cli.arguments.parser import Commands, at_least, count, share

_HIGHEST_PORT = 65535


def port(text: str) -> int:
    if at_least(0)(text) > _HIGHEST_PORT:
        raise ArgumentTypeError(f"must be at most {_HIGHEST_PORT}")
    return int(text)


def origin(text: str) -> str:
    """An origin as browsers spell it. One with a path, or without a scheme, would silently match no page."""
    spelled = text.lower().removesuffix("/")
    if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[^/*\s]+", spelled):
        raise ArgumentTypeError("must be a scheme and a host, such as https://forum.example, or * for any")
    return spelled


def add_commands(commands: Commands) -> None:
    parser = commands.add("serve", "serve:serve", "serve Perspective's and OpenAI's moderation APIs from a local model")
    shared.add_toxicity_model(parser)
    parser.option("--threshold", None, "the toxicity from which a comment is flagged (default: the model's)", share)
    parser.option("--languages", None, "the languages that the model reads, as in en,de (default: its own, or en)")
    parser.option("--host", "127.0.0.1", "the address to listen on; any but loopback needs a key")
    parser.option("--port", 8000, "the port", port)
    parser.option("--key", None, "the key that clients must send (default: $SIBYL_API_KEY, which ps does not show)")
    parser.option("--queue", 256, "requests that may wait before the server answers 429", count)
    parser.option("--allow-origin", None, "a web origin whose pages may call; may be repeated", origin, action="append")
    parser.option("--feedback", None, "a .jsonl file to add moderators' decisions to (default: nothing is stored)")
    parser.flag("--drop-unsupported-attributes", "leave out attributes that the model lacks, instead of refusing")
    parser.flag("--trust-languages", "score a comment in the language that its request names, without detecting it")
