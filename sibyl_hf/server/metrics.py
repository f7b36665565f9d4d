"""Prometheus metrics. Each label's value comes from a fixed set, so nothing that a client sends can reach one."""

from __future__ import annotations

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from sibyl_hf.server.scheduler import Scheduler

_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 2, 5, 15, 60)
"""0.8 is among them because Coral waits that long."""


class Metrics:
    """One server's metrics, in a registry of their own."""

    def __init__(self, scheduler: Scheduler) -> None:
        self.registry = registry = CollectorRegistry()
        self.requests = Counter(
            "sibyl_requests", "Requests, by route and outcome.", ["route", "outcome"], registry=registry
        )
        self.seconds = Histogram(
            "sibyl_request_seconds", "The time to a successful answer.", ["route"], buckets=_SECONDS, registry=registry
        )
        self.comments = Counter("sibyl_comments", "Comments judged, by label.", ["label"], registry=registry)
        self.feedback = Counter("sibyl_feedback", "Moderators' decisions, by outcome.", ["outcome"], registry=registry)
        waiting = Gauge("sibyl_waiting_requests", "Requests in the queue.", registry=registry)
        waiting.set_function(lambda: scheduler.waiting)
        ProcessCollector(registry=registry)
