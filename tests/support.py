"""Helpers that run the real commands and servers."""

import csv
import io
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil
import pytest

ROOT = Path(__file__).resolve().parent.parent
LABELS = ROOT / "models" / "labels"
COMMAND = str(Path(sys.executable).with_name("mindmatter"))
MENTAL = "angry happy clever jealous proud anxious wise honest curious gloomy cheerful stubborn".split()  # noqa: SIM905
PHYSICAL = "blue wooden wet square heavy salty metallic frozen hairy narrow sticky purple".split()  # noqa: SIM905


def unavailable(reason):
    """CI has everything, so there a missing thing is a failure."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def rows_of(source):
    text = source.read_text("utf-8-sig") if isinstance(source, Path) else source
    return list(csv.DictReader(io.StringIO(text)))


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [one.getsockname()[1] for one in sockets]
    for one in sockets:
        one.close()
    return ports


def eventually(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.05)
    return value


@contextmanager
def running(arguments, log, **options):
    """A process that is ended afterwards, with all that it started."""
    with log.open("ab") as file:
        process = psutil.Popen([*map(str, arguments)], stdout=file, stderr=subprocess.STDOUT, **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            family = [process, *process.children(recursive=True)]
            process.terminate()
            for straggler in psutil.wait_procs(family, timeout=20)[1]:
                straggler.kill()


class Server:
    def __init__(self, process, port, grpc_port, log):
        self.process, self.port, self.log = process, port, log
        self.url, self.grpc_address = f"http://127.0.0.1:{port}", f"127.0.0.1:{grpc_port}"
        self.http = httpx.Client(base_url=self.url, timeout=120, trust_env=False)

    def ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.http.get("/readyz").is_success
        except httpx.TransportError:
            return False

    def classify(self, words, **options):
        return (
            self.http.post("/classify", json={"words": words, **options}).raise_for_status().json()["results"]
        )

    def metric(self, name):
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))


@contextmanager
def serving(folder, *options, command=(COMMAND, "serve"), **variables):
    port, grpc_port = free_ports(2)
    settings = {
        f"MINDMATTER_{name.upper()}": str(value)
        for name, value in {**variables, "grpc_port": grpc_port}.items()
    }
    log = folder / f"server-{port}.log"
    with running([*command, "--port", port, *options], log, env=os.environ | settings, cwd=folder) as process:
        server = Server(process, port, grpc_port, log)
        eventually(server.ready)
        yield server
        server.http.close()
