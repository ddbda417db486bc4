"""How a linker is trained. models/linker.toml is the shipped one's."""

from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat, PositiveInt

from .._data.definitions import Strict

Source = Literal["semcor", "semcor_verbs", "examples", "masc", "written", "reviews", "contrasts"]


class Stage(Strict):
    """It starts with the last stage's sense vectors, and with the encoder of any earlier stage of the same base."""

    base: str
    layers: PositiveInt | None = Field(None, description="Only the lowest are kept. Default: all")
    feed_forward: PositiveInt | None = Field(None, description="The units that each layer keeps. Default: all")
    frozen_layers: int = Field(0, ge=0, description="The lowest layers stay as they are, which saves time")
    learning_rate: PositiveFloat
    head_rate: PositiveFloat
    sense_rate: PositiveFloat
    passes: dict[Source, PositiveFloat] = Field(description="How many times each source is read")
    taught: float = Field(0, ge=0, description="The weight of the last stage's answers for every word, marked or not")


class LinkerRecipe(Strict):
    width: PositiveInt = Field(description="Of a sense's vector")
    batch_tokens: PositiveInt
    stages: list[Stage] = Field(min_length=1, description="The last is exported")
    reviews: list[Path] = Field([], description="Marked sentences whose senses come as often as in real text")
    contrasts: list[Path] = Field([], description="Marked sentences that were written sense by sense")
    hard_words: list[Path] = Field([], description="Marks in MASC and in written sentences, where a linker was unsure")
    content_bias: float = Field(0, description="Added to the log-odds that a word is a content word")
    temperature: PositiveFloat = Field(1, description="Above 1 it evens out the senses' probabilities, in their order")
    seed: int = 0
