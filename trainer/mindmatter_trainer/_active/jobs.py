"""Slow work beside the page: one fine-tuning at a time, which can be watched and cancelled."""

import queue
import time
from collections.abc import Callable

from mindmatter._errors import MindmatterError

from .._progress import say, step_watcher


class _Cancelled(MindmatterError):
    pass


class Jobs:
    def __init__(self) -> None:
        self._queue: queue.Queue[Callable[[], str | None]] = queue.Queue()
        self.running = self._cancelled = False
        self.outcome: str | None = None  # of the last job, until the labels change
        self.share_done = 0.0
        self.seconds_left: int | None = None
        self._first_step: tuple[int, float] | None = None

    def start(self, job: Callable[[], str | None]) -> None:
        if not self.running:
            self.running, self._cancelled, self.outcome = True, False, None
            self.share_done, self.seconds_left, self._first_step = 0.0, None, None
            self._queue.put(job)

    def cancel(self) -> None:
        self._cancelled = True

    def work(self, alive: Callable[[], bool], when_idle: Callable[[], bool]) -> None:
        """Run on the main thread, where Ctrl-C can stop a job. `when_idle` says whether it has more to do."""
        has_more, token = True, step_watcher.set(self._watch)
        try:
            while alive():
                try:
                    self._run(self._queue.get(timeout=0.2))
                except queue.Empty:
                    has_more = has_more and when_idle()
        finally:
            step_watcher.reset(token)

    def _run(self, job: Callable[[], str | None]) -> None:
        try:
            self.outcome = job()
        except _Cancelled:
            self.outcome = "Training was cancelled. Your labels, and any earlier model, are kept."
        except (MindmatterError, OSError) as error:
            self.outcome = f"No model was trained. {error}"
        if self.outcome:
            say(self.outcome)
        self.running = False

    def _watch(self, done: int, total: int) -> None:
        if self._cancelled:
            raise _Cancelled
        self.share_done = done / total
        if self._first_step is None or done <= self._first_step[0]:
            self._first_step = done, time.monotonic()
        else:
            first, started = self._first_step
            self.seconds_left = round((time.monotonic() - started) / (done - first) * (total - done))
