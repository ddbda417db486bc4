"""Bounded, headless Locust runs against a service of their own: `load`, `soak` and `overload`."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated, Literal

import typer

from .figures import median_seconds
from .processes import Server, serving
from .workload import Workload

ROOT = Path(__file__).resolve().parent.parent
Seconds = Annotated[int, typer.Option(min=1, max=3600)]
Users = Annotated[int, typer.Option(min=2, max=1000, help="Each sends a request a second, on average.")]
app = typer.Typer(add_completion=False)


def _locust(server: Server, users: int, seconds: int, **settings: object) -> None:
    """Print the requests by kind and the worker's memory. Exit with an error if any answer was wrong."""
    ports = {"port": server.port, "grpc_port": server.grpc_address.split(":")[1]}
    variables = {f"LOAD_{name.upper()}": str(value) for name, value in (settings | ports).items()}
    stem = server.log.with_name("locust")
    options = ["--headless", "--only-summary", "--loglevel", "ERROR", "--csv", stem, "--stop-timeout", 120]
    size = ["--users", users, "--spawn-rate", 50, "--run-time", seconds]
    arguments = [sys.executable, "-m", "locust", "-f", "loadtests/locustfile.py", *options, *size]
    memory = []
    with subprocess.Popen([*map(str, arguments)], cwd=ROOT, env=os.environ | variables) as locust:
        while locust.poll() is None:
            memory.append(server.worker_megabytes())
            time.sleep(1)
    tenths = [max(memory[n * len(memory) // 10 : (n + 1) * len(memory) // 10 + 1]) for n in range(10)]
    print("Worker MB in each tenth of the run:", *map(round, tenths))
    with stem.with_name("locust_stats.csv").open() as file:
        answered = int(list(csv.DictReader(file))[-1]["Request Count"])
    if locust.returncode or not answered or "Traceback" in server.log.read_text():
        sys.exit(f"The run failed. The server's log:\n{server.log.read_text()}")


@app.command()
def load(mix: Literal["mixed", "bulk", "live", "text"] = "mixed", users: Users = 20, seconds: Seconds = 30) -> None:
    """Half of the users call over HTTP and half over gRPC."""
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder)) as server:
        _locust(server, users, seconds, mix=mix)


@app.command()
def soak(users: Users = 60, seconds: Seconds = 600) -> None:
    """The mixed load for ten minutes."""
    load("mixed", users, seconds)


@app.command()
def overload(seconds: Seconds = 30) -> None:
    """Offer ten times what the live path can score. Only right answers and refusals to retry may come back."""
    size = 128
    # The queue must hold fewer requests than there are users, or they would all wait instead of overloading it.
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder), max_queue=4 * size) as server:
        body = {"entries": Workload().entries(512)}
        capacity = 512 / median_seconds(lambda: server.http.post("/classify-glosses", json=body), 3)
        users = round(10 * capacity / size) + 3
        print(f"The live path scores {capacity:.0f} entries a second. {users} users each offer {size} a second.")
        _locust(server, users, seconds, mix="live", live_size=size, may_refuse=1)


if __name__ == "__main__":
    app()
