"""Candidate attributes of concepts: harvested, ranked and classified."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from mindmatter import Classifier, Client
from mindmatter._lexicon.lexicon import load_lexicon

from .._corpus.parallel import Workers
from .._corpus.tagging import load_tagger, repaired, sentences, tag
from .association import t_scores
from .patterns import attribute_pairs

NON_ATTRIBUTE = "non_attribute"


@dataclass(frozen=True)
class Candidate:
    concept: str
    attribute: str
    count: int
    t_score: float
    label: str

    @property
    def is_attribute(self) -> bool:
        return self.label != NON_ATTRIBUTE


def count_pairs(documents: list[str], strict: bool) -> Counter[tuple[str, str]]:
    texts = (text for document in documents for text in sentences(document))
    worth_tagging = (text for text in texts if " of " in text.lower() or "'s " in text or "s' " in text)
    return Counter(pair for text in worth_tagging for pair in attribute_pairs(repaired(tag(text)), strict))


def harvest(documents: Iterable[str], workers: Workers, strict: bool = False) -> Counter[tuple[str, str]]:
    counts: Counter[tuple[str, str]] = Counter()
    for found in workers.map(partial(count_pairs, strict=strict), documents, load_tagger):
        counts.update(found)
    return counts


def candidates(
    documents: Iterable[str], workers: Workers, tagger: Classifier | Client, strict: bool = False
) -> list[Candidate]:
    """By concept, and within a concept by falling t-score."""
    tagger.classify([], task="attribute")  # a missing task or service fails before the corpus is read
    counts = harvest(documents, workers, strict)
    results = tagger.classify(sorted({attribute for _, attribute in counts}), "noun", task="attribute")
    labels = {result.word: result.label or NON_ATTRIBUTE for result in results}
    found = [Candidate(*pair, counts[pair], round(t, 3), labels[pair[1]]) for pair, t in t_scores(counts).items()]
    return sorted(found, key=lambda one: (one.concept, -one.t_score, one.attribute))


def concept_name(word: str) -> str:
    """The lemma under which a concept's candidates are counted."""
    lexicon = load_lexicon()
    row = lexicon.find(word, ("noun",))
    return word.lower() if row is None else lexicon.lemmas[row]
