"""Re-clustering concepts by their attributes (Poesio and Almuhareb 2005, ACL W05-1003)."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.stats import entropy as entropy_of
from sklearn.cluster import SpectralClustering
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.cluster import contingency_matrix

from mindmatter._errors import InputError
from mindmatter._io.formats import Data, held_rows, read_rows
from mindmatter._io.rows import Wanted
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.spelling import normalize

from .attributes import Candidate, concept_name

_SEEDS = 10
_CLASS_COLUMNS = ("category", "class", "label")


def read_concepts(source: Data) -> list[tuple[str, str]]:
    """(concept, class) pairs. A row with no word is a blank one, even if it has a number and a class."""
    found = []
    for row in held_rows(read_rows(source, Wanted(("word", "concept"), _CLASS_COLUMNS))):
        if word := row["word"] or row["concept"]:
            if not (kind := next(filter(None, map(row.__getitem__, _CLASS_COLUMNS)), "")):
                raise row.error(f"{word!r} has no class in a column named {' or '.join(_CLASS_COLUMNS)}.")
            found.append((concept_name(word), normalize(kind)))
    return found


def purity_and_entropy(classes: Sequence[str], clusters: np.ndarray) -> tuple[float, float]:
    table = contingency_matrix(classes, clusters)
    sizes = table.sum(0)
    return table.max(0).sum() / sizes.sum(), sizes @ entropy_of(table, base=len(table)) / sizes.sum()


def recluster(concepts: Sequence[tuple[str, str]], found: Sequence[Candidate], min_count: int) -> dict[str, Any]:
    """Purity and entropy of the concepts that have a candidate, under each choice of candidates."""
    totals: Counter[str] = Counter()
    for one in found:
        totals[one.attribute] += one.count
    names = {concept for concept, _ in concepts}
    every = [one for one in found if one.concept in names]
    filtered = [one for one in every if totals[one.attribute] >= min_count and _mostly_a_noun(one.attribute)]
    choices = {"all": every, "filtered": filtered, "accepted": [one for one in filtered if one.is_attribute]}
    seen = {one.concept for one in every}
    covered = [pair for pair in concepts if pair[0] in seen]
    classes = [kind for _, kind in covered]
    if not 2 <= len(set(classes)) < len(covered):
        raise InputError(
            f"The corpus has candidates for {len(covered)} of the {len(concepts)} concepts, in {len(set(classes))} "
            "classes. That is too few to cluster: give more text."
        )
    rows = {}
    for name, chosen in choices.items():
        groupings = _groupings([concept for concept, _ in covered], chosen, len(set(classes)))
        rows[name] = {"candidates": len(chosen), **_mean_scores(classes, groupings)}
        if name == "all":
            shuffled = [np.random.default_rng(seed).permutation(one) for seed, one in enumerate(groupings)]
    rows["chance"] = {"candidates": 0, **_mean_scores(classes, shuffled)}
    return {"concepts": len(concepts), "covered": len(covered), "classes": len(set(classes)), "results": rows}


def _mostly_a_noun(word: str) -> bool:
    """The part-of-speech filter: it drops what WordNet knows better as an adjective or adverb."""
    lexicon = load_lexicon()
    row = lexicon.find(word, ("noun", "adj", "adv"))
    return row is not None and lexicon.pos[row] == "noun"


def _groupings(concepts: Sequence[str], chosen: Sequence[Candidate], count: int) -> list[np.ndarray]:
    """Spectral clustering on the cosines of tf-idf vectors, once for each seed."""
    counts: dict[str, dict[str, int]] = defaultdict(dict)
    for one in chosen:
        counts[one.concept][one.attribute] = one.count
    table = DictVectorizer().fit_transform([counts[concept] or {"": 1} for concept in concepts])
    vectors = TfidfTransformer(sublinear_tf=True).fit_transform(table)
    similarity = (vectors @ vectors.T).toarray()
    similarity += similarity.mean()  # or each concept that shares no attribute would take a cluster for itself
    return [
        SpectralClustering(count, affinity="precomputed", random_state=n).fit_predict(similarity) for n in range(_SEEDS)
    ]


def _mean_scores(classes: Sequence[str], groupings: Sequence[np.ndarray]) -> dict[str, float]:
    scores = np.array([purity_and_entropy(classes, clusters) for clusters in groupings])
    purity, entropy = scores.mean(0).round(3).tolist()
    return {"purity": purity, "purity_sd": round(float(scores[:, 0].std()), 3), "entropy": entropy}
