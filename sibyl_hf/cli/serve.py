"""`sibyl serve`."""

from __future__ import annotations

import os
import socket
from argparse import Namespace
from ipaddress import ip_address

from sibyl_hf.extras import require
from sibyl_hf.toxicity.columns import shared_scorer
from sibyl_hf.toxicity.detector import Options, ToxicityDetector


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def serve(args: Namespace) -> None:
    key = args.key or os.environ.get("SIBYL_API_KEY")
    if not key and not is_loopback(args.host):
        raise ValueError(f"To listen on {args.host!r}, set a key in SIBYL_API_KEY or with --key.")
    if args.port > 65535:
        raise ValueError("--port must be at most 65535.")
    Options(args.method)
    uvicorn, app = require("uvicorn", "serve"), require("sibyl_hf.server.app", "serve")
    detector = ToxicityDetector(shared_scorer(args.model, args.toxic_label), method=args.method)
    # The access log would hold each request's URL, and with it the key.
    config = uvicorn.Config(app.create_app(detector, key, args.queue), access_log=False, log_level="warning", ws="none")
    is_v6 = ":" in args.host
    with socket.create_server((args.host, args.port), family=socket.AF_INET6 if is_v6 else socket.AF_INET) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        print(f"Listening on http://{f'[{args.host}]' if is_v6 else args.host}:{listener.getsockname()[1]}", flush=True)
        uvicorn.Server(config).run([listener])
