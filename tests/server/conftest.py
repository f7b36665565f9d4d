"""Real servers on loopback, around scorers that are functions."""

import socket
import threading
from contextlib import ExitStack

import httpx
import pytest
from server_helpers import KEY, by_keywords, wait_until

from sibyl_hf import ToxicityDetector
from sibyl_hf.server.app import create_app
from sibyl_hf.server.connections import http_server
from sibyl_hf.server.scheduler import Scheduler
from sibyl_hf.server.settings import Settings


def _start(stack, scorer=by_keywords, queue=256, options=None, key=KEY, **settings):
    scheduler = stack.enter_context(Scheduler(ToxicityDetector(scorer, **{"method": "base"} | (options or {})), queue))
    server = http_server(create_app(scheduler, Settings(key=key, **settings)), queue)
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    thread = threading.Thread(target=server.run, args=([listener],))
    thread.start()
    stack.callback(thread.join)
    stack.callback(setattr, server, "should_exit", True)
    wait_until(lambda: server.started)
    # There is no TLS here, and loading the certificates would take longer than most tests.
    client = httpx.Client(base_url=url, params={"key": KEY}, timeout=30, trust_env=False, verify=False)
    client.url = url
    client.scheduler = scheduler
    return stack.enter_context(client)


@pytest.fixture
def start():
    """A function that starts a server for one test, and returns a client that has its key."""
    with ExitStack() as stack:
        yield lambda *args, **settings: _start(stack, *args, **settings)


@pytest.fixture(scope="module")
def server():
    with ExitStack() as stack:
        yield _start(stack)
