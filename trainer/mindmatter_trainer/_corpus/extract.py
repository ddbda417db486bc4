"""The paper's three steps: tag, keep each adjective that a noun follows, keep those that WordNet defines."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from mindmatter._errors import InputError
from mindmatter._lexicon.pos import Pos

from .parallel import Workers
from .tagging import Tagged, lemma, load_tagger, repaired, sentences, tag

_TAGS: dict[str, Pos] = {"JJ": "adj", "VB": "verb", "NN": "noun", "RB": "adv"}
_PAIRS_KEPT, _PAIRS_SHOWN = 40, 5


@dataclass(frozen=True)
class PoolRow:
    """A word of a corpus: how often it is used, and in which pairs of words."""

    word: str
    count: int
    examples: str
    pos: Pos


def _uses(tagged: Tagged, parts: Sequence[Pos]) -> Iterator[tuple[str, Pos, str]]:
    """Each use of a word, with the pair of words that shows it. Names never appear in a pair."""
    padded = [("", ""), *tagged, ("", "")]
    for before, (token, kind), after in zip(padded, tagged, padded[2:], strict=False):
        pos, word = _TAGS.get(kind[:2]), token.lower()
        if pos not in parts or kind.startswith("NNP") or (pos == "adj" and not after[1].startswith("NN")):
            continue
        if pos and lemma(word, pos):
            other, other_kind = before if pos == "noun" else after
            other_pos = _TAGS.get(other_kind[:2])
            shown = other_pos and other.islower() and lemma(other, other_pos)
            yield word, pos, "" if not shown else f"{other} {word}" if pos == "noun" else f"{word} {other}"


def count_uses(documents: list[str], parts: Sequence[Pos]) -> Counter[tuple[str, Pos, str]]:
    tagged = (repaired(tag(sentence)) for text in documents for sentence in sentences(text))
    return Counter(use for sentence in tagged for use in _uses(sentence, parts))


def extract_pool(documents: Iterable[str], parts: Sequence[Pos], workers: Workers, min_count: int) -> list[PoolRow]:
    counts: Counter[tuple[str, Pos]] = Counter()
    pairs: dict[tuple[str, Pos], Counter[str]] = defaultdict(Counter)
    for uses in workers.map(partial(count_uses, parts=tuple(parts)), documents, load_tagger):
        for (word, pos, pair), count in uses.items():
            counts[word, pos] += count
            seen = pairs[word, pos]
            if pair and (pair in seen or len(seen) < _PAIRS_KEPT):
                seen[pair] += count
    rows = [
        PoolRow(word, count, "; ".join(pair for pair, _ in pairs[word, pos].most_common(_PAIRS_SHOWN)), pos)
        for (word, pos), count in sorted(counts.items(), key=lambda item: (-item[1], item[0]))
        if count >= min_count
    ]
    if not rows:
        cause = (
            f"none occurs {min_count} times" if counts else f"the text has no {' or '.join(parts)} that WordNet defines"
        )
        raise InputError(f"No word was found: {cause}. An adjective counts only directly before a noun.")
    return rows
