"""How a linker is trained. models/linker.toml is the shipped one's."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt

from .._data.definitions import Strict


class LinkerRecipe(Strict):
    base: str
    frozen_layers: int = Field(0, ge=0, description="The lowest layers stay as they are, which saves time")
    width: PositiveInt = Field(description="Of a sense's vector")
    batch_tokens: PositiveInt
    learning_rate: PositiveFloat
    head_rate: PositiveFloat
    sense_rate: PositiveFloat
    passes: dict[str, PositiveFloat] = Field(description="How many times each source is read")
    reviews: list[Path] = Field([], description="Marked sentences whose senses come as often as in real text")
    contrasts: list[Path] = Field([], description="Marked sentences that were written sense by sense")
    content_bias: float = Field(0, description="Added to the log-odds that a word is a content word")
    seed: int = 0
