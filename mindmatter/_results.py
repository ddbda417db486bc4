"""What the classifier returns. The fields are those of the JSON and gRPC replies."""

from dataclasses import dataclass
from typing import Any, Literal

from ._lexicon.pos import Pos

Source = Literal["wordnet", "supplement", "override", "guess", "gloss", "unknown"]

# Not frozen: a frozen dataclass takes longer to build than a word takes to look up.


@dataclass(slots=True)
class Result:
    """One word's tag. All but `word` and `source` are None for an unknown word."""

    word: str
    lemma: str | None
    pos: Pos | None
    label: str | None
    probabilities: dict[str, float] | None
    source: Source
    glosses: list[str] | None = None
    truncated: bool | None = None


@dataclass(slots=True)
class Sense:
    """One WordNet synset's tag."""

    synset: str
    pos: Pos
    gloss: str
    label: str
    probabilities: dict[str, float]


@dataclass(slots=True)
class WordSenses:
    """A word's senses in WordNet's order. An unknown word has none."""

    word: str
    lemma: str | None
    pos: Pos | None
    source: Source
    senses: list[Sense]


@dataclass(slots=True)
class Tag:
    """One entry of the tagged lexicon."""

    lemma: str
    pos: Pos
    label: str
    probabilities: dict[str, float]


# A result has these further fields only when they are asked for.


@dataclass(slots=True)
class ResultWithIds(Result):
    offset: str | None = None
    sense_key: str | None = None


@dataclass(slots=True)
class SenseWithIds(Sense):
    offset: str | None = None
    sense_key: str | None = None


@dataclass(slots=True)
class TagWithIds(Tag):
    offset: str | None = None
    sense_key: str | None = None


@dataclass(slots=True)
class WordTag:
    """One task's tag for a word in its sentence."""

    label: str
    probabilities: dict[str, float]


@dataclass(slots=True)
class OverriddenWordTag(WordTag):
    source: Literal["override"] = "override"


@dataclass(slots=True)
class TextWord:
    """A content word in a text. `word` is `text[start:end]`, and `confidence` is the probability of its sense."""

    start: int
    end: int
    word: str
    lemma: str
    pos: Pos
    synset: str
    offset: str | None
    sense_key: str | None
    confidence: float
    tags: dict[str, WordTag]


@dataclass(slots=True)
class TextResult:
    words: list[TextWord]


def extra_fields(explain: bool, ids: bool) -> tuple[str, ...]:
    return ("glosses", "truncated") * explain + ("offset", "sense_key") * ids


def result_fields(result: Result, extra: tuple[str, ...] = ()) -> dict[str, Any]:
    """A result as the JSON has it: the optional fields appear only when named in `extra`."""
    fields = {
        "word": result.word,
        "lemma": result.lemma,
        "pos": result.pos,
        "label": result.label,
        "probabilities": result.probabilities,
        "source": result.source,
    }
    for name in extra:
        fields[name] = getattr(result, name)
    return fields
