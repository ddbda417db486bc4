"""The service's methods. HTTP, gRPC, OpenAPI and the metrics all read this table."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel

from mindmatter._inference.plans import Plan

from . import _answers as answers
from . import _replies as replies
from . import _requests as requests
from ._answers import Cost, Models
from ._replies import Reply


@dataclass(frozen=True)
class Method:
    name: str  # as in classifier.proto
    verb: Literal["GET", "POST"]
    path: str
    summary: str
    request: type[requests.Request]
    reply: type[BaseModel]
    plan: Callable[[Models, Any], Plan[Reply]]
    cost: Callable[[Models, Any], Cost]
    counted: str | None = None  # the request's list that the setting `max_NAME` bounds
    stream: str | None = None  # the name of its streaming form over gRPC


# fmt: off
METHODS = (
    Method("Classify", "POST", "/classify", "Tag words",
           requests.ClassifyRequest, replies.ClassifyReply,
           answers.classify, answers.classify_cost, counted="words", stream="ClassifyStream"),
    Method("ClassifyText", "POST", "/classify-text", "Tag the words of sentences",
           requests.ClassifyTextRequest, replies.ClassifyTextReply,
           answers.classify_text, answers.text_cost, counted="texts"),
    Method("ClassifyGlosses", "POST", "/classify-glosses", "Tag words from your own definitions",
           requests.ClassifyGlossesRequest, replies.ClassifyReply,
           answers.classify_glosses, answers.glosses_cost, counted="entries"),
    Method("Senses", "POST", "/senses", "Tag each sense of some words",
           requests.SensesRequest, replies.SensesReply,
           answers.senses, answers.senses_cost, counted="words"),
    Method("ListTags", "GET", "/tags", "Page through WordNet with its tags",
           requests.ListTagsRequest, replies.ListTagsReply,
           answers.list_tags, answers.tags_cost),
    Method("Info", "GET", "/info", "The model, its tasks and the limits",
           requests.InfoRequest, replies.InfoReply,
           answers.info, lambda *_: Cost(0, False)),
)
# fmt: on
