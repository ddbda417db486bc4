"""The HTTP routes and their OpenAPI description."""

from typing import Any

from pydantic import BaseModel, Field
from pydantic.json_schema import models_json_schema

from mindmatter._lexicon.pos import Pos
from mindmatter._results import Result, Sense, Tag, WordSenses

from ._core import METHODS, Core
from ._refusals import STATUS, Kind

ROUTES: dict[str, tuple[str, str]] = {
    "/classify": ("POST", "Classify"),
    "/classify-glosses": ("POST", "ClassifyGlosses"),
    "/senses": ("POST", "Senses"),
    "/tags": ("GET", "ListTags"),
    "/info": ("GET", "Info"),
}


class _Reply(BaseModel):
    model: str
    task: str


class ClassifyReply(_Reply):
    results: list[Result]


class SensesReply(_Reply):
    results: list[WordSenses]


class ListTagsReply(_Reply):
    results: list[Tag] | list[Sense]
    next: str | None = Field(description="Pass it as `after`. Only null ends the list: a page may be short.")


class TaskInfo(BaseModel):
    name: str
    labels: list[str]
    pos: list[Pos]
    guideline: str
    refines: str | None


class InfoReply(BaseModel):
    model: str
    version: str
    provider: str
    table: bool
    tasks: list[TaskInfo]
    limits: dict[str, int]


class Problem(BaseModel):
    type: Kind
    message: str


class ErrorReply(BaseModel):
    error: Problem


_REPLIES: dict[str, tuple[type[BaseModel], str]] = {
    "Classify": (ClassifyReply, "Tag words"),
    "ClassifyGlosses": (ClassifyReply, "Tag words from your own definitions"),
    "Senses": (SensesReply, "Tag each sense of some words"),
    "ListTags": (ListTagsReply, "Page through the tagged lexicon"),
    "Info": (InfoReply, "The model, its tasks and the limits"),
}
_ERRORS: tuple[Kind, ...] = ("bad_request", "unauthorized", "timeout", "too_large", "busy")
_PROBES = {"/livez": "The worker runs", "/readyz": "The model is loaded", "/metrics": "Prometheus metrics"}


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": {"$ref": f"#/components/schemas/{model.__name__}"}}}}


def openapi(core: Core) -> dict[str, Any]:
    models = [*METHODS.values(), *(reply for reply, _ in _REPLIES.values()), ErrorReply]
    pairs: Any = [(model, "validation") for model in models]
    schemas = models_json_schema(pairs, ref_template="#/components/schemas/{model}")[1]["$defs"]
    for request in METHODS.values():
        fields = schemas[request.__name__]["properties"]
        fields["task"]["anyOf"][0]["enum"] = list(core.planner.heads)
        for name, most in (("words", core.settings.max_words), ("entries", core.settings.max_entries)):
            fields.get(name, {})["maxItems"] = most
    paths: dict[str, Any] = {}
    for path, (verb, method) in ROUTES.items():
        reply, summary = _REPLIES[method]
        errors = {str(STATUS[kind][0]): {"description": kind, **_content(ErrorReply)} for kind in _ERRORS}
        operation: dict[str, Any] = {
            "operationId": method,
            "summary": summary,
            "responses": {"200": {"description": "OK", **_content(reply)}, **errors},
            "security": [{"key": []}] if core.settings.api_key else [],
        }
        if verb == "POST":
            operation["requestBody"] = {"required": True, **_content(METHODS[method])}
        elif method in METHODS:
            fields = schemas.pop(METHODS[method].__name__)["properties"]
            operation["parameters"] = [
                {"name": name, "in": "query", "description": field.get("description", "")}
                | {"schema": field.get("anyOf", [field])[0]}
                for name, field in fields.items()
            ]
        paths[path] = {verb.lower(): operation}
    for path, summary in _PROBES.items():
        paths[path] = {"get": {"summary": summary, "responses": {"200": {"description": "OK"}}}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "mindmatter", "version": "1"},
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}}},
    }
