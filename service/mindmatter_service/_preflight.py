"""Checks that run before any port opens. A worker that failed at start-up would restart for ever behind one."""

import socket

from mindmatter import Classifier
from mindmatter._bundle.bundle import open_bundle
from mindmatter._errors import InputError

from ._settings import Settings


def check_model(settings: Settings) -> None:
    if settings.device == "cuda":
        Classifier(settings.model, device="cuda", table=False)
    else:
        open_bundle(settings.model)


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
