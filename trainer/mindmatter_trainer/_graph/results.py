"""What `build_graph` and `why` return. A list of either kind of row makes a data frame."""

from dataclasses import dataclass
from pathlib import Path

import networkx as nx


@dataclass(frozen=True)
class Quote:
    """A sentence of a document. `text[start:end]` is the word that it is quoted for."""

    document: str
    text: str
    start: int
    end: int


@dataclass(frozen=True)
class Finding:
    """A row of findings.csv, with quotes: for the property, and for a reaction in the same document."""

    thing: str
    property: str
    form: str
    effect: str
    count: int
    score: float
    q: float
    kind: str
    need: str
    reactions: list[str]
    emotions: list[str]
    mean_rating: float | None
    documents: list[str]
    group: str
    synset: str
    own_tags: dict[str, str]
    quotes: list[Quote]
    reaction_quotes: list[Quote]
    general: bool = False  # said of this thing, but `effect`, `score` and `q` were found over all things


@dataclass(frozen=True)
class ReasoningGraph:
    graph: nx.DiGraph
    findings: list[Finding]
    reasons: list[Finding]  # the findings, and each general one for the things that it is said of
    documents: int
    mentions: int
    is_grouped: bool
    files: list[Path]


def phrase(word: str, form: str) -> str:
    return {"negated": "not {}", "excess": "too {}", "wished": "wished {}"}.get(form, "{}").format(word)


_TAKEN = """id label pos tag mental category kind synset property form group emotion document role thing word start end
effect count score q need reactions emotions mean_rating documents"""


def own_fields(tags: dict[str, str]) -> dict[str, str]:
    """A user's task is a column or field of its own name, unless that is taken."""
    return {f"word_{task}" if task in _TAKEN.split() else task: label for task, label in tags.items()}
