"""What the service does, whichever transport asks: the key, the limits, and running a method's plan."""

import asyncio
import hmac
import itertools
import re
import secrets
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import Any

from mindmatter._bundle.bundle import open_bundle
from mindmatter._classifier import read_overrides
from mindmatter._cores import usable_cores
from mindmatter._inference.engine import Engine
from mindmatter._inference.plans import Done, Outputs, Plan, Work, advance
from mindmatter._inference.scorer import Scorer
from mindmatter._text.linker import load_linker

from . import _metrics
from ._admission import LARGE_REPLY, Admission
from ._answers import INLINE_WORK, Cost, Models
from ._batcher import Batcher, yield_to_requests
from ._methods import Method
from ._refusals import Refusal, check_limit
from ._replies import Reply
from ._requests import Request
from ._settings import Settings

Step = Work | Done[bytes]
Gone = Callable[[], Awaitable[object]]

DRAIN_SECONDS = 25
_REQUEST_ID = re.compile(r"[\w.:/+=-]{1,128}", re.ASCII)


def open_models(settings: Settings) -> Models:
    bundle, linker = open_bundle(settings.model), load_linker()
    scorer = Scorer(bundle, not settings.no_table, read_overrides(settings.overrides, bundle))
    scorer.tokens.encode(["warm"])
    threads = max(1, usable_cores() // settings.workers)
    batcher = Batcher(
        lambda graphs: Engine(graphs, settings.device, threads, _metrics.fallbacks.inc),
        [bundle.graphs, linker.graphs],
        settings.max_batch_tokens,
        threads,
    )
    return Models(settings, scorer, linker, batcher)


class Core:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.models = settings, open_models(settings)
        self.admission = Admission(settings.max_queue)
        # Large look-ups and large live requests have threads of their own, so that neither queues behind the other.
        self._threads = {False: ThreadPoolExecutor(1), True: ThreadPoolExecutor(2, initializer=yield_to_requests)}
        self.waiting: set[asyncio.Task[Any]] = set()  # the requests that wait for a thread or a model
        self._cut_off = False
        prefix = secrets.token_hex(6)
        self._ids = (f"{prefix}-{number}" for number in itertools.count(1))

    def cut_off(self) -> None:
        """Refuse the requests that are still in progress, and any later one that would have to wait."""
        self._cut_off = True
        for task in self.waiting:
            task.cancel()

    def close(self) -> None:
        self.models.batcher.close()
        for threads in self._threads.values():
            threads.shutdown(cancel_futures=True)

    def request_id(self, given: str | None) -> str:
        return given if given and _REQUEST_ID.fullmatch(given) else next(self._ids)

    def authorize(self, authorization: str | None, api_key: str | None) -> None:
        if self.settings.api_key is None:
            return
        scheme, _, token = (authorization or "").partition(" ")
        given = api_key or (token.strip() if scheme.lower() == "bearer" else "")
        if not hmac.compare_digest(given.encode(), self.settings.api_key.encode()):
            raise Refusal("unauthorized", "This service needs its API key, as `Authorization: Bearer KEY`.")

    async def answer(
        self, method: Method, request: Request, render: Callable[[Reply], bytes], gone: Gone | None = None
    ) -> bytes:
        """The rendered reply. Its work is dropped if the task is cancelled, or `gone()` returns first."""
        if name := method.counted:
            check_limit(len(getattr(request, name)), getattr(self.settings, f"max_{name}"), name)
        cost, plan = method.cost(self.models, request), _rendered(method.plan(self.models, request), render)
        first = advance(plan) if cost.work <= INLINE_WORK else None
        if isinstance(first, Done):
            return first.answer
        task = asyncio.current_task()
        assert task is not None
        watcher = asyncio.ensure_future(gone() if gone else asyncio.Event().wait())
        watcher.add_done_callback(cancel := lambda _: task.cancel())
        self.waiting.add(task)
        try:
            if self._cut_off:
                raise asyncio.CancelledError
            return await self._run(plan, first, cost)
        except asyncio.CancelledError:
            if not (watcher.done() or self._cut_off):
                raise
            task.uncancel()
            if watcher.done():
                raise ConnectionAbortedError from None
            raise Refusal("unavailable", "The service is stopping, and had no time for this. Send it again.") from None
        finally:
            self.waiting.discard(task)
            watcher.remove_done_callback(cancel)
            watcher.cancel()

    async def _run(self, plan: Plan[bytes], step: Step | None, cost: Cost) -> bytes:
        """From `step`, on the event loop; or with no step yet, from the start and on a thread."""
        loop, on_a_thread = asyncio.get_running_loop(), step is None

        def begin() -> Step:
            self.admission.check_unsent()
            return advance(plan)

        async def resume(outputs: Outputs) -> Step:
            if on_a_thread:
                return await loop.run_in_executor(self._threads[cost.live], advance, plan, outputs)
            return advance(plan, outputs)

        with ExitStack() as held:
            if step is None:
                held.enter_context(self.admission.slots(cost.slots, cost.live))
                step = await loop.run_in_executor(self._threads[cost.live], begin)
            # A request is admitted to the queue once. A look-up's few words from the supplement need no place.
            if isinstance(step, Work) and cost.live:
                held.enter_context(self.admission.place_in_queue(len(step.inputs)))
            while isinstance(step, Work):
                step = await resume(await asyncio.wrap_future(self.models.batcher.submit(step)))
        if len(step.answer) > LARGE_REPLY:
            self.admission.check_unsent()
        return step.answer


def _rendered(plan: Plan[Reply], render: Callable[[Reply], bytes]) -> Plan[bytes]:
    return render((yield from plan))
