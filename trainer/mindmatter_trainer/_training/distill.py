"""Distillation: teachers' scores for all of WordNet become the student's targets."""

from collections.abc import Sequence

import numpy as np

from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._lexicon.lexicon import load_lexicon

from .._data.definitions import Recipe
from .._data.labels import Item
from .examples import Examples


def covered_rows(tasks: Sequence[Task]) -> list[int]:
    """The lexicon's entries and synsets in any part of speech that a task covers."""
    parts = [pos for task in tasks for pos in task.pos]
    return load_lexicon().rows(parts) + load_lexicon().rows(parts, senses=True)


def shown_rows(rows: Sequence[int], exclude: Sequence[Item]) -> list[int]:
    """The places in `rows` that the student may see. An excluded word must stay unseen, for `guess` too."""
    lexicon, taken = load_lexicon(), {key for item in exclude for key in item.family()}
    return [
        place
        for place, row in enumerate(rows)
        if row >= lexicon.entry_count or taken.isdisjoint(lexicon.family(lexicon.lemmas[row]))
    ]


def blend_senses(scores: np.ndarray, rows: Sequence[int], weight: float) -> np.ndarray:
    """Move each word's scores towards the mean of its senses', weighted by how often each is used."""
    lexicon, index = load_lexicon(), {row: number for number, row in enumerate(rows)}
    blended = scores.copy()
    for number, row in enumerate(rows):
        if row < lexicon.entry_count:
            uses = lexicon.sense_uses(row)
            # Most senses have no recorded use, and then their order is the only evidence.
            weights = np.array([count + 1 / rank for rank, count in enumerate(uses.values(), 1)])
            senses = weights @ scores[[index[sense] for sense in uses]] / weights.sum()
            blended[number] += weight * (senses - scores[number])
    return blended


def lexicon_inputs(rows: Sequence[int], recipe: Recipe) -> list[tuple[str, str]]:
    return [recipe.input.scored_parts(load_lexicon(), row) for row in rows]


def student_examples(
    scores: np.ndarray, rows: Sequence[int], inputs: list[tuple[str, str]], labelled: Examples, tasks: Sequence[Task]
) -> Examples:
    """The teachers' targets for every row, and the labelled examples once more."""
    lexicon, heads, targets = load_lexicon(), heads_of(tasks), scores.copy()
    for head in heads.values():
        task = head.task
        covered = set(lexicon.rows(task.pos) + lexicon.rows(task.pos, senses=True))
        weights = np.array([row in covered for row in rows], np.float32)
        if task.refines:
            # A refinement matters only as far as its parent's label is likely.
            parent = heads[task.refines.task]
            weights *= parent.decide(scores)[0][:, parent.labels.index(task.refines.label)]
        targets[:, head.columns] *= weights[:, None]
    return Examples(inputs + labelled.inputs, np.vstack([targets, labelled.targets]))
