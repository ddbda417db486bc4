"""The shapes of replies, for the OpenAPI description."""

from typing import Any

from pydantic import BaseModel, Field

from mindmatter._lexicon.pos import Pos
from mindmatter._results import ResultWithIds, SenseWithIds, Source, TagWithIds, TextResult

from ._refusals import Kind

Reply = dict[str, Any]


class _Reply(BaseModel):
    model: str
    task: str


class ClassifyReply(_Reply):
    results: list[ResultWithIds]


class ClassifyTextReply(BaseModel):
    model: str
    linker: str
    results: list[TextResult]


class WordSenses(BaseModel):
    word: str
    lemma: str | None
    pos: Pos | None
    source: Source
    senses: list[SenseWithIds]


class SensesReply(_Reply):
    results: list[WordSenses]


class ListTagsReply(_Reply):
    results: list[TagWithIds] | list[SenseWithIds]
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
