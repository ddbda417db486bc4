"""Checks that run before any port opens. A worker that failed at start-up would restart for ever behind one."""

import os
import socket
import subprocess
import sys
from importlib import import_module
from pathlib import Path

from mindmatter._errors import InputError, MindmatterError

from ._settings import load_settings


def check_worker() -> None:
    """Start all that a worker starts, in a process that then gives its memory back."""
    variables = {name: value for name, value in os.environ.items() if name != "PROMETHEUS_MULTIPROC_DIR"}
    root = Path(__file__).parents[__name__.count(".")]  # a bento's, which BentoML has taken off the path again
    variables["PYTHONPATH"] = os.pathsep.join([str(root), *sys.path])
    trial = subprocess.run([sys.executable, "-P", "-m", __name__], env=variables, capture_output=True, text=True)
    if trial.returncode:
        raise MindmatterError(trial.stdout.strip() or trial.stderr.strip() or "A worker cannot start.")


def _start_as_a_worker() -> None:
    try:
        for transport in ("._http", "._grpc"):
            import_module(transport, __package__)
        import_module("._core", __package__).open_models(load_settings()).batcher.close()
    except MindmatterError as error:
        print(error)
        sys.exit(1)
    except Exception as error:  # a library that is missing or broken can raise anything
        print(f"A worker cannot start ({type(error).__name__}: {error}). Install mindmatter's requirements again.")
        sys.exit(1)


def free_address(host: str, port: int, option: str) -> str:
    """The host's numeric address, once it is clear that the port is free there."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda one: one[0])  # IPv4 first
        with socket.socket(family) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another {option} or --host.") from None
    return str(address[0])


if __name__ == "__main__":
    _start_as_a_worker()
