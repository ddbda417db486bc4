"""An experiment's trials. Each is one run of the loop, or of recorded words, scored on a test set as it goes."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from mindmatter._bundle.labels import Labelled, label_in, label_rows, row_item
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._io.files import replacing
from mindmatter._io.formats import Data

from .._active.loop import Loop
from .._active.project import Ask, Project
from .._active.settings import Settings
from .._active.simulated import answer_all, answers_from
from .._active.strategies import STRATEGIES
from .._data.pool import PoolWord, identity, usable
from .._metrics.evaluation import class_scores
from .._progress import say

Point = dict[str, Any]


@dataclass(frozen=True)
class Recorded:
    strategy: str
    iteration: int
    answer: Labelled


@dataclass(frozen=True)
class Study:
    """What all trials share. With `recorded` words, a trial replays its strategy's instead of picking its own."""

    task: Task
    answers: Sequence[Labelled]
    test: Sequence[Labelled]
    recorded: Sequence[Recorded] = ()
    arrays: dict[str, np.ndarray] = field(default_factory=dict, repr=False)

    def new_loop(self, settings: Settings) -> Loop:
        pool = [PoolWord(one.item) for one in self.test]
        pool += usable((PoolWord(one.item) for one in self.answers), self.task)
        project = Project.in_memory(self.task, settings, pool, range(len(self.test)))
        for name, array in self.arrays.items():
            project.cache(name, array)
        return Loop(project)

    def prepare(self, trials: Sequence[Settings], vectors: Path | None, corpus: Iterable[str]) -> None:
        """Compute the embeddings and the fastText vectors once for all trials."""
        for settings in {(one.learner, one.strategy, one.warm_start): one for one in trials}.values():
            loop = self.new_loop(settings.model_copy(update={"seed": 0}))
            loop.learner.prepare(len(loop.project.pool))
            if not self.recorded and STRATEGIES[settings.strategy].needs_vectors and "vectors" not in self.arrays:
                loop.prepare_vectors(vectors, corpus)
            names = [name for name in loop.project.cache_names() if "-from-" not in name]  # parts depend on the seed
            self.arrays.update({name: array for name in names if (array := loop.project.cached(name)) is not None})


def read_recorded(source: Data, task: Task) -> list[Recorded]:
    found = []
    for row in label_rows(source, [task.name]):
        if not row["strategy"] or not (iteration := row.whole_number("iteration")):
            raise row.error("a recorded word needs a `strategy` and an `iteration`, counted from 1.")
        answer = Labelled(row_item(row), {task.name: label_in(row, row["label"], task.labels)}, {})
        found.append(Recorded(row["strategy"].lower(), iteration, answer))
    return sorted(found, key=lambda one: one.iteration)


def run_trial(study: Study, settings: Settings) -> list[Point]:
    """The scores after each iteration and, for the fast learner, after every ten labels."""
    if study.recorded:  # these words were within their quotas when they were recorded
        settings = settings.model_copy(update={"quota": (len(study.recorded),)})
    loop = study.new_loop(settings)
    if study.recorded:
        _replay(loop, study)
    else:
        answer_all(loop, answers_from(loop.project, study.answers))
    asks = loop.project.labels("train")
    points = []
    for iteration in sorted({ask.iteration for ask in asks}):
        so_far = [ask for ask in asks if ask.iteration <= iteration]
        asked = {"iteration": iteration, "asked": len(loop.asks_in(iteration)), "labels": len(so_far)}
        points.append(asked | _scores(loop, study, loop.learner.known_after(iteration)))
    for known in loop.learner.steps(asks):
        points.append({"iteration": None, "asked": None, "labels": len(known)} | _scores(loop, study, known))
    return points


def _replay(loop: Loop, study: Study) -> None:
    """A word recorded twice keeps its first label."""
    project, task = loop.project, study.task
    unasked = {identity(project.pool[number].item, task): int(number) for number in loop.askable}
    for one in study.recorded:
        if one.strategy == project.settings.strategy and one.iteration <= project.settings.iterations:
            number = unasked.pop(identity(one.answer.item, task), None)
            if number is not None:
                ask = project.add_ask(number, one.iteration)
                project.answer(ask, "recorded", "person", one.answer.labels[task.name])
    if not project.labels("train"):
        raise InputError(f"No word is recorded for the strategy {project.settings.strategy}.")


def _scores(loop: Loop, study: Study, known: Sequence[Ask]) -> Point:
    """With no model yet, nothing is tagged and every score is 0."""
    labels, count = study.task.labels, len(study.test)
    probabilities = loop.learner.probabilities(known)
    chosen = np.full(count, -1) if probabilities is None else probabilities[:count].argmax(1)
    truth = np.array([labels.index(one.labels[study.task.name]) for one in study.test])
    return {
        f"{label} {measure}": round(float(value), 4)
        for measure, values in zip(("precision", "recall", "f1"), class_scores(truth, chosen, len(labels)), strict=True)
        for label, value in zip(labels, values, strict=True)
    }


def run_trials(
    study: Study,
    trials: Sequence[Settings],
    folder: Path,
    scheduler: str | None = None,
    vectors: Path | None = None,
    corpus: Iterable[str] = (),
    vector_source: str = "",
) -> list[list[Point]]:
    """Each trial's points. A trial that `folder` already has, for the same data and settings, is not run again."""
    data = hashlib.sha256(repr(study).encode()).hexdigest()

    def path(settings: Settings) -> Path:
        source = vector_source if STRATEGIES[settings.strategy].needs_vectors else ""
        digest = hashlib.sha256(f"{data} {source} {settings.model_dump_json()}".encode()).hexdigest()[:10]
        return folder / "trials" / f"{settings.learner}-{settings.strategy}-{settings.seed}-{digest}.json"

    missing = [settings for settings in trials if not path(settings).exists()]
    say(f"{len(trials)} trials, of which {len(missing)} are still to run.")
    if missing:
        study.prepare(missing, vectors, corpus)
    for done, (settings, points) in enumerate(_finished(study, missing, scheduler), 1):
        with replacing(path(settings)) as file:
            json.dump(points, file)
        say(f"Trial {done} of {len(missing)}: {settings.learner}, {settings.strategy}, seed {settings.seed}")
    return [json.loads(path(settings).read_text()) for settings in trials]


def _finished(
    study: Study, trials: Sequence[Settings], scheduler: str | None
) -> Iterator[tuple[Settings, list[Point]]]:
    if scheduler is None:
        yield from ((settings, run_trial(study, settings)) for settings in trials)
        return
    from .._corpus.parallel import dask_client

    with dask_client(scheduler) as client:
        executor = client.get_executor(pure=False)
        futures = {executor.submit(run_trial, study, settings): settings for settings in trials}
        yield from ((futures[future], future.result()) for future in as_completed(futures))
