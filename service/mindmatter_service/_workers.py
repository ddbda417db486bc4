"""A worker's ties to the other processes: its parent, the workers beside it, and the signal to stop."""

import asyncio
import os
import signal
from collections.abc import Callable
from contextlib import suppress
from types import FrameType

import psutil

_PARENT = os.getppid()


def all_workers_run(count: int) -> bool:
    """In a container BentoML restarts no worker, so a survivor must report the loss."""
    if count == 1:
        return True
    running, command = 0, psutil.Process().cmdline()[:3]
    for sibling in psutil.Process(_PARENT).children():
        with suppress(psutil.Error):
            running += sibling.cmdline()[:3] == command
    return running >= count


async def follow_parent() -> None:
    """Stop if `serve` is killed, or this worker would keep its port."""
    while os.getppid() == _PARENT:
        await asyncio.sleep(0.5)
    signal.raise_signal(signal.SIGTERM)


def on_stop_signal(action: Callable[[], object]) -> None:
    """Act on the event loop as soon as uvicorn is told to stop. Its own hook comes only after HTTP has drained."""
    loop = asyncio.get_running_loop()
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGINT)}

    def handle(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(action)
        if callable(earlier := handlers[signal.Signals(number)]):
            earlier(number, frame)

    for number in handlers:
        signal.signal(number, handle)
