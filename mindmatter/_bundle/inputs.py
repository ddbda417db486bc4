"""The text that the model reads. Training and serving both get it here."""

from pydantic import BaseModel, ConfigDict, Field

from .._lexicon.lexicon import Lexicon, Synset


class InputRecipe(BaseModel):
    """How a word becomes text. A bundle stores the recipe that it was trained with."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    with_word: bool = True
    bare_senses: bool = Field(False, description="Score a sense without its words")
    examples: int = Field(0, ge=0, description="Examples that follow each gloss of a word")
    sense_examples: int = Field(0, ge=0, description="Examples that follow a sense scored on its own")
    max_tokens: int = Field(96, ge=8, le=512)

    def text(self, word: str, gloss: str) -> str:
        """Either part may be empty: a guess has no gloss, and a bare gloss has no word."""
        if not gloss:
            return word
        return f"{word}: {gloss}" if self.with_word and word else gloss

    def parts(self, lexicon: Lexicon, row: int) -> tuple[str, str]:
        """The word and gloss of a lexicon row."""
        if row >= lexicon.entry_count:
            synset = lexicon.synset(row)
            return ", ".join(synset.words[:3]), _gloss(synset, self.sense_examples)
        return lexicon.lemmas[row], "; ".join(_gloss(sense, self.examples) for sense in lexicon.senses(row))

    def scored_parts(self, lexicon: Lexicon, row: int) -> tuple[str, str]:
        """As `parts`, for scoring. Training shows a sense with its words and, by word dropout, without."""
        word, gloss = self.parts(lexicon, row)
        return "" if self.bare_senses and row >= lexicon.entry_count else word, gloss

    def row_text(self, lexicon: Lexicon, row: int) -> str:
        return self.text(*self.scored_parts(lexicon, row))


def _gloss(synset: Synset, examples: int) -> str:
    return "; ".join([synset.gloss, *synset.examples[:examples]])
