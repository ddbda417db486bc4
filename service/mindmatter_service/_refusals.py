"""Why a request was not served, and what each transport calls that."""

import logging
from typing import Literal

from pydantic import ValidationError

from mindmatter._errors import InputError, describe

Kind = Literal[
    "bad_request",
    "unauthorized",
    "not_found",
    "method_not_allowed",
    "timeout",
    "too_large",
    "busy",
    "internal",
    "unavailable",
]
RETRY_AFTER = "1"
# The HTTP status, and the gRPC code.
STATUS: dict[Kind, tuple[int, str]] = {
    "bad_request": (400, "INVALID_ARGUMENT"),
    "unauthorized": (401, "UNAUTHENTICATED"),
    "not_found": (404, "UNIMPLEMENTED"),
    "method_not_allowed": (405, "UNIMPLEMENTED"),
    "timeout": (408, "DEADLINE_EXCEEDED"),
    "too_large": (413, "RESOURCE_EXHAUSTED"),
    "busy": (429, "RESOURCE_EXHAUSTED"),
    "internal": (500, "INTERNAL"),
    "unavailable": (503, "UNAVAILABLE"),
}

log = logging.getLogger("mindmatter")


class Refusal(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind, self.message = kind, message


def check_limit(count: int, most: int, what: str) -> None:
    if count > most:
        raise Refusal("too_large", f"{count:,} {what} are more than the {most:,} that one request may have.")


def as_refusal(error: Exception, request_id: str) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ValidationError):
        return Refusal("bad_request", describe(error.errors(include_url=False, include_input=False)))
    if isinstance(error, InputError):
        return Refusal("bad_request", str(error))
    log.error("Request %s failed.", request_id, exc_info=error)
    return Refusal("internal", f"The server failed on request {request_id}. Its log has the cause.")
