"""Run the app under uvicorn, with limits on what a connection may hold."""

from __future__ import annotations

import asyncio

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_SECONDS = 10
"""How long a client has to read an answer and to send its next request's headers."""
SPARE_CONNECTIONS = 2048
"""How many connections may be open beyond those in the queue."""
SHUTDOWN_SECONDS = 10
"""How long the requests in progress get once the server is told to stop."""


class TimedConnection(H11Protocol):
    """Closes a connection that is idle, that trickles its headers, or that does not read its answer.

    uvicorn's own timer starts only after a first answer, and any byte stops it. The app times the body itself.
    """

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._restart_timer()

    def on_response_complete(self) -> None:
        super().on_response_complete()
        self._restart_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._stop_timer()

    def _stop_timer(self) -> None:
        if self._timer:
            self._timer.cancel()

    def _restart_timer(self) -> None:
        self._stop_timer()
        self._timer = self.loop.call_later(self.timeout_keep_alive, self._close_unless_busy)

    def _close_unless_busy(self) -> None:
        is_being_answered = self.cycle is not None and not self.cycle.response_complete
        has_unread_answer = self.transport.get_write_buffer_size() > 0
        if is_being_answered and not has_unread_answer:
            self._restart_timer()
        else:
            self.transport.abort()


def http_server(app: ASGIApp, queue_size: int) -> uvicorn.Server:
    """A server for the app. Its `run` takes a list of listening sockets."""
    config = uvicorn.Config(
        app,
        http=TimedConnection,
        ws="none",
        timeout_keep_alive=IDLE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        limit_concurrency=queue_size + SPARE_CONNECTIONS,
        # The access log would hold each request's URL, and with it the key.
        access_log=False,
        log_level="warning",
    )
    return uvicorn.Server(config)
