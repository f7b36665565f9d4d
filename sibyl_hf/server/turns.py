"""Decide whose windows the model reads next."""

from __future__ import annotations

from operator import attrgetter
from typing import NamedTuple

from sibyl_hf.server.job import Job
from sibyl_hf.toxicity.results import Window

SHORT_LANE_BYTES = 4000
"""What short jobs get of a turn: about 1,000 tokens, past which a larger batch is hardly faster on a CPU."""
LONG_LANE_BYTES = 700
"""What long jobs get of a turn: about two full windows. Every short job waits through this."""


class Share(NamedTuple):
    """A job's windows in one turn."""

    job: Job
    windows: list[Window]


def plan_turn(jobs: list[Job], newest_first: bool) -> list[Share]:
    """Deal out one turn among the jobs, which come oldest first."""
    short = [job for job in jobs if job.is_short]
    long = [job for job in jobs if not job.is_short]
    # Ordering the short jobs by size as well would make the longer of them wait many turns under load.
    shares = _deal(short[::-1] if newest_first else short, SHORT_LANE_BYTES)
    shares += _deal(sorted(long, key=attrgetter("remaining")), LONG_LANE_BYTES)
    # Each lane's oldest job gets at least one window, so that others cannot hold it up for ever.
    for oldest in short[:1] + long[:1]:
        if all(share.job is not oldest for share in shares):
            shares += _deal([oldest], room=1)
    return shares


def _deal(jobs: list[Job], room: int) -> list[Share]:
    """Take windows from the jobs in order, until the room is used up."""
    shares = []
    for job in jobs:
        if room <= 0:
            break
        with job.failing_on_error():
            windows, spent = job.take(room)
            shares.append(Share(job, windows))
            room -= spent
    return shares
