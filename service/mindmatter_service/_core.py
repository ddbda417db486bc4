"""What the service does, whichever transport asks: the key, the limits, and a reply for each method."""

import asyncio
import hmac
import itertools
import logging
import re
import secrets
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from typing import Any, TypeVar

import numpy as np

from mindmatter._bundle.bundle import open_bundle
from mindmatter._cores import usable_cores
from mindmatter._inference.engine import Engine
from mindmatter._inference.paging import plan_page
from mindmatter._inference.planner import Plan, Planner
from mindmatter._results import result_fields

from . import _metrics
from ._batcher import Batcher, yield_to_requests
from ._recent import Recent
from ._refusals import Refusal
from ._requests import ClassifyGlossesRequest, ClassifyRequest, ListTagsRequest, Request, SensesRequest
from ._settings import Settings

T = TypeVar("T")
Reply = dict[str, Any]

METHODS: dict[str, type[Request]] = {
    "Classify": ClassifyRequest,
    "ClassifyGlosses": ClassifyGlossesRequest,
    "Senses": SensesRequest,
    "ListTags": ListTagsRequest,
}
MAX_SENSES = 100_000
# Work is counted in table look-ups. Up to about a millisecond of it runs on the event loop.
_INLINE_WORK, _TEXT_WORK = 256, 32
_MAX_LARGE_REQUESTS = 64
_SMALL_JOB = 32
_REQUEST_ID = re.compile(r"[\w.:/+=-]{1,128}", re.ASCII)

log = logging.getLogger("mindmatter")


