"""Starting, watching and ending the processes under test."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import httpx
import psutil

T = TypeVar("T")
COMMAND = str(Path(sys.executable).with_name("mindmatter"))


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def eventually(condition: Callable[[], T], seconds: float = 180) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never held")
        time.sleep(0.05)
    return value


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def own_megabytes(process: psutil.Process) -> float:
    """With a share of the pages that it has in common with others, where the system can tell."""
    memory = process.memory_full_info()
    return getattr(memory, "pss", memory.rss) / 1e6


@contextmanager
def running(arguments: Sequence[object], log: Path, **options: Any) -> Iterator[psutil.Popen]:
    """A process that is ended afterwards, with all that it started."""
    with log.open("ab") as file:
        process = psutil.Popen([*map(str, arguments)], stdout=file, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            started = family(process)
            process.terminate()
            for straggler in psutil.wait_procs(started, timeout=20)[1]:
                with suppress(psutil.NoSuchProcess):
                    straggler.kill()


class Server:
    def __init__(self, process: psutil.Popen, log: Path, port: int, grpc_port: int = 0, probe: str = "/readyz") -> None:
        self.process, self.log, self.port, self._probe = process, log, port, probe
        self.url, self.grpc_address = f"http://127.0.0.1:{port}", f"127.0.0.1:{grpc_port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)
        eventually(self.ready)

    def ready(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"The server ended:\n{self.log.read_text()}")
        try:
            return self.http.get(self._probe).is_success
        except httpx.TransportError:
            return False

    def classify(self, words: list[str], **options: object) -> list[dict[str, Any]]:
        return self.http.post("/classify", json={"words": words, **options}).raise_for_status().json()["results"]

    def metric(self, name: str) -> float:
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def cpu_seconds(self) -> float:
        return sum(sum(one.cpu_times()[:2]) for one in family(self.process))

    def worker_megabytes(self) -> float:
        return max(one.memory_info().rss for one in family(self.process)) / 1e6

    def settle(self) -> None:
        """Wait until it has finished what its last callers left behind."""

        def idle() -> bool:
            before = self.cpu_seconds()
            time.sleep(0.5)
            return self.cpu_seconds() - before < 0.1

        eventually(idle)


@contextmanager
def serving(
    folder: Path, *options: object, command: Sequence[object] = (COMMAND, "serve"), **settings: object
) -> Iterator[Server]:
    """A mindmatter service. `settings` become MINDMATTER_* variables."""
    port, grpc_port = free_ports(2)
    variables = {f"MINDMATTER_{k.upper()}": str(value) for k, value in {**settings, "grpc_port": grpc_port}.items()}
    log = folder / f"server-{port}.log"
    with running([*command, "--port", port, *options], log, env=os.environ | variables, cwd=folder) as process:
        server = Server(process, log, port, grpc_port)
        with closing(server.http):
            yield server
