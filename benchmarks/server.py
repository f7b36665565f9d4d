"""Load `sibyl serve` on loopback, and then toxic-bert's stock pipeline behind a plain FastAPI route.

python benchmarks/server.py WIKI_TALK

It starts each server itself, takes about two and a half minutes, and prints Markdown tables. The times are wall-clock
times, so the machine should be otherwise idle.
"""

from __future__ import annotations

import argparse
import asyncio
import os
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import aiohttp
import datasets
import numpy as np
import psutil

from sibyl_hf.evaluation.comparison_table import markdown_table
from sibyl_hf.server.perspective import MAX_TEXT_BYTES

OURS = [sys.executable, "-m", "sibyl_hf", "serve", "--port", "0"]
STOCK = [sys.executable, str(Path(__file__).with_name("stock_server.py"))]
BUSY_CLIENTS = 32
CALM_CLIENTS = 8
OVERLOAD_CLIENTS = 500
"""About twice what the default queue holds."""
OVERLOAD_LONG_CLIENTS = 20
OVERLOAD_ROUNDS = 4
RETRY_SECONDS = 1
"""What the server's 429 asks for."""
PATIENCE_SECONDS = 60
OVERLOAD_PATIENCE_SECONDS = 2
"""Under overload, clients give up on slow answers, as real ones do."""
NO_ANSWER = 0


class Server(NamedTuple):
    url: str
    process: psutil.Process


class Traffic(NamedTuple):
    """Comments as they come, and the same comments joined into the longest ones that Perspective takes."""

    ordinary: list[str]
    long: list[str]


@dataclass
class Tally:
    """What one group of clients saw. `waits` holds the seconds to each successful answer."""

    waits: list[float] = field(default_factory=list)
    statuses: Counter[int] = field(default_factory=Counter)
    seconds: float = 0.0

    @property
    def rate(self) -> float:
        return len(self.waits) / self.seconds

    def milliseconds(self, percentile: float) -> str:
        return f"{1000 * np.percentile(self.waits, percentile):,.0f}" if self.waits else "none"


class Figures(NamedTuple):
    busy: Tally
    calm: Tally
    long: Tally


def traffic_of(data: str) -> Traffic:
    comments = datasets.load_dataset(data, split="test").shuffle(seed=0)["text"]
    ordinary = [text for text in comments if text.strip() and len(text.encode()) <= MAX_TEXT_BYTES]
    joined = "\n".join(reversed(ordinary)).encode()
    starts = range(0, len(joined) - MAX_TEXT_BYTES, MAX_TEXT_BYTES)
    return Traffic(ordinary, [joined[at : at + MAX_TEXT_BYTES].decode(errors="ignore") for at in starts])


