"""Offer a file that the server soon deletes, and say so once it is gone."""

import time
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from pathlib import Path

import gradio as gr
from gradio.components import Component
from limits import FILE_LIFETIME, FILE_SECONDS
from page import on, problem
from starlette.middleware import Middleware
from starlette.middleware.base import BaseHTTPMiddleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

CHECK_SECONDS = 5
"""How often the server looks for files to delete, and a page asks whether its file is still there."""
EXPIRED = f"This download has expired, since files are deleted after {FILE_LIFETIME}. Please make it again."


def has_expired(path: str) -> bool:
    """Whether a file is gone, or may go before the next check."""
    try:
        return time.time() - Path(path).stat().st_mtime > FILE_SECONDS - CHECK_SECONDS
    except FileNotFoundError:
        return True


class Download:
    """A download button that gives way to a message when its file expires.

    Attributes:
        path: The file on offer. It is held on the server, so a visitor cannot set it.
        outputs: The components that `offer` and `unchanged` give values for.
    """

    def __init__(self) -> None:
        self.path = gr.State(None)
        self._button = gr.DownloadButton(variant="primary", visible=False)
        self._note = gr.HTML(visible=False)
        self._timer = gr.Timer(CHECK_SECONDS, active=False)
        self.outputs: list[Component] = [self.path, self._button, self._note, self._timer]
        on([self._timer.tick], self._check, inputs=self.path, outputs=self.outputs)

    def keep(self, file: Path) -> str:
        """Copy a file to where Gradio serves it from, and later deletes it. Returns the copy's path."""
        return str(self._button.move_resource_to_block_cache(file))

    def offer(self, path: str, label: str) -> list[object]:
        button = gr.update(value=path, label=label, visible=True)
        return [path, button, gr.update(visible=False), gr.Timer(active=True)]

    def unchanged(self) -> list[object]:
        return [gr.skip() for _ in self.outputs]

    def _check(self, path: str | None) -> list[object]:
        if path and not has_expired(path):
            return self.unchanged()
        note = gr.update(value=problem(EXPIRED), visible=True)
        return [None, gr.update(value=None, visible=False), note, gr.Timer(active=False)]


async def _explain_expiry(request: Request, call_next: Callable[[Request], Awaitable[Response]]) -> Response:
    response = await call_next(request)
    if response.status_code == HTTPStatus.FORBIDDEN and "/gradio_api/file=" in request.url.path:
        return PlainTextResponse(EXPIRED, HTTPStatus.GONE)
    return response


EXPIRED_LINKS = Middleware(BaseHTTPMiddleware, dispatch=_explain_expiry)
"""Gradio answers a link to a deleted file with a bare 403. This gives the reason instead."""
