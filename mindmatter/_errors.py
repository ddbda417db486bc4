"""Errors whose message is meant for the user."""

from collections.abc import Iterable, Mapping
from typing import Any


class MindmatterError(Exception):
    """Base of every error that mindmatter raises on purpose."""


class InputError(MindmatterError, ValueError):
    """A request, argument or file that cannot be used as it is."""


class BundleError(MindmatterError):
    """A model bundle that is missing, damaged or too new."""


class DeviceError(MindmatterError):
    """The device asked for cannot run the model."""


class ServiceError(MindmatterError):
    """A service that cannot be reached, or that refused a request."""


def describe(errors: Iterable[Mapping[str, Any]]) -> str:
    """Pydantic's first few errors on one line, without the (possibly huge) input."""
    parts = []
    for error in list(errors)[:3]:
        place = ".".join(str(step)[:60] for step in error["loc"])
        cause = "unknown field" if error["type"] == "extra_forbidden" else error["msg"]
        cause = cause.removeprefix("Value error, ")
        parts.append(f"{place}: {cause}" if place else cause)
    return "; ".join(parts)
