"""The BentoML service: its workers, their life cycle, and the two transports in each."""

import asyncio
import ctypes
import gc
import logging
import os
import sys
from typing import Any

import bentoml
import uvicorn
from bentoml._internal.server.http import traffic

from mindmatter._errors import MindmatterError

from ._connections import TimedProtocol
from ._preflight import check_worker, free_address
from ._settings import load_settings
from ._workers import follow_parent, on_stop_signal

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # ONNX Runtime has each worker's share of the cores
# BentoML's time-out cannot be turned off, and keeps each request's timer until it expires. The transports bound
# uploads and the queue themselves.
traffic.TimeoutMiddleware = lambda app, timeout: app

log = logging.getLogger("mindmatter")
_worker: dict[str, Any] = {}


def _workers() -> int:
    try:
        return load_settings().workers
    except MindmatterError as error:
        sys.exit(f"Error: {error}")


@bentoml.service(
    name="mindmatter",
    workers=_workers(),
    # Each of these costs more CPU time than a look-up. The transports keep their own metrics.
    metrics={"enabled": False},
    logging={"access": {"enabled": False}},
    tracing={"excluded_urls": ".*"},
)
class Mindmatter:
    @bentoml.on_deployment
    def check() -> None:
        try:
            settings = load_settings()
            if settings.grpc_port:
                free_address(settings.host, settings.grpc_port, "--grpc-port")
            check_worker()
        except MindmatterError as error:
            sys.exit(f"Error: {error}")

    @bentoml.on_startup
    async def start(self) -> None:
        # Imported only in a worker, which alone has the folder for its metrics.
        from ._core import Core
        from ._grpc import Grpc

        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s [%(levelname)s] [worker %(process)d] %(message)s"))
        log.handlers, log.propagate = [handler], False
        log.setLevel(logging.INFO)
        core = _worker["core"] = Core(load_settings())
        if core.settings.grpc_port:
            _worker["grpc"] = Grpc(core)
            await _worker["grpc"].start()
        _worker["follower"] = asyncio.create_task(follow_parent())
        on_stop_signal(_begin_to_drain)
        _settle_memory()
        sys.setswitchinterval(0.0003)  # how long a thread that builds a reply may keep the event loop waiting
        log.info("Serving %s on %s.", core.models.scorer.bundle.manifest.id, core.models.batcher.engine.provider)

    @bentoml.on_shutdown
    async def stop(self) -> None:
        _worker["follower"].cancel()
        await _begin_to_drain()
        _worker["core"].close()


def _begin_to_drain() -> asyncio.Future[None]:
    """HTTP and gRPC drain together, against one deadline."""
    from ._core import DRAIN_SECONDS

    if "draining" not in _worker:
        asyncio.get_running_loop().call_later(DRAIN_SECONDS, _worker["core"].cut_off)
        _worker["draining"] = asyncio.ensure_future(_worker["grpc"].stop() if "grpc" in _worker else asyncio.sleep(0))
    return _worker["draining"]


def _settle_memory() -> None:
    gc.collect()
    gc.freeze()  # or each full collection would walk the lexicon, and pause every request
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)  # glibc would keep what loading the models left free


def _to_asgi(service: Any, *arguments: Any, **options: Any) -> Any:
    """Our routes stand in front of BentoML's middleware, which costs as much as a look-up."""
    from ._http import Http

    uvicorn.config.HTTP_PROTOCOLS["auto"] = TimedProtocol  # type: ignore[assignment]
    return Http(_bentomls_to_asgi(service, *arguments, **options), lambda: _worker["core"])


# The worker takes no app or protocol class from us, and a service's attributes cannot be set.
_bentomls_to_asgi = type(Mindmatter).to_asgi  # type: ignore[attr-defined]
type(Mindmatter).to_asgi = _to_asgi  # type: ignore[attr-defined]
