"""The properties that go with better or worse reactions."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from .statistics import Expected, expected_reaction, false_discovery_rates, reaction_score, shrunk
from .store import Store

FEWEST_DOCUMENTS = 5  # fewer could hardly give a finding, and testing them would cost the others their power
_GROUP_PRIOR = 10  # documents' worth of trust that a group reacts as the corpus does

_REACTIONS = """
SELECT document, words,
       count(DISTINCT CASE effect WHEN 'positive' THEN start END) AS positive,
       count(DISTINCT CASE effect WHEN 'negative' THEN start END) AS negative
FROM mentions JOIN documents ON number = document
WHERE role = 'reaction' AND effect != 'neutral' AND NOT mentions.pasted GROUP BY document ORDER BY document"""

# `own_` counts are of the property's word used as a reaction, which is no evidence for itself.
_PROPERTIES = """
SELECT {group} AS of_group, {thing} AS of_thing, word, form, document, avg(valence) AS valence,
       (SELECT count(DISTINCT start) FROM mentions AS own INDEXED BY mentions_by_word_in_document
        WHERE own.document = said.document AND own.word = said.word
        AND role = 'reaction' AND effect = 'positive' AND NOT own.pasted) AS own_positive,
       (SELECT count(DISTINCT start) FROM mentions AS own INDEXED BY mentions_by_word_in_document
        WHERE own.document = said.document AND own.word = said.word
        AND role = 'reaction' AND effect = 'negative' AND NOT own.pasted) AS own_negative
FROM mentions AS said JOIN documents ON number = document
WHERE role = 'property' AND NOT said.pasted AND {wanted}
GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5"""


@dataclass(frozen=True)
class Claim:
    """A property, of one thing or of any, in one group or in all."""

    group: str
    thing: str
    word: str
    form: str


@dataclass(frozen=True)
class Tested:
    claim: Claim
    effect: str
    score: float
    q: float


@dataclass(frozen=True)
class _Sample:
    claim: Claim
    size: int
    total: float  # of its documents' reactions, above what is expected
    valence: float


class _Reactions:
    """Of each document that has any."""

    def __init__(self, store: Store) -> None:
        rows = ((row["document"], row["words"], row["positive"], row["negative"]) for row in store.rows(_REACTIONS))
        self._numbers, self._words, self._positive, self._negative = np.fromiter(rows, np.dtype((int, 4))).T.copy()
        self.count = len(self._numbers)

    def expected(self) -> Expected:
        return expected_reaction(reaction_score(self._positive, self._negative), self._words)

    def above(
        self,
        expected: Expected,
        documents: np.ndarray,
        own_positive: np.ndarray | int = 0,
        own_negative: np.ndarray | int = 0,
    ) -> np.ndarray:
        """For those of the documents that have a reaction besides the given counts."""
        places = np.minimum(np.searchsorted(self._numbers, documents), self.count - 1)
        positive, negative = self._positive[places] - own_positive, self._negative[places] - own_negative
        reacts = (self._numbers[places] == documents) & (positive + negative > 0)
        return reaction_score(positive[reacts], negative[reacts]) - expected.at(self._words[places[reacts]])


def tested_claims(store: Store) -> list[Tested]:
    """Most certain first. The corpus's claims are one family of tests, and those within groups another."""
    reactions = _Reactions(store)
    if reactions.count <= FEWEST_DOCUMENTS or (expected := reactions.expected()).variance < 1e-9:
        return []
    groups = _group_totals(store, reactions, expected)
    found = []
    for group in ("''", '"group"') if groups else ("''",):
        samples = [one for thing in ("''", "thing") for one in _samples(store, reactions, expected, group, thing)]
        found += _tested(samples, expected, groups) if samples else []
    return sorted(found, key=lambda one: (one.q, -one.score, *vars(one.claim).values()))


def _samples(store: Store, reactions: _Reactions, expected: Expected, group: str, thing: str) -> Iterator[_Sample]:
    """`group` and `thing` are SQL: the column, or '' for any."""
    wanted = " AND ".join([f"{column} != ''" for column in (group, thing) if column != "''"] or ["1"])
    rows = store.rows(_PROPERTIES.format(group=group, thing=thing, wanted=wanted))
    for key, of_claim in groupby(rows, lambda row: row[:4]):
        documents, valences, own_positive, own_negative = np.array([row[4:] for row in of_claim]).T
        if len(documents) < FEWEST_DOCUMENTS:
            continue
        above, claim = reactions.above(expected, documents.astype(int), own_positive, own_negative), Claim(*key)
        if len(above) >= FEWEST_DOCUMENTS:
            by_form = {"plain": valences.mean(), "negated": -valences.mean()}
            yield _Sample(claim, len(above), above.sum(), by_form.get(claim.form, -1))


def _group_totals(store: Store, reactions: _Reactions, expected: Expected) -> dict[str, tuple[int, float]]:
    members = defaultdict(list)
    for group, number in store.rows("""SELECT "group", number FROM documents WHERE "group" != ''"""):
        members[group].append(number)
    above = {group: reactions.above(expected, np.array(numbers)) for group, numbers in members.items()}
    return {group: (len(some), some.sum()) for group, some in above.items()}


def _tested(samples: list[_Sample], expected: Expected, groups: dict[str, tuple[int, float]]) -> list[Tested]:
    sizes, totals, valences = np.array([(one.size, one.total, one.valence) for one in samples]).T
    # In a group the measure is the group's other documents, or every word of a bad product would be a finding.
    group_sizes, group_totals = np.array([groups.get(one.claim.group, (one.size, one.total)) for one in samples]).T
    others = group_sizes - sizes
    effects = totals / sizes - (group_totals - totals) / (others + _GROUP_PRIOR)
    errors = np.sqrt(expected.variance * (1 / sizes + others / (others + _GROUP_PRIOR) ** 2))
    rates = false_discovery_rates(effects, errors, sizes, expected.skew, valences)
    return [
        Tested(one.claim, "positive" if score > 0 else "negative", round(abs(score), 3), float(f"{q:.3g}"))
        for one, score, q in zip(samples, shrunk(effects, errors).tolist(), rates, strict=True)
    ]
