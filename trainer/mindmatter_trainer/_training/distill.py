"""Distillation: teachers' scores for all of WordNet become the student's targets."""

from collections.abc import Sequence

import numpy as np

from mindmatter._bundle.labels import Item
from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._bundle.word_scores import sense_weights
from mindmatter._lexicon.lexicon import load_lexicon

from .._data.definitions import Recipe
from .._data.labels import held_out_test
from .examples import Examples
from .score_table import covered_rows

_LEAST_WEIGHT = 0.15  # of a row of which the teachers are sure


def taught_rows(tasks: Sequence[Task], recipe: Recipe) -> list[int]:
    """One row for each text that the model reads."""
    return list(dict.fromkeys(recipe.input.read_as(load_lexicon(), row) for row in covered_rows(tasks)))


def drawn(scores: np.ndarray, rows: Sequence[int], tasks: Sequence[Task], count: int) -> np.ndarray:
    """`count` places in `rows`. Most of WordNet is rare, plain nouns, so other rows come more often."""
    lexicon, heads = load_lexicon(), heads_of(tasks).values()
    doubt = np.mean([1 - head.decide(scores)[0].max(axis=1) for head in heads], axis=0)
    parts = np.array([lexicon.synset(row).pos if lexicon.is_sense(row) else lexicon.pos[row] for row in rows])
    weights = (_LEAST_WEIGHT + doubt) * (1 + 2 * (parts == "adj") + np.isin(rows, _used_rows()))
    return np.searchsorted(weights.cumsum(), (np.arange(count) + 0.5) * weights.sum() / count)


def _used_rows() -> list[int]:
    lexicon = load_lexicon()
    entries = [row for row in range(lexicon.wordnet_entries) if lexicon.uses[row]]
    return entries + [sense for row in entries for sense, uses in lexicon.own_sense_uses(row).items() if uses]


def shown_rows(rows: Sequence[int], exclude: Sequence[Item]) -> list[int]:
    """The places in `rows` that the student may see. An excluded word stays unseen, and so do its synsets."""
    is_held_out = held_out_test(exclude)
    return [place for place, row in enumerate(rows) if not is_held_out(_item_of(row))]


def _item_of(row: int) -> Item:
    lexicon = load_lexicon()
    return Item(synset=lexicon.synset(row).name) if lexicon.is_sense(row) else Item(lexicon.lemmas[row])


def blend_senses(scores: np.ndarray, rows: Sequence[int], weight: float) -> np.ndarray:
    """Move each word's scores towards the mean of its senses', weighted by how often each is used."""
    lexicon, index = load_lexicon(), {row: number for number, row in enumerate(rows)}
    blended = scores.copy()
    for number, row in enumerate(rows):
        if not lexicon.is_sense(row):
            uses = lexicon.own_sense_uses(row)
            senses = sense_weights(uses) @ scores[[index[sense] for sense in uses]]
            blended[number] += weight * (senses - scores[number])
    return blended


def lexicon_inputs(rows: Sequence[int], recipe: Recipe) -> list[tuple[str, str]]:
    return [recipe.input.scored(load_lexicon(), row) for row in rows]


def student_examples(
    scores: np.ndarray, rows: Sequence[int], inputs: list[tuple[str, str]], labelled: Examples, tasks: Sequence[Task]
) -> Examples:
    """The teachers' targets for every row, and the labelled examples once more."""
    lexicon, heads, targets = load_lexicon(), heads_of(tasks), scores.copy()
    for head in heads.values():
        task = head.task
        covered = set(lexicon.rows(task.pos) + lexicon.rows(task.pos, senses=True))
        weights = np.array([row in covered for row in rows], np.float32)
        weights *= head.relevance(scores)
        targets[:, head.columns] *= weights[:, None]
    return Examples(inputs + labelled.inputs, np.vstack([targets, labelled.targets]))
