"""One caller's texts, on their way through the model a window at a time."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import contextmanager, suppress
from itertools import islice

from sibyl_hf.toxicity.detector import ToxicityDetector
from sibyl_hf.toxicity.results import Cut, Result, Verdict, Window
from sibyl_hf.toxicity.scorers import ScorerError

SHORT_JOB_BYTES = 1000
"""A job with no more work left than this is short. Most comments are."""
_FIXED_COST = 20
"""Even a text of one letter has special tokens and a place in a batch, which cost about as much as this many bytes."""


def cost(text: str) -> int:
    """The work that a text makes, in bytes. Bytes follow the number of tokens across scripts better than characters."""
    return _FIXED_COST + len(text.encode("utf-8", "replace"))


class Job:
    """Hands out its texts' windows in order, and gathers their verdicts.

    A text is cut into windows only when its turn comes, so a waiting job costs nothing but its texts.

    Attributes:
        future: Gets the results. It stays pending until then, so that the caller can cancel it at any time.
        remaining: The `cost` of the work that is not yet handed out.
    """

    def __init__(
        self, detector: ToxicityDetector, texts: Sequence[str], language: str | None, options: Mapping[str, object]
    ) -> None:
        self.future: Future[list[Result]] = Future()
        self.options = options
        self.remaining = sum(map(cost, texts))
        self._detector = detector
        self._language = language
        self._uncut = deque(texts)
        self._windows: deque[Window] = deque()
        self._cuts: list[Cut] = []
        self._verdicts: list[Verdict] = []

    @property
    def is_short(self) -> bool:
        return self.remaining <= SHORT_JOB_BYTES

    @property
    def is_handed_out(self) -> bool:
        return not self._uncut and not self._windows

    def take(self, budget: int) -> tuple[list[Window], int]:
        """The next windows, and the work that they make. The last of them may pass the budget."""
        taken: list[Window] = []
        spent = 0
        while spent < budget and not self.is_handed_out:
            if self._windows:
                taken.append(self._windows.popleft())
                spent += cost(taken[-1].text)
                self.remaining -= cost(taken[-1].text)
            else:
                spent += self._cut_next_text()
        return taken, spent

    def _cut_next_text(self) -> int:
        """Return the work that no window will account for: a file of foreign texts has none, yet takes time."""
        text = self._uncut.popleft()
        cut = self._detector.cut(text, language=self._language)
        self._cuts.append(cut)
        self._windows.extend(cut.windows)
        self.remaining += sum(cost(window.text) for window in cut.windows) - cost(text)
        return 0 if cut.windows else cost(text)

    def record(self, verdicts: Sequence[Verdict]) -> None:
        """Keep the verdicts on the windows that were taken last."""
        self._verdicts.extend(verdicts)

    def finish(self) -> None:
        """Give the caller one result for each text, once every window has its verdict."""
        verdicts = iter(self._verdicts)
        results = []
        with self.failing_on_error():
            for cut in self._cuts:
                own = list(islice(verdicts, len(cut.windows)))
                results.append(self._detector.assemble(cut, own, **self.options))
            self.future.set_result(results)

    def fail(self, error: BaseException) -> None:
        if not isinstance(error, Exception):
            # A tokenizer written in Rust panics with a BaseException, which no caller expects.
            error = ScorerError(f"The scorer stopped with {type(error).__name__}.")
        with suppress(InvalidStateError):  # The caller has cancelled the job.
            self.future.set_exception(error)

    @contextmanager
    def failing_on_error(self) -> Iterator[None]:
        """Hand an error to the caller, so that the scheduler's thread lives on."""
        try:
            yield
        except BaseException as error:
            self.fail(error)
