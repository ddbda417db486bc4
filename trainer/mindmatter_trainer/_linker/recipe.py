"""How a linker is trained. models/linker.toml is the shipped one's."""

from pathlib import Path

from pydantic import Field, PositiveFloat, PositiveInt

from .._data.definitions import Strict


class LinkerRecipe(Strict):
    base: str
    width: PositiveInt = Field(description="Of a sense's vector")
    batch_tokens: PositiveInt
    learning_rate: PositiveFloat
    head_rate: PositiveFloat
    sense_rate: PositiveFloat
    passes: dict[str, PositiveFloat] = Field(description="How many times each source is read")
    reviews: list[Path] = Field([], description="Marked sentences whose senses come as often as in real text")
    contrasts: list[Path] = Field([], description="Marked sentences that were written sense by sense")
    seed: int = 0
