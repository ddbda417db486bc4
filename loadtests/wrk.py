"""HTTP load from wrk, which a Python client could not supply on the same cores."""

import json
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .processes import Server


@dataclass(frozen=True)
class Load:
    requests: int
    seconds: float
    p50: float  # milliseconds
    p99: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.requests / self.seconds


def wrk(server: Server, path: str, bodies: Sequence[object], connections: int, seconds: int) -> Load:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(json.dumps(body) + "\n" for body in bodies)
        file.flush()
        options = ["-t1", f"-c{connections}", f"-d{seconds}", "--timeout", "120"]
        script, before = str(Path(__file__).with_name("bodies.lua")), server.cpu_seconds()
        out = subprocess.check_output(["wrk", *options, "-s", script, server.url + path, "--", file.name], text=True)
    found = json.loads(out.splitlines()[-1])
    if errors := found.pop("errors"):
        raise RuntimeError(f"{errors} requests to {path} failed:\n{out}")
    return Load(**found, cpu_seconds=server.cpu_seconds() - before)
