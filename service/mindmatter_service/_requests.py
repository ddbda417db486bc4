"""Requests, as both transports validate them."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, FailFast, Field

from mindmatter._inference.paging import Level

Words = Annotated[list[str], FailFast(), Field(examples=[["angry", "blue"]])]
TaskName = Annotated[str | None, Field(description="One of the tasks in /info. Default: the first.")]
PosName = Annotated[str | None, Field(description="adj, verb, noun or adv, or a Penn, Universal or WordNet tag.")]
Ids = Annotated[bool, Field(description="Add WordNet's `offset` and `sense_key`.")]


class Request(BaseModel):
    # Pydantic's cache of strings is smaller than a vocabulary, so it costs more than it saves.
    model_config = ConfigDict(extra="forbid", strict=True, cache_strings="keys")


class SensesRequest(Request):
    words: Words
    pos: PosName = None
    task: TaskName = None
    ids: Ids = False


class ClassifyRequest(SensesRequest):
    guess: bool = Field(False, description="Mend typos, and score new words from their spelling.")
    explain: bool = Field(False, description="Add `glosses` and `truncated` to each result.")


class Entry(Request):
    word: str = Field(examples=["hangry"])
    gloss: str = Field(examples=["irritable because of hunger"])


class ClassifyGlossesRequest(Request):
    entries: Annotated[list[Entry], FailFast()]
    task: TaskName = None


class ClassifyTextRequest(Request):
    texts: Annotated[list[str], FailFast(), Field(examples=[["The coffee was bitter."]])]
    tasks: list[str] | None = Field(None, max_length=100, description="Of those in /info. Default: the first.")


class InfoRequest(Request):
    model_config = ConfigDict(extra="ignore")


class ListTagsRequest(Request):
    model_config = ConfigDict(strict=False)  # a query string holds only text

    task: TaskName = None
    label: str | None = None
    pos: PosName = None
    min_probability: float = Field(0, ge=0, le=1, description="Of the label that an entry has.")
    level: Level = "word"
    limit: int = Field(1000, ge=1, le=10_000)
    after: str | None = Field(None, description="The `next` of the page before.")
    ids: Ids = False
