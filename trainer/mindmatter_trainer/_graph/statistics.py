"""Which samples of documents react better or worse than the corpus does. docs/graphs.md gives the method."""

from dataclasses import dataclass

import numpy as np
from scipy import stats
from statsmodels.stats.multitest import multipletests

_MOST_LEAN = 0.8  # how much of its chance of being found a word's valence may move to its own side
_NEUTRAL_PROMISE = 0.25  # of a word with no valence, against 1.25 for one with the most
_FEW_DOCUMENTS = 30
_LEAST_SPREAD = 0.01


def reaction_score(positive: np.ndarray | int, negative: np.ndarray | int) -> np.ndarray:
    """More words on one side make a stronger reaction, but each adds less."""
    return np.divide(positive - negative, np.sqrt(positive + negative + 1))


@dataclass(frozen=True)
class Expected:
    """The corpus's reaction for a document of a given length, since long reviews have more of every word."""

    line: np.ndarray
    variance: float
    skew: float

    def at(self, words: np.ndarray | int) -> np.ndarray:
        return self.line[0] + self.line[1] * np.log1p(words)


def expected_reaction(scores: np.ndarray, words: np.ndarray) -> Expected:
    design = np.column_stack([np.ones(len(words)), np.log1p(words)])
    line = np.linalg.lstsq(design, scores)[0]
    residuals = scores - design @ line
    variance = float(residuals.var())
    return Expected(line, variance, float(stats.skew(residuals)) if variance > 1e-9 else 0)


def false_discovery_rates(
    effects: np.ndarray, errors: np.ndarray, sizes: np.ndarray, skew: float, valences: np.ndarray
) -> np.ndarray:
    """Benjamini-Hochberg, with weights that no reaction has a part in (Genovese, Roeder and Wasserman 2006)."""
    sides, distances = np.sign(effects), np.abs(effects) / errors
    # Reactions are skewed, so the normal curve misjudges both tails. For a few documents, so may the skewed one.
    tails = stats.pearson3.sf(distances, sides * skew / np.sqrt(sizes))
    tails = np.where(sizes < _FEW_DOCUMENTS, np.maximum(tails, stats.norm.sf(distances)), tails)
    promise = (_NEUTRAL_PROMISE + np.abs(valences)) * np.log(sizes)
    weights = promise / promise.mean() * (1 + _MOST_LEAN * sides * valences) / 2
    return multipletests(np.minimum(1, tails / weights), method="fdr_bh")[1]


def shrunk(effects: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """Empirical Bayes: each effect is pulled towards none, the more so the fewer documents it rests on."""
    spread = max(_LEAST_SPREAD, float(np.mean(effects**2 - errors**2)))
    return effects * spread / (spread + errors**2)
