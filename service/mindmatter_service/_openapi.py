"""The OpenAPI description, read from the table of methods."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from mindmatter._lexicon.pos import POS_NAMES

from ._answers import Models
from ._methods import METHODS, Method
from ._refusals import STATUS, Kind
from ._replies import ErrorReply

_ERRORS: tuple[Kind, ...] = ("bad_request", "unauthorized", "timeout", "too_large", "busy", "unavailable")
_PROBES = {"/livez": "Every worker runs", "/readyz": "The model is loaded", "/metrics": "Prometheus metrics"}


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}}}


def _narrow(fields: dict[str, Any], method: Method, models: Models) -> None:
    """Add to a request's schema what only the running service knows."""
    if "task" in fields:
        fields["task"]["anyOf"][0]["enum"] = list(models.scorer.heads)
    if "tasks" in fields:
        fields["tasks"]["anyOf"][0]["items"]["enum"] = list(models.scorer.heads)
    if "pos" in fields:
        fields["pos"]["anyOf"][0]["examples"] = list(dict.fromkeys(POS_NAMES.values()))
    if method.counted:
        fields[method.counted]["maxItems"] = getattr(models.settings, f"max_{method.counted}")


def openapi(models: Models) -> dict[str, Any]:
    shapes = [ErrorReply, *(shape for method in METHODS for shape in (method.request, method.reply))]
    pairs: Any = [(shape, "validation") for shape in shapes]
    schemas = models_json_schema(pairs, ref_template="#/components/schemas/{model}")[1]["$defs"]
    errors = {str(STATUS[kind][0]): {"description": kind, **_content(ErrorReply)} for kind in _ERRORS}
    paths: dict[str, Any] = {}
    for method in METHODS:
        fields = schemas[method.request.__name__]["properties"]
        _narrow(fields, method, models)
        operation: dict[str, Any] = {
            "operationId": method.name,
            "summary": method.summary,
            "responses": {"200": {"description": "OK", **_content(method.reply)}, **errors},
            "security": [{"key": []}] if models.settings.api_key else [],
        }
        if method.verb == "POST":
            operation["requestBody"] = {"required": True, **_content(method.request)}
        else:
            del schemas[method.request.__name__]
            operation["parameters"] = [
                {"name": name, "in": "query", "description": field.get("description", "")}
                | {"schema": field.get("anyOf", [field])[0]}
                for name, field in fields.items()
            ]
        paths[method.path] = {method.verb.lower(): operation}
    for path, summary in _PROBES.items():
        paths[path] = {"get": {"summary": summary, "responses": {"200": {"description": "OK"}}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "mindmatter", "version": "1"},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
