"""The HTTP routes."""

from __future__ import annotations

import logging
import time
from collections.abc import Awaitable, Callable
from traceback import extract_tb

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.applications import Starlette
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from sibyl_hf.server.discovery import discovery_document
from sibyl_hf.server.endpoints import Endpoints
from sibyl_hf.server.errors import ApiError, Json, Problem
from sibyl_hf.server.incoming import check_key
from sibyl_hf.server.metrics import Metrics
from sibyl_hf.server.scheduler import Scheduler
from sibyl_hf.server.settings import Settings

logger = logging.getLogger(__name__)

_OPENAI_ROOT = "/v1/"
_CLIENT_LEFT = 499
"""nginx's status for a request whose client has gone. Nobody receives it."""


def create_app(scheduler: Scheduler, settings: Settings) -> Starlette:
    """An ASGI app that answers both protocols from one scheduler. It scores a few texts first, to warm the model."""
    metrics = Metrics(scheduler)
    endpoints = Endpoints(scheduler, settings, metrics)

    async def health(_request: Request) -> Response:
        return JSONResponse({"status": "ok"})

    async def discovery(request: Request) -> Response:
        return JSONResponse(discovery_document(str(request.base_url)))

    async def exposition(request: Request) -> Response:
        check_key(request, settings.key)
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    app = Starlette(
        routes=[
            _method("/v1alpha1/comments:analyze", endpoints.analyze, settings, metrics),
            _method("/v1alpha1/comments:suggestscore", endpoints.suggestscore, settings, metrics),
            _method(f"{_OPENAI_ROOT}moderations", endpoints.moderations, settings, metrics),
            Route("/$discovery/rest", discovery),
            Route("/health", health),
            Route("/metrics", exposition),
        ],
        exception_handlers={ApiError: _refusal, 404: _no_such_path, 405: _wrong_method},  # type: ignore[dict-item]
    )
    app.router.redirect_slashes = False  # A redirect would repeat the URL, and with it the key.
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["GET", "POST"],
            allow_headers=["*"],
            expose_headers=["Retry-After"],
        )
    return app


def _method(path: str, endpoint: Callable[[Request], Awaitable[Json]], settings: Settings, metrics: Metrics) -> Route:
    """A POST route that needs the key, is counted, and lets no exception reach uvicorn's log."""
    name = endpoint.__name__

    async def respond(request: Request) -> Response:
        started = time.perf_counter()
        try:
            check_key(request, settings.key)
            response = JSONResponse(await endpoint(request))
        except ClientDisconnect:
            metrics.requests.labels(name, "abandoned").inc()
            return Response(status_code=_CLIENT_LEFT)
        except Exception as error:
            refusal = error if isinstance(error, ApiError) else _logged(error)
            metrics.requests.labels(name, refusal.problem.name.lower()).inc()
            return await _refusal(request, refusal)
        metrics.requests.labels(name, "ok").inc()
        metrics.seconds.labels(name).observe(time.perf_counter() - started)
        return response

    return Route(path, respond, methods=["POST"])


def _logged(error: Exception) -> ApiError:
    """Log an unexpected error's type and place. Its message could quote a comment."""
    place = extract_tb(error.__traceback__)[-1]
    logger.error("A request failed with %s, at %s:%s.", type(error).__name__, place.filename, place.lineno)
    return ApiError(Problem.INTERNAL_ERROR, "Scoring failed.")


async def _refusal(request: Request, error: ApiError) -> Response:
    is_openai = request.scope["path"].startswith(_OPENAI_ROOT)
    body, status = error.for_openai() if is_openai else error.for_perspective()
    return JSONResponse(body, status, error.headers)


async def _no_such_path(request: Request, _error: Exception) -> Response:
    message = "No such path. Perspective's methods are under /v1alpha1, and OpenAI's is /v1/moderations."
    return await _refusal(request, ApiError(Problem.NOT_FOUND, message))


async def _wrong_method(request: Request, _error: Exception) -> Response:
    return await _refusal(request, ApiError(Problem.METHOD_NOT_ALLOWED, "This path does not take that HTTP method."))
