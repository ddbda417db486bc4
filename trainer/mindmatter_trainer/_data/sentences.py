"""Texts with some of their words marked: by sense, or by label. docs/text.md gives the file's form."""

from collections.abc import Iterator
from pathlib import Path
from typing import Self

from pydantic import BaseModel, NonNegativeInt, ValidationError, model_validator

from mindmatter._errors import InputError, describe
from mindmatter._io.files import read_lines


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


def read_marked(path: Path, encoding: str | None = None) -> Iterator[MarkedText]:
    for number, line in enumerate(read_lines(path, encoding), 1):
        if line.strip():
            try:
                yield MarkedText.model_validate_json(line)
            except ValidationError as error:
                raise InputError(f"{path}, line {number}: {describe(error.errors())}") from None
