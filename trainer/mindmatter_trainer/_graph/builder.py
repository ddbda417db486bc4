"""The association graph: passages are counted as they stream by, and the counts become edges."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

import networkx as nx

from mindmatter import Classifier, Client, Result
from mindmatter._errors import InputError

from .._corpus.parallel import Workers
from .association import t_scores
from .attributes import NON_ATTRIBUTE
from .evidence import Passage, Word, passages

Pair = tuple[Word, Word]
_EXAMPLES = 2
_CLEAR = 0.7


class _Tags:
    """Each word's result for a task, asked for once."""

    def __init__(self, tagger: Classifier | Client, task: str) -> None:
        self._tagger, self._task = tagger, task
        self.results: dict[Word, Result] = {}
        tagger.classify([], task=task)  # a missing task or service fails before the corpus is read

    def learn(self, words: Iterable[Word]) -> None:
        new = defaultdict(list)
        for word, pos in set(words).difference(self.results):
            new[pos].append(word)
        for pos, group in new.items():
            self.results.update({(one.word, pos): one for one in self._tagger.classify(group, pos, task=self._task)})

    def __getitem__(self, word: Word) -> str | None:
        return self.results[word].label

    def is_clearly(self, word: Word, label: str) -> bool:
        """A word near the middle, such as "great", has common senses on both sides."""
        return (self.results[word].probabilities or {}).get(label, 0) >= _CLEAR


class _Tally:
    def __init__(self) -> None:
        self.counts: Counter[Pair] = Counter()
        self.unrepeated: Counter[Pair] = Counter()  # a reviewer who pastes one sentence everywhere is one witness
        self.examples: dict[Pair, list[tuple[str, ...]]] = defaultdict(list)

    def add(self, pair: Pair, example: tuple[str, ...]) -> None:
        """One sentence with both words is a better example than a sentence for each."""
        self.counts[pair] += 1
        kept = self.examples[pair]
        if example not in kept:
            self.unrepeated[pair] += 1
            kept[:] = sorted([*kept, example], key=len)[:_EXAMPLES]


def build_graph(documents: Iterable[str], workers: Workers, tagger: Classifier | Client, min_count: int) -> nx.DiGraph:
    mental, category, attribute = (_Tags(tagger, task) for task in ("mental", "category", "attribute"))
    tallies = {kind: _Tally() for kind in ("association", "attribute", "adjective")}
    read = 0
    for chunk in workers.map(passages, documents):
        read += len(chunk)
        mental.learn(word for passage in chunk for word in passage.words)
        attribute.learn((name, "noun") for passage in chunk for _, name in passage.attributes)
        _count(chunk, mental, attribute, tallies)
    graph = nx.DiGraph(note="Edges are associations in the corpus, not causes.", passages=read)
    edges = [
        (pair, kind, score)
        for kind, tally in tallies.items()
        for pair, score in t_scores(tally.unrepeated).items()
        if tally.counts[pair] >= min_count
    ]
    if not edges:
        raise InputError(f"The graph is empty: {_why_empty(read, tallies.values(), min_count)}.")
    words = sorted({word for pair, _, _ in edges for word in pair})
    mental.learn(words)
    category.learn(word for word in words if mental[word] == "mental")
    for word in words:
        result = mental.results[word]
        share = (result.probabilities or {}).get("mental", 0.0)
        graph.add_node(_id(word), label=word[0], pos=word[1], tag=result.label or "unknown", mental=share)
        if result.label == "mental":
            graph.nodes[_id(word)]["category"] = category[word]
    for pair, kind, score in sorted(edges, key=lambda edge: (-edge[2], edge[0])):
        tally = tallies[kind]
        examples = [" […] ".join(example) for example in tally.examples[pair]]
        extra = {"attribute": attribute[pair[1]]} if kind == "attribute" else {}
        extra |= {"category": category[pair[1]]} if mental[pair[1]] == "mental" else {}
        graph.add_edge(
            *map(_id, pair), kind=kind, count=tally.counts[pair], score=round(score, 3), examples=examples, **extra
        )
    return graph


def _id(word: Word) -> str:
    return f"{word[0]}.{word[1]}"


def _count(chunk: Sequence[Passage], mental: _Tags, attribute: _Tags, tallies: dict[str, _Tally]) -> None:
    for passage in chunk:
        shown = passage.words
        # Physical verbs (buy, eat, arrive) go with everything, and describe nothing.
        properties = [word for word in shown if word[1] == "adj" and mental.is_clearly(word, "physical")]
        for first, second in product(properties, [word for word in shown if mental.is_clearly(word, "mental")]):
            if first[0] != second[0]:
                both = next(((sentence,) for sentence in shown[first] if sentence in shown[second]), None)
                tallies["association"].add((first, second), both or (shown[first][0], shown[second][0]))
        for (concept, name), sentence in passage.attributes.items():
            if attribute[name, "noun"] not in (None, NON_ATTRIBUTE):
                tallies["attribute"].add(((concept, "noun"), (name, "noun")), (sentence,))
        for (concept, name), sentence in passage.adjectives.items():
            tallies["adjective"].add(((concept, "noun"), (name, "adj")), (sentence,))


def _why_empty(read: int, tallies: Iterable[_Tally], min_count: int) -> str:
    if most := max((count for tally in tallies for count in tally.counts.values()), default=0):
        return f"no pair of words occurs {min_count} times (the most is {most}). Lower --min-count"
    if not read:
        return "the corpus has no text"
    return f"none of its {read} documents describes a noun, or has both a Physical and a Mental word"
