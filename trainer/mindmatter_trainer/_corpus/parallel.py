"""One job over a stream of documents, on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeVar

from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from mindmatter._cores import usable_cores
from mindmatter._errors import InputError, MindmatterError
from mindmatter._io.output import sized_chunks
from mindmatter._lexicon.lexicon import load_lexicon

from .._progress import STDERR, say

D = TypeVar("D")
T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 30
_CHUNK_CHARACTERS = 60_000


@contextmanager
def dask_client(scheduler: str) -> Iterator[Any]:
    from distributed import Client

    try:
        client = Client(scheduler, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"The Dask scheduler at {scheduler} has no workers.")
        yield client


@dataclass(frozen=True)
class Workers:
    count: int | None = None
    scheduler: str | None = None

    def map(
        self,
        job: Callable[[list[D]], T],
        documents: Iterable[D],
        prepare: Callable[[], object],
        size_of: Callable[[Any], int] = len,
    ) -> Iterator[T]:
        """The job's result for each chunk, in order. `prepare` loads what the job needs, once for all local workers."""
        chunks = sized_chunks(documents, _CHUNK_CHARACTERS, lambda document: size_of(document) + 20)
        columns = (SpinnerColumn(), TextColumn("{task.completed:,.0f} documents"), TimeElapsedColumn())
        with (
            self._executor(prepare) as (executor, slots),
            Progress(*columns, console=STDERR, transient=True) as progress,
        ):
            bar, told = progress.add_task("", total=None), time.monotonic()
            submitted = ((executor.submit(job, chunk), len(chunk)) for chunk in chunks)
            pending = deque(islice(submitted, 3 * slots))  # few chunks are in flight, so memory stays flat
            while pending:
                future, count = pending.popleft()
                yield future.result()
                pending.extend(islice(submitted, 1))
                progress.advance(bar, count)
                if not STDERR.is_terminal and time.monotonic() > told + _SECONDS_BETWEEN_LINES:
                    say(f"{progress.tasks[0].completed:,.0f} documents")
                    told = time.monotonic()

    @contextmanager
    def _executor(self, prepare: Callable[[], object]) -> Iterator[tuple[Executor, int]]:
        if self.scheduler:
            with dask_client(self.scheduler) as client:
                yield client.get_executor(pure=False), sum(client.nthreads().values())
            return
        prepare(), load_lexicon()
        count, others = self.count or usable_cores(), set(multiprocessing.active_children())
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        executor = ProcessPoolExecutor(count, context, initializer=_follow_parent)
        try:
            with _ctrl_c_held_back():  # Python would swallow one that came during a fork
                executor.submit(int)  # fork now, before the progress display starts its thread
            yield executor, count
        except BaseException as error:
            with _ctrl_c_held_back():
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()  # or the exit would wait for its chunk, however long
            if isinstance(error, BrokenExecutor):
                raise MindmatterError("A worker was killed, perhaps for lack of memory. Try fewer --workers.") from None
            raise
        finally:
            executor.shutdown(cancel_futures=True)


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # which alone is ever interrupted
        yield
        return
    pressed = []
    usual = signal.signal(signal.SIGINT, lambda *_: pressed.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if pressed:
        signal.raise_signal(signal.SIGINT)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=lambda: (parent.join(), os._exit(1)), daemon=True).start()  # type: ignore[func-returns-value]
