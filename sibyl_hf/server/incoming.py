"""What every route does with an HTTP request: check its key, read its body, and notice when its client leaves."""

from __future__ import annotations

import asyncio
from concurrent.futures import Future
from secrets import compare_digest
from typing import TypeVar

from starlette.requests import ClientDisconnect, Request

from sibyl_hf.server.errors import ApiError, Problem

BODY_SECONDS = 20
_Value = TypeVar("_Value")


def check_key(request: Request, key: str | None) -> None:
    """Accept the key wherever a client of either protocol puts it."""
    if not key:
        return
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    candidates = [
        request.query_params.get("key", ""),
        request.headers.get("x-goog-api-key", ""),
        token.strip() if scheme.lower() == "bearer" else "",
    ]
    if not any(compare_digest(given.encode(), key.encode()) for given in candidates):
        raise ApiError(Problem.INVALID_API_KEY, "API key not valid. Please pass a valid API key.")


async def read_body(request: Request, max_bytes: int) -> bytes:
    """The body. One that announces too large a size is refused before it is read."""
    _check_size(int(request.headers.get("content-length", 0)), max_bytes)
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                _check_size(len(body), max_bytes)
    except TimeoutError:
        raise ApiError(Problem.REQUEST_TIMEOUT, "The request's body did not arrive in time.") from None
    return bytes(body)


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise ApiError(Problem.REQUEST_TOO_LARGE, f"The request is larger than {max_bytes} bytes.")


async def unless_abandoned(request: Request, work: Future[_Value]) -> _Value:
    """Wait for the work. If the client leaves first, cancel it and raise `ClientDisconnect`."""
    finished = asyncio.wrap_future(work)
    # Once the body has been read, the only message still to come is that the client has left.
    left = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((finished, left), return_when=asyncio.FIRST_COMPLETED)
        if not finished.done():
            raise ClientDisconnect
        return finished.result()
    finally:
        left.cancel()
        finished.cancel()  # This reaches the work too.
