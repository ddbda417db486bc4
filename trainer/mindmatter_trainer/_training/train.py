"""From labels to a finished run, through teachers if the recipe has them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from mindmatter._bundle.labels import Item, Labelled
from mindmatter._bundle.tasks import Task, heads_of
from mindmatter._io.files import replacing

from .._data.definitions import Distillation, Recipe
from .._data.labels import require_two_classes, scarcity, without_families
from .._progress import say
from .distill import blend_senses, drawn, lexicon_inputs, shown_rows, student_examples, taught_rows
from .examples import Examples, split, to_examples, with_glosses
from .network import Network
from .runs import Run, claimed, fingerprint, label_counts, load_run, train_once
from .teacher_scores import load_scores, save_scores


def train(
    labelled: Sequence[Labelled],
    tasks: Sequence[Task],
    recipe: Recipe,
    *,
    seed: int = 0,
    folder: Path | None = None,
    dev: Sequence[Labelled] = (),
    exclude: Sequence[Item] = (),
    provenance: dict[str, Any] | None = None,
) -> tuple[Network, Run]:
    """Fine-tune, or resume in `folder`. Without `dev`, a share of the labels is held out for it."""
    heads_of(tasks)
    dev = with_glosses(dev, tasks)
    labelled = without_families(with_glosses(labelled, tasks), [*exclude, *(one.item for one in dev)])
    for task in tasks:
        require_two_classes(labelled, task, "The training set")
        if warning := scarcity(labelled, task):
            say(warning)
    if not dev:
        labelled, dev = split(labelled, recipe.dev_share, seed)
    examples, held_out = to_examples(labelled, tasks, recipe), to_examples(dev, tasks, recipe)
    counts = {"train": label_counts(examples, tasks), "dev": label_counts(held_out, tasks)}
    run = Run(
        tasks=list(tasks),
        recipe=recipe,
        seed=seed,
        data=fingerprint(examples, held_out, unseen=exclude if recipe.distill else ()),
        provenance={**(provenance or {}), "examples": counts},
    )
    return _train_in(folder, run, examples, held_out, exclude)


def _train_in(
    folder: Path | None, run: Run, examples: Examples, dev: Examples, exclude: Sequence[Item] = ()
) -> tuple[Network, Run]:
    if folder is None:
        return _train(None, run, examples, dev, exclude)
    with claimed(folder, run) as stored:
        return load_run(folder) if stored.dev else _train(folder, run, examples, dev, exclude)


def _train(
    folder: Path | None, run: Run, examples: Examples, dev: Examples, exclude: Sequence[Item]
) -> tuple[Network, Run]:
    plan = run.recipe.distill
    if plan is None:
        return train_once(folder, run, examples, dev)
    rows = taught_rows(run.tasks, run.recipe)
    inputs = lexicon_inputs(rows, run.recipe)
    if plan.scores:
        scores = load_scores(Path(plan.scores), rows, run.tasks)
    else:
        texts, numbers = [run.recipe.input.text(*one) for one in inputs], range(len(plan.teachers))
        scores = np.mean([_teacher_scores(folder, run, plan, n, examples, dev, texts) for n in numbers], axis=0)
        if folder:
            save_scores(folder / "teachers.npz", scores, rows, run.tasks)
    targets, shown = blend_senses(scores, rows, plan.sense_weight), shown_rows(rows, exclude)
    if plan.draws:
        shown = [shown[place] for place in drawn(targets[shown], [rows[n] for n in shown], run.tasks, plan.draws)]
    targets, rows, inputs = targets[shown], [rows[n] for n in shown], [inputs[n] for n in shown]
    say(f"Student: {run.recipe.base}, on {len(rows):,} words and senses")
    student = run.recipe.changed(epochs=plan.epochs, batch_size=plan.batch_size, learning_rate=plan.learning_rate)
    return train_once(folder, run, student_examples(targets, rows, inputs, examples, run.tasks), dev, student)


def _teacher_scores(
    folder: Path | None, run: Run, plan: Distillation, number: int, examples: Examples, dev: Examples, texts: list[str]
) -> np.ndarray:
    home = folder / f"teacher-{number + 1}" if folder else None
    if home and (home / "scores.npy").exists():
        return np.load(home / "scores.npy")
    teacher = plan.teachers[number]
    say(f"Teacher {number + 1} of {len(plan.teachers)}: {teacher.base}")
    recipe = run.recipe.model_copy(update={**teacher.model_dump(), "distill": None})
    network, _ = _train_in(home, run.model_copy(update={"recipe": recipe, "seed": run.seed + number}), examples, dev)
    scores = network.probabilities(texts)
    if home:
        with replacing(home / "scores.npy", "wb") as file:
            np.save(file, scores)
    return scores
