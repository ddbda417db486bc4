"""One job over a stream of documents, on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from mindmatter._cores import usable_cores
from mindmatter._errors import InputError
from mindmatter._lexicon.lexicon import load_lexicon

from .._progress import STDERR
from .tagging import tagger

T = TypeVar("T")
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

    def map(self, job: Callable[[list[str]], T], documents: Iterable[str]) -> Iterator[T]:
        """The job's result for each chunk, in order. Few chunks are in flight, so memory stays flat."""
        columns = (SpinnerColumn(), TextColumn("{task.completed:,.0f} documents"), TimeElapsedColumn())
        with self._executor() as (executor, slots), Progress(*columns, console=STDERR) as progress:
            bar = progress.add_task("", total=None)
            pending: deque[Future[T]] = deque()
            for chunk in _chunks(documents):
                pending.append(executor.submit(job, chunk))
                progress.advance(bar, len(chunk))
                if len(pending) > 3 * slots:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    @contextmanager
    def _executor(self) -> Iterator[tuple[Executor, int]]:
        if self.scheduler:
            with dask_client(self.scheduler) as client:
                yield client.get_executor(pure=False), sum(client.nthreads().values())
            return
        tagger(), load_lexicon()  # loaded once, before the workers are forked
        count = self.count or usable_cores()
        context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
        with ProcessPoolExecutor(count, context, initializer=_follow_parent) as executor:
            executor.submit(int).result()  # fork now, before the progress display starts its thread
            yield executor, count


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if parent := multiprocessing.parent_process():
        threading.Thread(target=lambda: (parent.join(), os._exit(1)), daemon=True).start()  # type: ignore[func-returns-value]


def _chunks(documents: Iterable[str]) -> Iterator[list[str]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append(document)
        size += len(document)
        if size >= _CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
