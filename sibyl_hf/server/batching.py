"""Score concurrent requests together."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable
from itertools import islice
from typing import Any

from sibyl_hf.server.protocol import ApiError

_CHARACTERS_A_BATCH = 40_000
Results = list[dict[str, Any]]


class Batcher:
    """While the model works on one batch, the next one gathers in a bounded queue."""

    def __init__(self, score: Callable[[list[str]], Results], capacity: int) -> None:
        self._score = score
        self._queue: asyncio.Queue[tuple[list[str], asyncio.Future[Results]]] = asyncio.Queue(capacity)

    async def submit(self, texts: list[str]) -> Results:
        answer = asyncio.get_running_loop().create_future()
        try:
            self._queue.put_nowait((texts, answer))
        except asyncio.QueueFull:
            raise ApiError("The server's queue is full. Try again shortly.", 429) from None
        return await answer

    async def run(self) -> None:
        while True:
            jobs = [await self._queue.get()]
            size = len(jobs[0][0][0])
            while size < _CHARACTERS_A_BATCH and not self._queue.empty():
                jobs.append(self._queue.get_nowait())
                size += len(jobs[-1][0][0])
            try:
                results = iter(await asyncio.to_thread(self._score, [text for texts, _ in jobs for text in texts]))
            except Exception as error:
                # The message and the traceback could quote a comment.
                logging.getLogger(__name__).error("Scoring failed with %s.", type(error).__name__)
                results = None
            for texts, answer in jobs:
                own = None if results is None else list(islice(results, len(texts)))
                if answer.done():
                    continue
                if own is None:
                    answer.set_exception(ApiError("Scoring failed.", 500))
                else:
                    answer.set_result(own)
