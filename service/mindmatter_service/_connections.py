"""What uvicorn lacks: time limits on a request's headers and on the reading of its reply, and a reply in one write."""

import asyncio
from typing import Any

from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 30
HAS_ARRIVED = "mindmatter.has_arrived"  # in a request's scope, once its body is whole
_CHECKS = 10


class _HeadersWithBody:
    """A transport for one reply, which sends its headers with its body. A second write costs a sixth of a look-up."""

    def __init__(self, transport: Any) -> None:
        self._transport, self._held, self._has_begun = transport, b"", False

    def write(self, data: bytes) -> None:
        if not self._has_begun and data.startswith(b"HTTP/1.1 200"):
            self._held = data
        else:
            self._transport.write(self._held + data)
            self._held = b""
        self._has_begun = True

    def __getattr__(self, name: str) -> Any:
        return getattr(self._transport, name)


class TimedProtocol(HttpToolsProtocol):
    """A connection is looked at every few seconds, which costs a request nothing."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self.access_log = False  # BentoML only filters its lines out
        self.timeout_keep_alive = PATIENCE_SECONDS  # at 5, a caller who pauses can meet the close and lose a request
        if isinstance(self.app, ProxyHeadersMiddleware):  # no route reads the caller's address
            self.app = self.app.app
        self._seen_cycle: object = None
        self._stalled = 0
        self._timer: asyncio.TimerHandle = self.loop.call_later(PATIENCE_SECONDS / _CHECKS, self._check)

    def on_headers_complete(self) -> None:
        super().on_headers_complete()
        if self.cycle and self.cycle.scope["method"] == "POST":  # whose 200 always has a body
            self.cycle.transport = _HeadersWithBody(self.transport)  # type: ignore[assignment]

    def on_message_complete(self) -> None:
        super().on_message_complete()
        self.scope[HAS_ARRIVED] = True  # type: ignore[literal-required]

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _check(self) -> None:
        awaits_headers = self.cycle is None or self.cycle.response_complete
        awaits_caller = awaits_headers or self.transport.get_write_buffer_size() > 0
        self._stalled = self._stalled + awaits_caller if self.cycle is self._seen_cycle else 0
        self._seen_cycle = self.cycle
        if self._stalled >= _CHECKS:
            self.transport.abort()
        else:
            self._timer = self.loop.call_later(PATIENCE_SECONDS / _CHECKS, self._check)
