"""k-fold cross-validation of a head on a frozen encoder."""

from collections.abc import Sequence

import numpy as np
from sklearn.model_selection import StratifiedGroupKFold

from mindmatter._errors import InputError
from mindmatter._tasks import Task

from .._active.learners import fit_head
from .._definitions import Recipe
from .._labels import Labelled
from .._training.examples import lemma_groups, to_examples, with_glosses
from .._training.network import frozen_embeddings
from .evaluation import Predictions


def cross_validated(labelled: Sequence[Labelled], task: Task, recipe: Recipe, folds: int, seed: int) -> Predictions:
    """Each item's tag by the head that did not see it. Forms of one lemma share a fold."""
    labelled = with_glosses(labelled, [task])
    items = [one.item for one in labelled]
    truth = np.array([task.labels.index(one.labels[task.name]) for one in labelled])
    counts = np.bincount(truth, minlength=len(task.labels))
    if rare := [f"{label} has {n}" for label, n in zip(task.labels, counts, strict=True) if 0 < n < folds]:
        raise InputError(f"{folds} folds need {folds} words of each label, but {', '.join(rare)}. Lower --folds.")
    features = frozen_embeddings(to_examples(labelled, [task], recipe).inputs, recipe)
    shares = np.zeros((len(truth), len(task.labels)))
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=seed)
    for train, held in splitter.split(features, truth, lemma_groups(items)):
        shares[held] = fit_head(features[train], truth[train], len(task.labels), features[held], balanced=False)
    return Predictions(task.labels, items, truth, shares.argmax(1), shares)
