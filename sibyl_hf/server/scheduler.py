"""Share one model fairly among callers on any number of threads."""

from __future__ import annotations

import time
from collections.abc import Sequence
from concurrent.futures import Future
from itertools import islice
from operator import attrgetter
from threading import Condition, Thread
from typing import Self

from sibyl_hf.server.job import Job
from sibyl_hf.server.turns import Share, plan_turn
from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.results import Result

QUEUE_SIZE = 256
IMPATIENT_SECONDS = 2.0
"""For how long the newest jobs go first, after a caller has given up on a short one."""


class QueueFullError(RuntimeError):
    """The queue is full, and this was the largest job."""


class Scheduler:
    """Runs a detector on one thread, in short turns that many callers' windows share.

    A turn has two lanes. One takes short jobs in their order of arrival. The other takes a few windows of the long
    jobs, so that a short comment passes long ones, and no stream of short ones stops a long one.

    While callers are giving up on short jobs, the newest go first. The oldest would be given up during their turn, and
    under lasting overload nobody would get an answer.

    Args:
        detector: What judges the texts. Nothing else should call it, or its model, meanwhile.
        capacity: How many jobs may be unfinished at once. Past that, the largest fails with `QueueFullError`.

    Examples:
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
                largest.fail(QueueFullError("The queue is full. Try again shortly."))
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
        shares = plan_turn(self._unfinished(), newest_first=time.monotonic() < self._impatient_until)
        while shares:
            # Only jobs with the same options can share a call to the detector.
            options = shares[0].job.options
            self._judge([share for share in shares if share.job.options == options])
            shares = [share for share in shares if share.job.options != options]

    def _judge(self, shares: list[Share]) -> None:
        windows = [window for share in shares for window in share.windows]
        try:
            verdicts = iter(self.detector.judge_windows(windows, **shares[0].job.options))
        except BaseException as error:
            if len(shares) == 1:
                shares[0].job.fail(error)
                return
            # One text that breaks the scorer must not fail the others in its batch.
            for share in shares:
                self._judge([share])
            return
        for job, own in shares:
            job.record(list(islice(verdicts, len(own))))
            if job.is_handed_out:
                job.finish()
