"""The BentoML service: its workers, their life cycle, and the two transports in each."""

import ctypes
import gc
import logging
import os
import sys
from typing import Any

import bentoml
from bentoml._internal.server.http import traffic

from mindmatter._errors import MindmatterError

from ._preflight import check_model, free_address
from ._settings import load_settings

os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # ONNX Runtime has each worker's share of the cores
# BentoML's time-out cannot be turned off, and keeps each request's timer until it expires: megabytes a second
# under load. The transports bound uploads and the queue themselves.
traffic.TimeoutMiddleware = lambda app, timeout: app

log = logging.getLogger("mindmatter")
_worker: dict[str, Any] = {}


@bentoml.service(
    name="mindmatter",
    workers=load_settings().workers,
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
            check_model(settings)
            if settings.grpc_port:
                free_address(settings.host, settings.grpc_port, "--grpc-port")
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
        gc.collect()
        gc.freeze()  # or each full collection would walk the lexicon, and pause every request
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)  # glibc would keep what expanding the weights left free
        log.info("Serving %(model)s on %(provider)s.", core.info())

    @bentoml.on_shutdown
    async def stop(self) -> None:
        if "grpc" in _worker:
            await _worker["grpc"].stop()
        _worker["core"].close()


def _http(app: Any) -> Any:
    from ._http import Http

    return Http(app, lambda: _worker["core"])


Mindmatter.add_asgi_middleware(_http)  # type: ignore[attr-defined]
