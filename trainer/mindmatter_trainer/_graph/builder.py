"""The graph: edges that count pairs of words, and a chain for each finding."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import networkx as nx

from mindmatter import Classifier, Client, Result

from .association import t_scores_of
from .attributes import NON_ATTRIBUTE
from .results import Finding, own_fields, phrase
from .store import Store

Tagger = Classifier | Client
_CLEAR = 0.7  # a word nearer the middle has likely senses on both sides
_CHAIN_CATEGORIES = {"property": "personality", "need": "need", "reaction": "emotion"}
_ANY_THING = "thing:any"

# Each gives the two words with their parts of speech, their documents, and their witnesses: a sentence that is pasted
# into several documents is one witness. The examples are the first and the last in alphabetical order.
_COUNTED = """count(DISTINCT a.document) AS count, min(count(DISTINCT CASE WHEN NOT a.pasted THEN a.sentence END),
              count(DISTINCT CASE WHEN NOT a.pasted THEN a.document END)) AS witnesses"""
_BOTH_QUOTES = "CASE WHEN a.sentence = b.sentence THEN a.quote ELSE a.quote || ' […] ' || b.quote END"
_PAIRS = {
    "association": f"""
        SELECT a.word, 'adj', b.word, b.pos, {_COUNTED}, min({_BOTH_QUOTES}), max({_BOTH_QUOTES})
        FROM mentions AS a JOIN mentions AS b INDEXED BY mentions_by_document USING (document, passage)
        WHERE a.role = 'property' AND a.pos = 'adj' AND a.form = 'plain' AND a.synset != '' AND a.mental <= {1 - _CLEAR}
        AND b.pos IN ('adj', 'verb') AND b.form = 'plain' AND b.mental >= {_CLEAR} AND a.word != b.word
        GROUP BY 1, 3, 4""",
    "attribute": f"""
        SELECT concept, 'noun', attribute, 'noun', {_COUNTED}, min(quote), max(quote)
        FROM attributes AS a GROUP BY 1, 3""",
    "adjective": f"""
        SELECT thing, 'noun', word, 'adj', {_COUNTED}, min(quote), max(quote)
        FROM mentions AS a WHERE thing != '' AND pos = 'adj' AND form = 'plain' GROUP BY 1, 3""",
}


class Builder:
    """`taggers` answers each of the tasks mental, category and attribute, and the user's own, for nouns."""

    def __init__(self, store: Store, taggers: Mapping[str, Tagger], own_tasks: Sequence[str]) -> None:
        self._store, self._taggers, self._own_tasks = store, taggers, own_tasks
        self._words: dict[str, tuple[str, str]] = {}  # by node
        self.graph = nx.DiGraph(
            note="Edges are associations in the corpus, not causes.",
            passages=store.value("SELECT count(*) FROM documents"),
        )

    def _word_node(self, word: str, pos: str) -> str:
        self._words[f"{word}.{pos}"] = word, pos
        return f"{word}.{pos}"

    def _noun_results(self, nouns: Iterable[str], task: str) -> dict[str, Result]:
        return {one.word: one for one in self._taggers[task].classify(sorted(set(nouns)), task=task, pos="noun")}

    def add_pairs(self, min_count: int) -> None:
        nouns = (noun for (noun,) in self._store.rows("SELECT DISTINCT attribute FROM attributes"))
        attributes = {noun: result.label for noun, result in self._noun_results(nouns, "attribute").items()}
        for kind, sql in _PAIRS.items():
            rows = self._store.rows(sql)
            if kind == "attribute":
                rows = (row for row in rows if attributes[row[2]] not in (None, NON_ATTRIBUTE))
            for row, score in t_scores_of(rows, min_count):
                extra = {"attribute": attributes[row[2]]} if kind == "attribute" else {}
                ends = self._word_node(*row[:2]), self._word_node(*row[2:4])
                examples = sorted({row[6], row[7]}, key=lambda text: (len(text), text))
                self.graph.add_edge(
                    *ends, kind=kind, count=row["count"], score=round(score, 3), examples=examples, **extra
                )

    def add_chain(self, finding: Finding, reaction_words: Mapping[str, sqlite3.Row]) -> None:
        """Thing → property → need → reaction, as in Yang's Figure 1."""
        thing = self._word_node(finding.thing, "noun") if finding.thing else self._node(_ANY_THING, "anything", "thing")
        name = ":".join(filter(None, ["property", finding.group, finding.thing, finding.property, finding.form]))
        facts = {"synset": finding.synset, "property": finding.kind, "form": finding.form, "group": finding.group}
        said = self._node(
            name, phrase(finding.property, finding.form), "property", **facts, **own_fields(finding.own_tags)
        )
        need = self._node(f"need:{finding.need}:{finding.effect}", finding.need, "need")
        self._chain_edge(thing, said, "has_property", finding, [one.text for one in finding.quotes])
        self._chain_edge(said, need, "affects_need", finding, [one.text for one in finding.quotes])
        for reaction in finding.reactions:
            mention = reaction_words[reaction]
            emotion = mention["tag"] if mention["form"] == "plain" else ""
            node = self._node(f"reaction:{reaction}", reaction, "reaction", synset=mention["synset"], emotion=emotion)
            quotes = [one.text for one in finding.reaction_quotes if mention["word"] in one.text.lower()]
            self._chain_edge(need, node, "invokes", finding, quotes or [mention["quote"]])

    def _node(self, name: str, label: str, kind: str, **more: str) -> str:
        """It has the fields of a word's node too, so that a program may read every node alike."""
        is_mental = kind in ("need", "reaction") or more.get("property") == "mental"
        tag = "mental" if is_mental else "physical"
        known = {field: value for field, value in more.items() if value}
        self.graph.add_node(name, label=label, pos="", tag=tag, mental=float(is_mental), kind=kind, **known)
        if is_mental:
            self.graph.nodes[name]["category"] = _CHAIN_CATEGORIES[kind]
        return name

    def _chain_edge(self, source: str, target: str, kind: str, finding: Finding, examples: list[str]) -> None:
        """Findings share the edge from a need to a reaction. It has the figures of the most certain one."""
        if not self.graph.has_edge(source, target):
            figures = {"count": finding.count, "score": finding.score, "effect": finding.effect, "q": finding.q}
            lists = {"examples": examples[:2], "emotions": finding.emotions, "documents": finding.documents}
            self.graph.add_edge(source, target, kind=kind, **figures, **lists)

    def finished(self) -> nx.DiGraph:
        """With each word's tags: those of the senses in which the corpus uses it, or for a noun its usual ones."""
        nouns = [word for word, pos in self._words.values() if pos == "noun"]
        of_nouns = {
            task: self._noun_results(nouns, task)
            for task in self._taggers
            if task != "attribute" or task in self._own_tasks
        }
        synsets = dict(map(tuple, self._store.rows(_THING_SENSES)))
        for node, (word, pos) in self._words.items():
            tags = self._noun_tags(word, of_nouns, synsets) if pos == "noun" else self._tags_in_use(word, pos)
            is_mental = tags["tag"] == "mental"
            known = {name: value for name, value in tags.items() if value != "" and (is_mental or name != "category")}
            self.graph.add_node(node, label=word, pos=pos, kind="word", **known)
        for _, target, edge in self.graph.edges(data=True):
            if category := self.graph.nodes[target].get("category"):
                edge["category"] = category
        return self.graph

    def _noun_tags(self, noun: str, results: dict[str, dict[str, Result]], synsets: dict[str, str]) -> dict[str, Any]:
        mental = results["mental"][noun]
        return {
            "tag": mental.label or "unknown",
            "mental": (mental.probabilities or {}).get("mental", 0.0),
            "category": results["category"][noun].label or "",
            "synset": synsets.get(noun, ""),
            **own_fields({task: results[task][noun].label or "" for task in self._own_tasks if task in results}),
        }

    def _tags_in_use(self, word: str, pos: str) -> dict[str, Any]:
        uses = list(self._store.rows(_USES, word, pos))
        if not uses:
            return {"tag": "unknown", "mental": 0.0}
        share = sum(one["mental"] for one in uses) / sum(one["count"] for one in uses)
        return {
            "tag": "mental" if share >= 0.5 else "physical",
            "mental": round(share, 4),
            "category": next((one["category"] for one in uses if one["category"] != "physical"), ""),
            "synset": uses[0]["synset"],
            **own_fields(json.loads(uses[0]["own_tags"])),
        }


_THING_SENSES = "SELECT thing, thing_synset FROM mentions GROUP BY 1, 2 ORDER BY count(*), 2"
_USES = """SELECT synset, category, own_tags, sum(mental) AS mental, count(*) AS count FROM mentions
           WHERE word = ? AND pos = ? AND synset != '' GROUP BY 1, 2, 3 ORDER BY count DESC, 1, 2, 3"""
