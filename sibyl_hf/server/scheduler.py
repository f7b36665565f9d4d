"""Share one model fairly among callers on any number of threads."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from itertools import islice
from operator import attrgetter
from threading import Condition, Thread
from typing import NamedTuple, Self

from sibyl_hf.server.job import Job
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.results import Result, Window
from sibyl_hf.toxicity.scorers import ScorerError

QUEUE_SIZE = 256
SHORT_LANE_BYTES = 4000
"""What short jobs get of a turn: about 1,000 tokens, past which a larger batch is hardly faster on a CPU."""
LONG_LANE_BYTES = 700
"""What long jobs get of a turn: about two full windows. Every short job waits through this."""
IMPATIENT_SECONDS = 2.0
"""For how long the newest jobs go first, after a caller has given up on a short one."""


class QueueFullError(RuntimeError):
    """The queue is full, and this was the largest job."""


class _Share(NamedTuple):
    """A job's windows in one turn."""

    job: Job
    windows: list[Window]


class Scheduler:
    """Runs a detector on one thread, in short turns that many callers' windows share.

    A turn has two lanes. One takes short jobs in their order of arrival. The other takes a few windows of the long
    jobs, so that a short comment passes long ones, and no stream of short ones stops a long one.

    While callers are giving up on short jobs, the newest go first. The oldest would be given up during their turn, and
    under lasting overload nobody would get an answer.

    Args:
        detector: What judges the texts. Nothing else should call it, or its model, meanwhile.
        capacity: How many jobs may be unfinished at once. Past that, the largest fails with `QueueFullError`.

    Example:
        >>> from sibyl_hf import ToxicityDetector
        >>> with Scheduler(ToxicityDetector(lambda texts: [0.9] * len(texts))) as scheduler:
        ...     scheduler(["You fool."])[0]["label"]
        'toxic'
    """

    def __init__(self, detector: ToxicityDetector, capacity: int = QUEUE_SIZE) -> None:
        self.detector = detector
        self._capacity = capacity
        self._jobs: list[Job] = []  # The oldest comes first.
        self._closed = False
        self._impatient_until = 0.0
        self._changed = Condition()
        self._worker = Thread(target=self._work, name="sibyl-scheduler", daemon=True)
        self._worker.start()

    def __call__(self, texts: Sequence[str], language: str | None = None, **options: object) -> list[Result]:
        """`submit`, and wait for the results."""
        return self.submit(texts, language, **options).result()

    def submit(self, texts: Sequence[str], language: str | None = None, **options: object) -> Future[list[Result]]:
        """Queue some texts as one job. Cancelling the future drops whatever is left of it.

        Args:
            texts: The texts. The future gets one result for each, in order.
            language: The texts' language, if it is not to be detected.
            options: The detector's options for this job, such as `method` and `explain`.
        """
        job = Job(self.detector, [texts] if isinstance(texts, str) else texts, language, options)
        with self._changed:
            if self._closed:
                raise RuntimeError("The scheduler is closed.")
            self._forget_finished()
            self._jobs.append(job)
            if len(self._jobs) > self._capacity:
                # Refusing the newcomer instead would let long comments that fill the queue shut out short ones.
                largest = max(reversed(self._jobs), key=attrgetter("remaining"))
                self._jobs.remove(largest)
                _fail(largest, QueueFullError("The queue is full. Try again shortly."))
            self._changed.notify()
        return job.future

    @property
    def waiting(self) -> int:
        """How many jobs are unfinished."""
        return len(self._unfinished())

    def close(self) -> None:
        """Cancel the unfinished jobs, and wait for the turn in progress to end."""
        with self._changed:
            self._closed = True
            for job in self._jobs:
                job.future.cancel()
            self._changed.notify()
        self._worker.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()

    def _unfinished(self) -> list[Job]:
        with self._changed:
            return [job for job in self._jobs if not job.future.done()]

    def _forget_finished(self) -> None:
        if any(job.is_short and job.future.cancelled() for job in self._jobs):
            self._impatient_until = time.monotonic() + IMPATIENT_SECONDS
        self._jobs = self._unfinished()

    def _work(self) -> None:
        while self._wait_for_jobs():
            self._run_turn()

    def _wait_for_jobs(self) -> bool:
        """Return False once the scheduler is closed."""
        with self._changed:
            self._forget_finished()
            self._changed.wait_for(lambda: self._jobs or self._closed)
            return not self._closed

    def _run_turn(self) -> None:
        shares = _plan_turn(self._unfinished(), newest_first=time.monotonic() < self._impatient_until)
        while shares:
            # Only jobs with the same options can share a call to the detector.
            options = shares[0].job.options
            self._judge([share for share in shares if share.job.options == options])
            shares = [share for share in shares if share.job.options != options]

    def _judge(self, shares: list[_Share]) -> None:
        windows = [window for share in shares for window in share.windows]
        try:
            verdicts = iter(self.detector.judge_windows(windows, **shares[0].job.options))
        except BaseException as error:
            if len(shares) == 1:
                _fail(shares[0].job, error)
                return
            # One text that breaks the scorer must not fail the others in its batch.
            for share in shares:
                self._judge([share])
            return
        for job, own in shares:
            job.record(list(islice(verdicts, len(own))))
            if job.is_handed_out:
                _finish(job)


def _plan_turn(jobs: list[Job], newest_first: bool) -> list[_Share]:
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


def _deal(jobs: list[Job], room: int) -> list[_Share]:
    """Take windows from the jobs in order, until the room is used up."""
    shares = []
    for job in jobs:
        if room <= 0:
            break
        with _errors_go_to(job):
            windows, spent = job.take(room)
            shares.append(_Share(job, windows))
            room -= spent
    return shares


@contextmanager
def _errors_go_to(job: Job) -> Iterator[None]:
    """Hand an error to the job's caller, so that the worker lives on."""
    try:
        yield
    except BaseException as error:
        _fail(job, error)


def _finish(job: Job) -> None:
    with _errors_go_to(job):
        job.future.set_result(job.results())


def _fail(job: Job, error: BaseException) -> None:
    if not isinstance(error, Exception):
        # A tokenizer written in Rust panics with a BaseException, which no caller expects.
        error = ScorerError(f"The scorer stopped with {type(error).__name__}.")
    with suppress(InvalidStateError):  # The caller has cancelled it.
        job.future.set_exception(error)
