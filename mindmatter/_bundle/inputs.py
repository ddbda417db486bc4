"""The text that the model reads. Training and serving both get it here."""

from pydantic import BaseModel, ConfigDict, Field

from .._lexicon.lexicon import Lexicon, Synset
from .._lexicon.spelling import normalize

WordAndGloss = tuple[str, str]


class InputRecipe(BaseModel):
    """How a word becomes text. A bundle stores the recipe that it was trained with."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    with_word: bool = True
    bare_senses: bool = Field(False, description="Score a sense without its words")
    examples: int = Field(0, ge=0, description="Examples that follow each gloss of a word")
    sense_examples: int = Field(0, ge=0, description="Examples that follow a sense scored on its own")
    max_tokens: int = Field(96, ge=8, le=512)
    from_senses: float | None = Field(None, ge=0, le=1, description="The senses' share in a word's scores")

    def text(self, word: str, gloss: str) -> str:
        """Either part may be empty: a guess has no gloss, and a bare gloss has no word."""
        if not gloss:
            return word
        return f"{word}: {gloss}" if self.with_word and word else gloss

    def read_as(self, lexicon: Lexicon, row: int) -> int:
        """The row whose text stands for this one. With `from_senses`, a word that has one sense is that sense."""
        if self.from_senses is None or lexicon.is_sense(row):
            return row
        entry = lexicon.usual_spelling(row)
        senses = lexicon.own_sense_uses(entry)
        return next(iter(senses)) if len(senses) == 1 else entry

    def shown(self, lexicon: Lexicon, row: int) -> WordAndGloss:
        """What training shows of a lexicon row. By word dropout, it shows a sense without its words too."""
        row = self.read_as(lexicon, row)
        if not lexicon.is_sense(row):
            return lexicon.lemmas[row], "; ".join(_gloss(sense, self.examples) for sense in lexicon.own_senses(row))
        synset = lexicon.synset(row)
        words = synset.words if self.from_senses is None else _words_that_usually_mean(synset, lexicon)
        return ", ".join(words[:3]), _gloss(synset, self.sense_examples)

    def scored(self, lexicon: Lexicon, row: int) -> WordAndGloss:
        word, gloss = self.shown(lexicon, row)
        return "" if self.bare_senses and lexicon.is_sense(row) else word, gloss

    def row_text(self, lexicon: Lexicon, row: int) -> str:
        return self.text(*self.scored(lexicon, row))


def _words_that_usually_mean(synset: Synset, lexicon: Lexicon) -> list[str]:
    """Any other word would pull the sense towards its own usual one, as "cold" does the unfriendly sense."""

    def is_first_sense(word: str) -> bool:
        entries = lexicon.exact(normalize(word), (synset.pos,))
        return any(next(iter(lexicon.sense_uses(entry))) == synset.row for entry in entries)

    return list(filter(is_first_sense, synset.words))


def _gloss(synset: Synset, examples: int) -> str:
    return "; ".join([synset.gloss, *synset.examples[:examples]])
