"""`sibyl serve`."""

from __future__ import annotations

import os
import socket
from argparse import Namespace
from ipaddress import ip_address
from pathlib import Path

from sibyl_hf.cli.progress import show_progress
from sibyl_hf.data.errors import InputError, Option
from sibyl_hf.extras import require
from sibyl_hf.server.feedback import FeedbackFile
from sibyl_hf.server.scheduler import Scheduler
from sibyl_hf.server.settings import Settings
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.options import Options
from sibyl_hf.toxicity.scorers import shared_scorer


def serve(args: Namespace) -> None:
    # Mistakes are found before the model is loaded, which takes seconds.
    options = {"method": args.method, "threshold": args.threshold, "languages": args.languages}
    Options().updated(**options)
    create_app = require("sibyl_hf.server.app", "serve").create_app
    http_server = require("sibyl_hf.server.connections", "serve").http_server
    settings = _settings(args)
    show_progress()
    scorer = shared_scorer(args.model, args.toxic_label)
    detector = ToxicityDetector(scorer, **options)
    with Scheduler(detector, args.queue) as scheduler:
        server = http_server(create_app(scheduler, settings), args.queue)
        with _listener(args.host, args.port) as listener:
            host = f"[{args.host}]" if listener.family == socket.AF_INET6 else args.host
            print(f"Listening on http://{host}:{listener.getsockname()[1]}", flush=True)
            server.run([listener])


def _settings(args: Namespace) -> Settings:
    # A key that was read from a file often ends in a line break, which no header can carry.
    key = (args.key or os.environ.get("SIBYL_API_KEY", "")).strip()
    if not key and not _is_loopback(args.host):
        raise InputError(f"To listen on {args.host!r}, set a key in SIBYL_API_KEY or with ", Option("key"), ".")
    return Settings(
        key=key,
        model_name=f"sibyl-{Path(args.model).name}",  # Clients need not learn the folders above it.
        origins=args.allow_origin or (),
        feedback=FeedbackFile(args.feedback) if args.feedback else None,
        drop_unsupported_attributes=args.drop_unsupported_attributes,
        trust_languages=args.trust_languages,
    )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _listener(host: str, port: int) -> socket.socket:
    listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    # An answer is written in two parts, and the second would otherwise wait 40 ms for the first to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
