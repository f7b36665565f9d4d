"""The command that runs a server."""

from __future__ import annotations

from sibyl_hf.cli.arguments import shared
from sibyl_hf.cli.arguments.parser import Commands, at_least, count


def add_commands(commands: Commands) -> None:
    parser = commands.add("serve", "serve:serve", "serve the Perspective API's protocol from a local model")
    shared.add_toxicity_model(parser)
    parser.option("--host", "127.0.0.1", "the address to listen on; any but loopback needs a key")
    parser.option("--port", 8000, "the port", at_least(0))
    parser.option("--key", None, "the key that clients must send (default: $SIBYL_API_KEY, which ps does not show)")
    parser.option("--queue", 256, "requests that may wait before the server answers 429", count)
