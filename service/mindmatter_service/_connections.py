"""Time limits that uvicorn lacks: on a request's headers, and on a caller's reading of its reply."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

PATIENCE_SECONDS = 30
_CHECKS = 10


class TimedProtocol(HttpToolsProtocol):
    """A connection is looked at every few seconds, which costs a request nothing."""

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._seen_cycle: object = None
        self._stalled = 0
        self._timer: asyncio.TimerHandle = self.loop.call_later(PATIENCE_SECONDS / _CHECKS, self._check)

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
