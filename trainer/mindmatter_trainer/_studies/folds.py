"""k-fold cross-validation, on a frozen encoder or with fine-tuning."""

from collections.abc import Sequence

import numpy as np
from rich.progress import track
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import SVC

from mindmatter._bundle.labels import Labelled
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError

from .._data.definitions import Recipe
from .._metrics.predictions import Predictions
from .._progress import STDERR
from .._training.examples import lemma_groups, to_examples, with_glosses
from .._training.network import frozen_encoder
from .._training.train import train


def cross_validated(
    labelled: Sequence[Labelled], task: Task, recipe: Recipe, folds: int, seed: int, fine_tune: bool
) -> Predictions:
    """Each item's tag by the model that did not see it. Forms of one lemma share a fold."""
    labelled = with_glosses(labelled, [task])
    items = [one.item for one in labelled]
    truth = np.array([task.labels.index(one.labels[task.name]) for one in labelled])
    counts = np.bincount(truth, minlength=len(task.labels))
    if rare := [f"{label} has {n}" for label, n in zip(task.labels, counts, strict=True) if 0 < n < folds]:
        raise InputError(f"{folds} folds need {folds} words of each label, but {', '.join(rare)}. Lower --folds.")
    inputs = to_examples(labelled, [task], recipe).inputs
    features = np.empty(0) if fine_tune else _features(inputs, recipe)
    shares = np.zeros((len(truth), len(task.labels)))
    splits = StratifiedGroupKFold(folds, shuffle=True, random_state=seed).split(truth, truth, lemma_groups(items))
    for seen, held in track(splits, "Folds", folds, console=STDERR, transient=True):
        if fine_tune:
            network, _ = train([labelled[n] for n in seen], [task], recipe, seed=seed)
            shares[held] = network.probabilities([recipe.input.text(*inputs[n]) for n in held])
        else:
            head = SVC(C=3, gamma=0.35, class_weight="balanced").fit(features[seen], truth[seen])
            shares[held, head.predict(features[held])] = 1
    return Predictions(task.labels, items, truth, shares.argmax(1), shares if fine_tune else None)


def _features(inputs: Sequence[tuple[str, str]], recipe: Recipe) -> np.ndarray:
    """The word with its glosses, and the word alone, which leans towards its usual sense."""
    both = frozen_encoder(recipe)([*inputs, *((word or gloss, "") for word, gloss in inputs)])
    return np.hstack(np.split(both, 2))
