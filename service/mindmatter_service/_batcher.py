"""All live work, for every model and from both transports, goes through one queue to the engine's lanes."""

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from mindmatter._bundle.assets import Graphs
from mindmatter._inference.engine import BATCH_TOKENS, Engine
from mindmatter._inference.plans import Outputs, Work

from . import _metrics


@dataclass(eq=False)
class _Job:
    graphs: Graphs
    inputs: Sequence[list[int]]
    outputs: list[Any]
    waiting: dict[int, list[int]]  # indices into `inputs`, by length
    unanswered: int
    future: Future[Outputs] = field(default_factory=Future)

    def take(self, length: int) -> int:
        index = self.waiting[length].pop()
        if not self.waiting[length]:
            del self.waiting[length]
        return index


def yield_to_requests() -> None:
    """Lower this thread's priority. Only Linux has one per thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), os.getpriority(os.PRIO_PROCESS, 0) + 10)


class Batcher:
    """There is no timer: a batch takes whatever arrived while the one before it ran."""

    def __init__(
        self,
        open_engine: Callable[[Graphs], Engine],
        first: Sequence[Graphs],
        max_tokens: int | None = None,
        threads: int = 1,
    ) -> None:
        """The models in `first` are opened now, and any other when it is needed."""
        self._engine_of = cache(open_engine)
        self._max_tokens = max_tokens
        self._jobs: deque[_Job] = deque()
        self._changed = threading.Condition()
        self._filling = threading.Lock()  # not `_changed`, or opening a model would hold up `submit`
        self._closed, self._running = False, 0
        self.engine, *_ = map(self._engine_of, first)
        self._threads = [threading.Thread(target=self._work, daemon=True) for _ in range(threads)]
        for thread in self._threads:
            thread.start()

    @property
    def max_tokens(self) -> int:
        return self._max_tokens or BATCH_TOKENS[self.engine.provider]

    @property
    def alive(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def submit(self, work: Work) -> Future[Outputs]:
        """Outputs in the order of the inputs. Cancel the future to drop what has not run yet."""
        waiting: dict[int, list[int]] = {}
        for index, ids in enumerate(work.inputs):
            waiting.setdefault(len(ids), []).append(index)
        job = _Job(work.graphs, work.inputs, [None] * len(work.inputs), waiting, len(work.inputs))
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()
        return job.future

    def close(self) -> None:
        """Finish the queue, then stop."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        for thread in self._threads:
            thread.join()

    def _work(self) -> None:
        yield_to_requests()
        while batch := self._next_batch():
            _metrics.batch_size.observe(len(batch))
            self._run(batch)
            self._finish(batch)

    def _next_batch(self) -> list[tuple[_Job, int]]:
        with self._filling:
            with self._changed:
                self._changed.wait_for(self._may_go_on)
                jobs = list(self._jobs)
                self._jobs.rotate(-1)  # requests take turns to lead a batch, so a huge one starves nobody
                self._running += bool(jobs)
            return self._fill([job for job in jobs if job.graphs == jobs[0].graphs]) if jobs else []

    def _may_go_on(self) -> bool:
        self._jobs = deque(job for job in self._jobs if job.waiting and not job.future.done())
        _metrics.queue_depth.set(sum(len(group) for job in self._jobs for group in job.waiting.values()))
        return self._running < self.engine.lanes if self._jobs else self._closed

    def _finish(self, batch: list[tuple[_Job, int]]) -> None:
        with self._changed:
            self._running -= 1
            self._changed.notify()
            for job, _ in batch:
                job.unanswered -= 1
            answered = {job for job, _ in batch if not job.unanswered}
        for job in answered:
            with suppress(InvalidStateError):  # cancelled or failed
                job.future.set_result(job.outputs)

    def _fill(self, jobs: list[_Job]) -> list[tuple[_Job, int]]:
        """The leader's longest input, then any request's nearest to it in length, while padding stays cheap."""
        batch: list[tuple[_Job, int]] = []
        width = lead = max(jobs[0].waiting)
        slack, budget, tokens = *self._limits(jobs[0].graphs), 0
        groups = [(job, length) for job in jobs for length in job.waiting]
        for job, length in sorted(groups, key=lambda group: abs(group[1] - lead)):
            while length in job.waiting:
                padded = max(width, length) * (len(batch) + 1)
                if batch and (padded > budget or padded - tokens - length > slack):
                    break
                batch.append((job, job.take(length)))
                width, tokens = max(width, length), tokens + length
        return batch

    def _limits(self, graphs: Graphs) -> tuple[int, int]:
        """The padding worth adding to a batch, and its padded tokens. Each model leaves the GPU on its own."""
        try:
            engine = self._engine_of(graphs)
        except Exception:  # running the batch will fail its requests with this
            engine = self.engine
        return engine.padding_slack, self._max_tokens or BATCH_TOKENS[engine.provider]

    def _run(self, batch: list[tuple[_Job, int]]) -> None:
        try:
            outputs = self._engine_of(batch[0][0].graphs).run([job.inputs[index] for job, index in batch])
        except Exception as error:
            jobs = {job for job, _ in batch}
            for job in jobs:
                if len(jobs) > 1:  # only the request at fault should fail
                    self._run([part for part in batch if part[0] is job])
                elif not job.future.done():
                    with suppress(InvalidStateError):
                        job.future.set_exception(error)
        else:
            for (job, index), row in zip(batch, outputs, strict=True):
                job.outputs[index] = row
