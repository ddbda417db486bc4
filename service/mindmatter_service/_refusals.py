"""Why a request was not served, and what each transport calls that."""

import logging
from typing import Literal

from pydantic import ValidationError

from mindmatter._errors import InputError, describe

Kind = Literal[
    "bad_request", "unauthorized", "not_found", "method_not_allowed", "timeout", "too_large", "busy", "internal"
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
}

log = logging.getLogger("mindmatter")


class Refusal(Exception):
    def __init__(self, kind: Kind, message: str) -> None:
        super().__init__(message)
        self.kind, self.message = kind, message


def as_refusal(error: Exception, request_id: str) -> Refusal:
    if isinstance(error, Refusal):
        return error
    if isinstance(error, ValidationError):
        return Refusal("bad_request", describe(error.errors(include_url=False, include_input=False)))
    if isinstance(error, InputError):
        return Refusal("bad_request", str(error))
    log.error("Request %s failed.", request_id, exc_info=error)
    return Refusal("internal", f"The server failed on request {request_id}. Its log has the cause.")
