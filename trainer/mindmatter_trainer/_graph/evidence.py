"""What stands behind a finding: its documents, reactions, emotions and quotes."""

import json
import math
import sqlite3
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from heapq import nsmallest
from statistics import fmean

from .findings import Tested
from .results import Finding, Quote, phrase
from .store import Store

_DOCUMENTS, _REACTIONS, _EMOTIONS, _QUOTES = 20, 4, 2, 3
_IDEAL_QUOTE = 70  # characters
_SAID_OF_A_THING = 3  # documents, for a general finding to be one of that thing's reasons

_PROPERTY_MENTIONS = """
SELECT mentions.*, id, rating FROM mentions INDEXED BY mentions_by_word JOIN documents ON number = document
WHERE word = ? AND form = ? AND role = 'property' AND NOT mentions.pasted {narrowed} GROUP BY document"""
_REACTION_MENTIONS = """
SELECT *, ? AS id FROM mentions INDEXED BY mentions_by_document
WHERE document = ? AND role = 'reaction' AND effect = ? AND word != ? AND form != 'wished' AND NOT pasted
GROUP BY word, form"""

_OTHER_SIDE = "SELECT count(*) FROM mentions WHERE document = ? AND effect NOT IN (?, 'neutral')"


class Evidence:
    def __init__(self, store: Store) -> None:
        self._store = store
        counts = "SELECT word, form, count(DISTINCT document) FROM mentions WHERE role = 'reaction' GROUP BY 1, 2"
        total = store.value("SELECT count(*) FROM documents")
        self._usual_share = {phrase(word, form): count / total for word, form, count in store.rows(counts)}
        self.reaction_words: dict[str, sqlite3.Row] = {}  # a mention of each reaction that a finding lists

    def finding(self, tested: Tested) -> Finding:
        claim, said = tested.claim, self._mentions_of(tested)
        counts: Counter[str] = Counter()
        emotions: Counter[str] = Counter()
        agreeing = {}
        for mention in said:
            found = list(
                self._store.rows(_REACTION_MENTIONS, mention["id"], mention["document"], tested.effect, claim.word)
            )
            counts.update(phrase(one["word"], one["form"]) for one in found)
            emotions.update({one["tag"] for one in found if one["form"] == "plain"} - {"none", ""})
            self.reaction_words.update({phrase(one["word"], one["form"]): one for one in found})
            if found:
                agreeing[mention["document"]] = min(found, key=_awkwardness)

        def unfitness(mention: sqlite3.Row) -> float:
            reaction = agreeing.get(mention["document"])
            if reaction is None:
                return math.inf
            merits = [reaction["sentence"] == mention["sentence"], mention["effect"] == tested.effect, mention["thing"]]
            merits.append(not self._store.value(_OTHER_SIDE, mention["document"], tested.effect))
            return _awkwardness(mention) + _awkwardness(reaction) / 2 - sum(map(bool, merits))

        best = nsmallest(_DOCUMENTS, said, key=unfitness)
        quoted = [one for one in best[:_QUOTES] if one["document"] in agreeing] or best[:1]
        ratings = [one["rating"] for one in said if one["rating"] is not None]
        return Finding(
            thing=claim.thing,
            property=claim.word,
            form=claim.form,
            effect=tested.effect,
            count=len(said),
            score=tested.score,
            q=tested.q,
            kind=_commonest(said, "tag"),
            need=_commonest(said, "need") or "none",
            reactions=self._most_telling(counts, len(said)),
            emotions=sorted(emotions, key=lambda emotion: (-emotions[emotion], emotion))[:_EMOTIONS],
            mean_rating=round(fmean(ratings), 2) if ratings else None,
            documents=[one["id"] for one in best],
            group=claim.group,
            synset=_commonest(said, "synset"),
            own_tags=json.loads(_commonest(said, "own_tags")),
            quotes=list(map(_quote, quoted)),
            reaction_quotes=[_quote(agreeing[one["document"]]) for one in quoted if one["document"] in agreeing],
        )

    def _mentions_of(self, tested: Tested) -> list[sqlite3.Row]:
        """One for each document."""
        claim = tested.claim
        given = {name: value for name, value in (("thing", claim.thing), ("group", claim.group)) if value}
        sql = _PROPERTY_MENTIONS.format(narrowed="".join(f' AND "{name}" = ?' for name in given))
        return list(self._store.rows(sql, claim.word, claim.form, *given.values()))

    def _most_telling(self, counts: Counter[str], documents: int) -> list[str]:
        """By t-score, or "good" would head every list."""

        def t_score(reaction: str) -> float:
            return (counts[reaction] - documents * self._usual_share[reaction]) / math.sqrt(counts[reaction])

        repeated = [reaction for reaction in counts if counts[reaction] > 1] or counts
        return sorted(repeated, key=lambda reaction: (-t_score(reaction), reaction))[:_REACTIONS]

    def applied_to_things(self, general: list[Tested], tested: list[Tested], max_q: float) -> Iterator[Finding]:
        """Each general finding for each thing that it is said of, unless its own documents decide otherwise."""
        own = {one.claim: one for one in tested}
        things = """SELECT thing FROM mentions WHERE word = ? AND form = ? AND role = 'property' AND NOT pasted
                    AND thing != '' GROUP BY thing HAVING count(DISTINCT document) >= ?"""
        for one in general:
            for (thing,) in list(self._store.rows(things, one.claim.word, one.claim.form, _SAID_OF_A_THING)):
                claim = replace(one.claim, thing=thing)
                if claim not in own or (own[claim].effect == one.effect and own[claim].q > max_q):
                    yield replace(self.finding(replace(one, claim=claim)), general=True)


def without_echoes(findings: list[Finding]) -> list[Finding]:
    """If most of what is dented is cans, "anything dented" only repeats that finding."""
    largest: Counter[tuple[str, ...]] = Counter()
    for one in findings:
        key = one.group, one.property, one.form, one.effect
        largest[key] = max(largest[key], one.count if one.thing else 0)
    return [
        one for one in findings if one.thing or largest[one.group, one.property, one.form, one.effect] <= one.count / 2
    ]


def _commonest(mentions: list[sqlite3.Row], column: str) -> str:
    counts = Counter(one[column] for one in mentions if one[column])
    return max(sorted(counts), key=counts.__getitem__, default="")


def _awkwardness(mention: sqlite3.Row) -> float:
    return abs(math.log(len(mention["quote"]) / _IDEAL_QUOTE)) - abs(mention["valence"]) - 3 * mention["chance"]


def _quote(mention: sqlite3.Row) -> Quote:
    return Quote(mention["id"], mention["quote"], mention["quote_start"], mention["quote_end"])