class Core:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.planner = planner = Planner(open_bundle(settings.model), use_table=not settings.no_table)
        threads = max(1, usable_cores() // settings.workers)
        self.batcher = Batcher(
            lambda: Engine(planner.bundle.path, planner.tokens, settings.device, threads, _metrics.fallbacks.inc),
            settings.max_batch_tokens,
        )
        self._model = planner.bundle.manifest.id
        # Separate threads for large look-ups and large live requests, so that neither queues behind the other.
        self._look_ups = ThreadPoolExecutor(2)
        self._live = ThreadPoolExecutor(2, initializer=yield_to_requests)
        self._large: Counter[ThreadPoolExecutor] = Counter()
        self._queued = 0
        self._recent = Recent()
        prefix = secrets.token_hex(6)
        self._ids = (f"{prefix}-{number}" for number in itertools.count(1))

    def close(self) -> None:
        self.batcher.close()
        self._look_ups.shutdown()
        self._live.shutdown()

    def request_id(self, given: str | None) -> str:
        return given if given and _REQUEST_ID.fullmatch(given) else next(self._ids)

    def authorize(self, authorization: str | None, api_key: str | None) -> None:
        if self.settings.api_key is None:
            return
        scheme, _, token = (authorization or "").partition(" ")
        given = api_key or (token.strip() if scheme.lower() == "bearer" else "")
        if not hmac.compare_digest(given.encode(), self.settings.api_key.encode()):
            raise Refusal("unauthorized", "This service needs its API key, as `Authorization: Bearer KEY`.")

    def info(self) -> Reply:
        settings = self.settings
        try:
            release = version("mindmatter")
        except PackageNotFoundError:  # a bento holds the code without installing it
            release = ""
        return {
            "model": self._model,
            "version": release,
            "provider": self.batcher.engine.provider,
            "table": self.planner.table is not None,
            "tasks": [
                {"name": name, "labels": head.labels, "pos": head.task.pos, "guideline": head.task.guideline}
                | {"refines": head.task.refines and head.task.refines.task}
                for name, head in self.planner.heads.items()
            ],
            "limits": {
                "words": settings.max_words,
                "entries": settings.max_entries,
                "body_bytes": settings.max_body_bytes,
                "senses": MAX_SENSES,
                "queue": settings.max_queue,
                "batch_tokens": self.batcher.max_tokens,
            },
        }

    async def answer(
        self, request: Request, render: Callable[[Reply], T], gone: Callable[[], Awaitable[object]] | None = None
    ) -> T:
        """The rendered reply. Live work is dropped if the task is cancelled, or `gone()` returns first."""
        work, live = self._measure(request)
        if work <= _INLINE_WORK:
            if not live and isinstance(request, ClassifyRequest) and not (request.guess or request.explain):
                return render(self._look_up(request))
            plan = self._plan(request)
            return render(plan.finish(await self._score(plan.texts, gone) if plan.texts else self.planner.no_scores))
        threads, run = self._live if live else self._look_ups, asyncio.get_running_loop().run_in_executor
        if self._large[threads] >= _MAX_LARGE_REQUESTS:
            raise Refusal("busy", "Too many large requests are in progress. Try again shortly.")
        self._large[threads] += 1
        try:
            plan = await run(threads, self._plan, request)
            scores = await self._score(plan.texts, gone) if plan.texts else self.planner.no_scores
            return await run(threads, lambda: render(plan.finish(scores)))
        finally:
            self._large[threads] -= 1

    def _look_up(self, request: ClassifyRequest) -> Reply:
        """The commonest request: a few words, all answered by the table."""
        head, pos, words = self.planner.head(request.task), request.pos, request.words
        head.parts(pos)
        results = self._recent.recall(head.task.name, pos, words)
        unknown = 0
        if new := [place for place, result in enumerate(results) if result is None]:
            plan = self.planner.words([words[place] for place in new], pos, request.task, False, False)
            for place, result in zip(new, plan.finish(self.planner.no_scores), strict=True):
                results[place] = self._recent.keep(head.task.name, pos, result)
                unknown += result.label is None
        for source, count in (("wordnet", len(words) - unknown), ("unknown", unknown)):
            if count:
                _metrics.words(source).inc(count)
        return {"model": self._model, "task": head.task.name, "results": results}

    def _measure(self, request: Request) -> tuple[int, bool]:
        """Check the count limits. Returns the work of planning, and whether it is for the live path."""
        live = self.planner.table is None
        if isinstance(request, ClassifyGlossesRequest):
            _limit(len(request.entries), self.settings.max_entries, "entries")
            return sum(_TEXT_WORK // 4 + len(entry.gloss) // 100 for entry in request.entries), True
        if isinstance(request, SensesRequest):
            _limit(len(request.words), self.settings.max_words, "words")
            plain = isinstance(request, ClassifyRequest) and not request.explain and not live
            return len(request.words) * (1 if plain else _TEXT_WORK), live
        return _INLINE_WORK + 1, live

    def _plan(self, request: Any) -> Plan[Reply]:
        planner = self.planner
        reply: Reply = {"model": self._model, "task": planner.head(request.task).task.name}
        plan: Plan[Any]
        extra: tuple[str, ...] | None = None
        if isinstance(request, ClassifyRequest):
            plan = planner.words(request.words, request.pos, request.task, request.guess, request.explain)
            extra = ("glosses", "truncated") if request.explain else ()
        elif isinstance(request, ClassifyGlossesRequest):
            plan = planner.glosses([(entry.word, entry.gloss) for entry in request.entries], request.task)
            extra = ("truncated",)
        elif isinstance(request, SensesRequest):
            plan = planner.senses(request.words, request.pos, request.task)
        else:
            pages = plan_page(planner, **request.model_dump())
            return Plan(pages.texts, lambda scores: {**reply, **vars(pages.finish(scores))})

        def finish(scores: np.ndarray) -> Reply:
            results: list[Any] = plan.finish(scores)
            if extra is None:
                _limit(sum(len(result.senses) for result in results), MAX_SENSES, "senses")
            for source, count in Counter([result.source for result in results]).items():
                _metrics.words(source).inc(count)
            reply["results"] = results if extra is None else [result_fields(result, extra) for result in results]
            return reply

        return Plan(plan.texts, finish)

    async def _score(self, texts: list[str], gone: Callable[[], Awaitable[object]] | None) -> np.ndarray:
        with self._place_in_queue(len(texts)):
            encode = self.planner.tokens.encode
            if sum(map(len, texts)) <= 2000:
                inputs, _ = encode(texts)
            else:
                inputs, _ = await asyncio.get_running_loop().run_in_executor(self._live, encode, texts)
            scores = asyncio.wrap_future(self.batcher.submit(inputs))
            if gone is None:
                return await scores
            watcher = asyncio.ensure_future(gone())
            watcher.add_done_callback(lambda _: scores.cancel())
            try:
                return await scores
            except asyncio.CancelledError:
                if watcher.done():
                    raise ConnectionAbortedError from None
                raise
            finally:
                watcher.cancel()

    @contextmanager
    def _place_in_queue(self, count: int) -> Iterator[None]:
        """No request counts for more than half of the queue, and its last fifth is kept for small ones."""
        bound = self.settings.max_queue
        weight = min(count, max(1, bound // 2))
        if self._queued and self._queued + weight > (bound if count <= _SMALL_JOB else 0.8 * bound):
            raise Refusal("busy", "The model's queue is full. Try again shortly.")
        self._queued += weight
        try:
            yield
        finally:
            self._queued -= weight


def _limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise Refusal("too_large", f"{count:,} {what} are more than the {most:,} that one request may have.")
