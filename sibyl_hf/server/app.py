"""The HTTP routes."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from secrets import compare_digest
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from sibyl_hf.server.batching import Batcher, Results
from sibyl_hf.server.protocol import Analysis, ApiError, discovery_document, offered_attributes

MAX_BODY_BYTES = 256 * 1024
BODY_SECONDS = 20


def create_app(score: Callable[[list[str]], Results], key: str | None = None, queue_size: int = 256) -> FastAPI:
    """An app around a toxicity pipeline or detector. Without `key`, it accepts any."""
    batcher, offered = Batcher(score, queue_size), offered_attributes(score(["Ready."])[0])

    @asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        worker = asyncio.create_task(batcher.run())
        yield
        worker.cancel()

    app = FastAPI(lifespan=lifespan, docs_url=None, redoc_url=None, openapi_url=None, redirect_slashes=False)

    @app.exception_handler(ApiError)
    async def refuse(_request: Request, error: ApiError) -> JSONResponse:
        headers = {413: {"Connection": "close"}, 429: {"Retry-After": "1"}}.get(error.code)
        return JSONResponse(error.body, error.code, headers)

    @app.exception_handler(HTTPException)
    async def no_route(request: Request, error: HTTPException) -> JSONResponse:
        return await refuse(request, ApiError(error.detail, error.status_code))

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/$discovery/rest")
    async def discovery(request: Request) -> dict[str, Any]:
        return discovery_document(str(request.base_url))

    @app.post("/v1alpha1/comments:analyze")
    async def analyze(request: Request) -> JSONResponse:
        given = request.query_params.get("key") or request.headers.get("x-goog-api-key", "")
        if key and not compare_digest(given.encode(), key.encode()):
            raise ApiError("API key not valid. Please pass a valid API key.")
        analysis = Analysis.parse(await _body(request), offered)
        texts = [analysis.text, *(analysis.text[start:end] for start, end in analysis.spans())]
        return JSONResponse(analysis.response(await batcher.submit(texts)))

    return app


async def _body(request: Request) -> bytes:
    too_large = ApiError(f"The request is larger than {MAX_BODY_BYTES} bytes.", 413)
    if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > MAX_BODY_BYTES:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise ApiError("The request's body did not arrive.", 408) from None
    return bytes(body)
