"""The bounds on what one worker has in hand. Past each, a request is refused as busy. For the event loop alone."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from ._refusals import Refusal

_SLOTS = 64
_SMALL_JOB = 32
LARGE_REPLY = 64 << 10
_MOST_UNSENT = 64 << 20


class Admission:
    def __init__(self, max_queue: int) -> None:
        self._max_queue = max_queue
        self._slots: Counter[bool] = Counter()
        self._queued = self.unsent = 0

    @contextmanager
    def slots(self, count: int, live: bool) -> Iterator[None]:
        """For a large request. Look-ups and live requests each have their own."""
        count = min(count, _SLOTS * 3 // 4)
        if self._slots[live] + count > _SLOTS:
            raise Refusal("busy", "Too many large requests are in progress. Try again shortly.")
        self._slots[live] += count
        try:
            yield
        finally:
            self._slots[live] -= count

    @contextmanager
    def place_in_queue(self, count: int) -> Iterator[None]:
        """No request counts for more than half of the queue, and its last fifth is kept for small ones."""
        bound = self._max_queue
        weight = min(count, max(1, bound // 2))
        if self._queued and self._queued + weight > (bound if count <= _SMALL_JOB else 0.8 * bound):
            raise Refusal("busy", "The model's queue is full. Try again shortly.")
        self._queued += weight
        try:
            yield
        finally:
            self._queued -= weight

    def check_unsent(self) -> None:
        """Before a large reply is built, and again before it is sent."""
        if self.unsent >= _MOST_UNSENT:
            raise Refusal("busy", "Too many large replies are waiting to be read. Try again shortly.")

    @contextmanager
    def sending(self, size: int) -> Iterator[None]:
        self.unsent += size
        try:
            yield
        finally:
            self.unsent -= size
