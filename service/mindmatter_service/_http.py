"""The HTTP transport, in front of BentoML's ASGI app. A BentoML API costs several times a look-up's own CPU time."""

import asyncio
import codecs
import time
from collections.abc import Awaitable, Callable, MutableMapping
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl

import orjson
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from . import _metrics
from ._admission import LARGE_REPLY
from ._connections import HAS_ARRIVED
from ._core import Core
from ._methods import METHODS, Method
from ._openapi import openapi
from ._refusals import RETRY_AFTER, STATUS, Refusal, as_refusal
from ._workers import all_workers_run

Message = MutableMapping[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Headers = list[tuple[bytes, bytes]]

_JSON = [(b"content-type", b"application/json")]
_PAGE = Path(__file__).with_name("page")
_PAGE_POLICY = (b"content-security-policy", b"default-src 'self'; img-src data:")
_FILES = {
    "/": _PAGE / "index.html",
    "/docs": _PAGE / "docs.html",
    "/classifier.proto": _PAGE.with_name("classifier.proto"),
}
_FILES |= {f"/{path.name}": path for path in _PAGE.iterdir() if path.suffix in (".js", ".css")}
_TYPES = {".html": b"text/html", ".js": b"text/javascript", ".css": b"text/css", ".proto": b"text/plain"}
_ROUTES = {method.path: method for method in METHODS}
_BENTOML_PATHS = ("/readyz", "/schema.json")
_LIVENESS_PATHS = ("/livez", "/healthz")
_PIECE = 256 << 10
_UPLOAD_SECONDS = 30
_BODIES_IN_MEMORY = 32  # of the largest size


class Http:
    def __init__(self, app: Callable[..., Awaitable[None]], core: Callable[[], Core]) -> None:
        self._app, self._core = app, core
        self._buffered = 0

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _BENTOML_PATHS:
            return await self._app(scope, receive, send)
        started, core, headers = time.perf_counter(), self._core(), dict(scope["headers"])
        request_id = core.request_id(_text(headers, b"x-request-id"))
        path, method = scope["path"], _ROUTES.get(scope["path"])
        verb = method.verb if method else "GET"
        try:
            if scope["method"] != verb and (scope["method"], verb) != ("HEAD", "GET") and (method or path in _FILES):
                raise Refusal("method_not_allowed", f"Use {verb} for {path}.")
            if method is None:
                status, (extra, body) = 200, await self._document(core, path)
            else:
                core.authorize(_text(headers, b"authorization"), _text(headers, b"x-api-key"))
                status, extra, body = 200, _JSON, await self._answer(core, method, scope, headers, receive)
                _metrics.latency("http", method.name).observe(time.perf_counter() - started)
        except ConnectionAbortedError:
            return None
        except Exception as error:
            status, extra, body = _refuse(as_refusal(error, request_id), verb)
        reply = [*extra, (b"content-length", b"%d" % len(body)), (b"x-request-id", request_id.encode())]
        await send({"type": "http.response.start", "status": status, "headers": reply})
        if len(body) <= LARGE_REPLY:
            return await send({"type": "http.response.body", "body": body})
        # Each piece waits until the caller has read the last. `_connections.py` drops a caller who is too slow.
        with core.admission.sending(len(body)):
            for start in range(0, len(body), _PIECE):
                await send({"type": "http.response.body", "body": body[start : start + _PIECE], "more_body": True})
        return await send({"type": "http.response.body", "body": b""})

    async def _document(self, core: Core, path: str) -> tuple[Headers, bytes]:
        if path in _LIVENESS_PATHS:
            if not (core.models.batcher.alive and all_workers_run(core.settings.workers)):
                raise Refusal("unavailable", "A worker has died, and has not been restarted.")
            return [(b"content-type", b"text/plain")], b"\n"
        if path == "/metrics":
            kind = CONTENT_TYPE_PLAIN_0_0_4.encode()
            return [(b"content-type", kind)], await asyncio.to_thread(_metrics.exposition)
        if path in ("/docs.json", "/openapi.json"):
            return _JSON, orjson.dumps(openapi(core.models))
        if path not in _FILES:
            raise Refusal("not_found", f"No such route. The routes are {', '.join(_ROUTES)}; see /docs.")
        file = _FILES[path]
        return [(b"content-type", _TYPES[file.suffix] + b"; charset=utf-8"), _PAGE_POLICY], file.read_bytes()

    async def _answer(
        self, core: Core, method: Method, scope: Message, headers: dict[bytes, bytes], receive: Receive
    ) -> bytes:
        async def gone() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        if method.verb == "GET":
            request = method.request.model_validate(_query(scope["query_string"]))
        else:
            # The content type is ignored, so that plain `curl -d` works.
            limit = core.settings.max_body_bytes
            body = await (
                _arrived_body(receive, limit) if HAS_ARRIVED in scope else self._body(headers, receive, limit)
            )
            request = method.request.model_validate_json(body.removeprefix(codecs.BOM_UTF8))
        return await core.answer(method, request, orjson.dumps, gone)

    async def _body(self, headers: dict[bytes, bytes], receive: Receive, limit: int) -> bytes:
        if int(headers.get(b"content-length", 0)) > limit:
            raise _too_large(limit)
        body = bytearray()
        try:
            async with asyncio.timeout(_UPLOAD_SECONDS):
                while True:
                    message = await receive()
                    if message["type"] == "http.disconnect":
                        raise ConnectionAbortedError
                    chunk = message.get("body", b"")
                    body += chunk
                    self._buffered += len(chunk)
                    if len(body) > limit:
                        raise _too_large(limit)
                    if not message.get("more_body"):
                        return bytes(body)
                    if self._buffered > _BODIES_IN_MEMORY * limit:
                        raise Refusal("busy", "Too many uploads are in progress. Try again shortly.")
        except TimeoutError:
            raise Refusal("timeout", f"The body did not arrive within {_UPLOAD_SECONDS} seconds.") from None
        finally:
            self._buffered -= len(body)


async def _arrived_body(receive: Receive, limit: int) -> bytes:
    """Most bodies come with their headers, and need no timer."""
    message = await receive()
    if message["type"] == "http.disconnect":
        raise ConnectionAbortedError
    if len(message["body"]) > limit:
        raise _too_large(limit)
    return message["body"]


def _text(headers: dict[bytes, bytes], name: bytes) -> str | None:
    return headers[name].decode(errors="replace") if name in headers else None


def _query(query: bytes) -> dict[str, str]:
    pairs = parse_qsl(query.decode(errors="replace"))  # an empty value is one not given
    if len(fields := dict(pairs)) < len(pairs):
        raise Refusal("bad_request", "A query parameter is given twice.")
    return fields


def _too_large(limit: int) -> Refusal:
    return Refusal("too_large", f"The body is larger than the limit of {limit:,} bytes.")


def _refuse(refusal: Refusal, verb: str) -> tuple[int, Headers, bytes]:
    _metrics.refusals("http", refusal.kind).inc()
    headers = {
        "busy": [(b"retry-after", RETRY_AFTER.encode())],
        "unauthorized": [(b"www-authenticate", b"Bearer")],
        "method_not_allowed": [(b"allow", verb.encode())],
        "timeout": [(b"connection", b"close")],
    }.get(refusal.kind, [])
    body = orjson.dumps({"error": {"type": refusal.kind, "message": refusal.message}})
    return STATUS[refusal.kind][0], _JSON + headers, body