@contextmanager
def started(command: Sequence[str], threads: int | None) -> Iterator[Server]:
    """Run a server. Without `threads`, it chooses how many to use, whatever this shell has set."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    environment.pop("SIBYL_API_KEY", None)
    if threads:
        environment["OMP_NUM_THREADS"] = str(threads)
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            assert process.stdout is not None
            announcement = process.stdout.readline()
            if not announcement:
                raise SystemExit(f"This server did not start: {' '.join(command)}")
            yield Server(announcement.split()[-1], psutil.Process(process.pid))
        finally:
            process.kill()


async def load(server: Server, texts: Sequence[str], clients: int, seconds: float, patience: float) -> Tally:
    """Each client sends a comment as soon as it has its last answer. The clock runs until the last answer of all."""
    tally = Tally()
    pending = cycle(texts)
    began = time.perf_counter()

    async def client(session: aiohttp.ClientSession) -> None:
        while time.perf_counter() - began < seconds:
            sent = time.perf_counter()
            status = await _status_of(session, next(pending))
            tally.statuses[status] += 1
            if status == HTTPStatus.OK:
                tally.waits.append(time.perf_counter() - sent)
            elif status == HTTPStatus.TOO_MANY_REQUESTS:
                await asyncio.sleep(RETRY_SECONDS)

    connector = aiohttp.TCPConnector(limit=0)
    timeout = aiohttp.ClientTimeout(total=patience)
    async with aiohttp.ClientSession(server.url, connector=connector, timeout=timeout) as session:
        await asyncio.gather(*(client(session) for _ in range(clients)))
    tally.seconds = time.perf_counter() - began
    return tally


async def _status_of(session: aiohttp.ClientSession, text: str) -> int:
    body = {"comment": {"text": text}, "languages": ["en"], "requestedAttributes": {"TOXICITY": {}}, "doNotStore": True}
    try:
        async with session.post("/v1alpha1/comments:analyze", json=body) as response:
            await response.read()
            return response.status
    except (TimeoutError, aiohttp.ClientError):
        return NO_ANSWER


async def measure(server: Server, traffic: Traffic, seconds: float) -> Figures:
    # The two loads draw on different comments, so that no cache can help the second.
    half = len(traffic.ordinary) // 2
    busy = await load(server, traffic.ordinary[:half], BUSY_CLIENTS, seconds, PATIENCE_SECONDS)
    calm, long = await asyncio.gather(
        load(server, traffic.ordinary[half:], CALM_CLIENTS, seconds, PATIENCE_SECONDS),
        load(server, traffic.long, 1, seconds, PATIENCE_SECONDS),
    )
    return Figures(busy, calm, long)


async def overload_table(server: Server, traffic: Traffic, seconds: float) -> str:
    rows = [("Before", "", "", "", _megabytes(server))]
    for number in range(OVERLOAD_ROUNDS):
        tallies = await asyncio.gather(
            load(
                server, traffic.ordinary[number::OVERLOAD_ROUNDS], OVERLOAD_CLIENTS, seconds, OVERLOAD_PATIENCE_SECONDS
            ),
            load(server, traffic.long, OVERLOAD_LONG_CLIENTS, seconds, OVERLOAD_PATIENCE_SECONDS),
        )
        statuses = sum((tally.statuses for tally in tallies), Counter[int]())
        answered, refused, unanswered = (
            statuses[code] for code in (HTTPStatus.OK, HTTPStatus.TOO_MANY_REQUESTS, NO_ANSWER)
        )
        rows.append((f"Round {number + 1}", f"{answered:,}", f"{refused:,}", f"{unanswered:,}", _megabytes(server)))
    return markdown_table(("Overload", "Answered", "Refused with 429", "Given up", "Memory, MB"), rows)


def _megabytes(server: Server) -> str:
    return f"{server.process.memory_info().rss / 2**20:,.0f}"


def speed_table(figures: dict[str, Figures], baseline: float) -> str:
    header = (
        "Server",
        f"{BUSY_CLIENTS} clients: answers/s",
        "Against the faster stock",
        f"{CALM_CLIENTS} clients beside 20 KB comments: median, ms",
        "99th percentile, ms",
        "20 KB comments: median, ms",
        "Errors",
    )
    rows = []
    for name, (busy, calm, long) in figures.items():
        statuses = busy.statuses + calm.statuses + long.statuses
        errors = f"{statuses.total() - statuses[HTTPStatus.OK]} of {statuses.total():,}"
        waits = (calm.milliseconds(50), calm.milliseconds(99), long.milliseconds(50))
        rows.append((name, f"{busy.rate:.1f}", f"{busy.rate / baseline:.1f}x", *waits, errors))
    return markdown_table(header, rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", help="a dataset folder or a Hub name, whose test split has comments in `text`")
    parser.add_argument("--seconds", type=float, default=12, help="the length of each load (default: 12)")
    parser.add_argument("--threads", type=int, help="PyTorch's threads in our server (default: its own choice)")
    args = parser.parse_args()
    traffic = traffic_of(args.data)

    with started(OURS, args.threads) as server:
        ours = asyncio.run(measure(server, traffic, args.seconds))
        overload = asyncio.run(overload_table(server, traffic, args.seconds / 3))
    # FastAPI runs a plain route on many threads at once, so PyTorch's own threads may only get in their way.
    stock = {}
    for name, threads in (("Stock pipeline", None), ("Stock pipeline, one thread a request", 1)):
        with started(STOCK, threads) as server:
            stock[name] = asyncio.run(measure(server, traffic, args.seconds))

    baseline = max(figures.busy.rate for figures in stock.values())
    print(speed_table({"`sibyl serve`": ours, **stock}, baseline), overload, sep="\n\n")


if __name__ == "__main__":
    main()
