"""The three methods: from a request, through the scheduler, to an answer."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Sequence

from starlette.requests import Request

from sibyl_hf.server import moderations, perspective
from sibyl_hf.server.attributes import attribute_scores
from sibyl_hf.server.errors import ApiError, Json, Problem
from sibyl_hf.server.incoming import read_body, unless_abandoned
from sibyl_hf.server.languages import Languages
from sibyl_hf.server.metrics import Metrics
from sibyl_hf.server.scheduler import QueueFullError, Scheduler
from sibyl_hf.server.settings import Settings
from sibyl_hf.server.suggestions import Suggestion
from sibyl_hf.toxicity.language import detect_language
from sibyl_hf.toxicity.perspective import TRUST_LANGUAGES_HEADER
from sibyl_hf.toxicity.results import Result

logger = logging.getLogger(__name__)

_WARM_UP = ["Thank you for the help.", "You are a stupid idiot.", "Vielen Dank für die Hilfe."]
"""These load each stage of the model and the language detector, which would otherwise delay the first clients."""


class Endpoints:
    def __init__(self, scheduler: Scheduler, settings: Settings, metrics: Metrics) -> None:
        self._scheduler = scheduler
        self._settings = settings
        self._metrics = metrics
        # A scorer that is a function tells its attributes only by giving scores.
        self._offered = list(attribute_scores(scheduler(_WARM_UP, explain=False)[0]))

    async def analyze(self, request: Request) -> Json:
        message = perspective.AnalyzeRequest.parse(await read_body(request, perspective.MAX_BODY_BYTES))
        analysis = perspective.Analysis(message, self._offered, self._settings.drop_unsupported_attributes)
        languages = Languages(self._scheduler.detector, message.languages)
        is_trusted = self._settings.trust_languages or request.headers.get(TRUST_LANGUAGES_HEADER) == "true"
        language = languages.readable[0] if is_trusted and languages.readable else None
        results = await self._judge(request, analysis.texts, language)
        self._metrics.comments.labels(results[0]["label"] if languages.is_checked(results[0]) else "unknown").inc()
        return analysis.answer(results, languages)

    async def moderations(self, request: Request) -> Json:
        message = moderations.ModerationRequest.parse(await read_body(request, moderations.MAX_BODY_BYTES))
        results = await self._judge(request, message.texts())
        for result in results:
            self._metrics.comments.labels(result["label"]).inc()
        return message.answer(results, self._settings.model_name)

    async def suggestscore(self, request: Request) -> Json:
        self._check_origin(request)
        suggestion = Suggestion.parse(await read_body(request, perspective.MAX_BODY_BYTES))
        suggestion.check()
        self._metrics.feedback.labels(await self._store(suggestion)).inc()
        language = await asyncio.to_thread(detect_language, suggestion.text)
        return suggestion.answer(language.code)

    async def _judge(self, request: Request, texts: Sequence[str], language: str | None = None) -> list[Result]:
        try:
            return await unless_abandoned(request, self._scheduler.submit(texts, language, explain=False))
        except QueueFullError:
            raise ApiError(Problem.QUEUE_FULL, "The server's queue is full. Try again shortly.") from None

    def _check_origin(self, request: Request) -> None:
        """A browser sends a plain POST without asking first, so any web page could add rows to a keyless server."""
        origin = request.headers.get("origin")
        is_listed = origin in self._settings.origins or "*" in self._settings.origins
        if origin and not is_listed:
            raise ApiError(Problem.ORIGIN_NOT_ALLOWED, "This server takes no feedback from pages of that origin.")

    async def _store(self, suggestion: Suggestion) -> str:
        """Store a decision if the operator wants that, and say what became of it."""
        file = self._settings.feedback
        if file is None or suggestion.do_not_store:
            return "not_wanted"
        is_toxic = suggestion.is_toxic
        if is_toxic is None or suggestion.text.isspace():
            return "no_decision"
        try:
            await asyncio.to_thread(file.add, suggestion.text, is_toxic)
        except OSError as error:
            logger.error("A decision could not be added to %s: %s", file.path, error)
            raise ApiError(Problem.FEEDBACK_NOT_STORED, "The feedback could not be stored.") from None
        return "stored"
