"""Texts with some of their words marked: by sense, or by label. docs/text.md gives the file's form."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Self

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from mindmatter._errors import InputError, describe
from mindmatter._io.files import read_lines
from mindmatter._io.formats import Data, as_file

from .definitions import validated


class MarkedWord(BaseModel):
    start: NonNegativeInt
    end: NonNegativeInt
    sense_keys: list[str] = []
    synset: str | None = None
    label: str | None = None


class MarkedText(BaseModel):
    text: str
    words: list[MarkedWord]

    @model_validator(mode="after")
    def _words_are_usable(self) -> Self:
        for word in self.words:
            if not word.start < word.end <= len(self.text):
                raise ValueError(f"the word from {word.start} to {word.end} is not within the text")
            if not (word.sense_keys or word.synset or word.label):
                raise ValueError(f"the word at {word.start} has no sense_keys, synset or label")
        return self


def digest(sentence: str) -> str:
    """How our label files name a sentence whose text is not ours."""
    return hashlib.sha256(sentence.encode()).hexdigest()[:12]


def read_marked(path: Path, encoding: str | None = None) -> Iterator[MarkedText]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                yield MarkedText.model_validate_json(line)
            except ValidationError as error:
                raise InputError(f"{path}, line {number}: {describe(error.errors())}") from None


def marked_texts(data: Data) -> Iterable[MarkedText] | None:
    """None unless the data is JSON Lines, or a list, whose first record has `text` and `words`."""
    if isinstance(data, list) and data and _is_marked(data[0]):
        return [validated(MarkedText, record, f"Text {number}") for number, record in enumerate(data, 1)]
    file = as_file(data)
    if file is None or not (file.format == "jsonl" or {".jsonl", ".ndjson"} & set(Path(str(file).lower()).suffixes)):
        return None
    path = Path(file.path)
    try:
        first = json.loads(next(filter(str.strip, read_lines(path, file.encoding)), "")) if path.is_file() else None
    except ValueError:
        return None  # the labels' reader will say what is wrong
    return read_marked(path, file.encoding) if _is_marked(first) else None


def _is_marked(record: object) -> bool:
    return isinstance(record, Mapping) and "text" in record and "words" in record
