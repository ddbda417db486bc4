"""label and open_project."""

import getpass
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mindmatter._bundle.labels import read_labels
from mindmatter._errors import InputError
from mindmatter._io.documents import read_documents
from mindmatter._io.formats import Data
from mindmatter._lexicon.pos import Pos

from .._active import sheets
from .._active.loop import Finished, Loop, NoWord
from .._active.opening import adjust, labelling_task, new_settings
from .._active.project import Ask, Kind, Project, runs_folder
from .._active.session import Session
from .._active.simulated import Annotator, answer_all, answers_from
from .._active.status import glosses_of, progress_text
from .._active.web import serve_page
from .._data.definitions import Definition
from .._data.pool import read_pool
from .arguments import PathLike

_ENCODED_FOR_A_BATCH = 10_000


@dataclass(frozen=True)
class Question:
    """What an oracle is asked. It returns one of `labels`, or None to skip."""

    word: str
    pos: Pos | None
    synset: str
    glosses: Sequence[str]
    examples: str
    labels: tuple[str, ...]


@dataclass(frozen=True)
class Label:
    word: str
    label: str
    pos: Pos | None
    synset: str
    gloss: str
    iteration: int


Oracle = Callable[[Question], str | None]


class LabelProject:
    """An open project. Each answer is stored as it is given."""

    def __init__(self, loop: Loop) -> None:
        self._loop, self._project = loop, loop.project
        self._stopped: NoWord | None = None

    def ask(self, oracle: Oracle | Data, *, annotator: str = "oracle", by_model: bool = True) -> str:
        """Put each word that the loop picks to a function, or look it up in labels. Returns why it stopped."""
        project = self._project
        answer = (
            self._asking(oracle) if callable(oracle) else answers_from(project, read_labels([oracle], [project.task]))
        )
        self._loop.learner.prepare(len(project.pool))
        self._stopped = answer_all(self._loop, answer, annotator, _kind(by_model))
        return str(self._stopped)

    def _asking(self, oracle: Oracle) -> Annotator:
        def answer(ask: Ask) -> str | None:
            word, glosses = self._project.pool[ask.item], glosses_of(self._project, ask)
            item, labels = word.item, self._project.task.labels
            return oracle(Question(item.word, item.pos, item.synset, glosses, word.examples, labels))

        return answer

    @property
    def complete(self) -> bool:
        """Whether `ask` came to the end, with every word settled."""
        return isinstance(self._stopped, Finished) and all(ask.settled for ask in self._project.asks)

    def serve(self, host: str = "127.0.0.1", port: int = 8765, on_ready: Callable[[str], object] = print) -> None:
        """Serve the labelling page until Ctrl-C. `on_ready` is given its address."""
        self._loop.learner.prepare(1)
        serve_page(Session(self._loop), host, port, on_ready)

    def write_batch(self, path: PathLike, size: int = 50, *, annotator: str | None = None) -> int:
        """Write words to label to a new .xlsx or .csv file, and return their number."""
        sheets.require_new(Path(path))
        self._loop.learner.prepare(_ENCODED_FOR_A_BATCH)
        return sheets.write_batch(self._loop, Path(path), annotator or getpass.getuser(), size)

    def read_batch(self, sheet: Data, *, annotator: str | None = None, by_model: bool = False) -> tuple[int, int]:
        """Record all of a sheet's answers, or none. Returns the numbers of labelled and of blank rows."""
        return sheets.read_batch(self._loop, sheet, annotator or getpass.getuser(), _kind(by_model))

    def labels(self, *, test: bool = False) -> list[Label]:
        asks = self._project.labels("test" if test else "train")
        items = [self._project.pool[ask.item].item for ask in asks]
        return [
            Label(item.word, ask.label or "", item.pos, item.synset, item.gloss, ask.iteration)
            for item, ask in zip(items, asks, strict=True)
        ]

    def write_labels(self, path: PathLike, *, test: bool = False) -> int:
        return sheets.write_labels(self._project, Path(path), "test" if test else "train")

    def status(self) -> str:
        return progress_text(self._loop)

    def finish(self) -> Path:
        """Fine-tune on the settled labels. Returns the folder to export."""
        if (folder := self._loop.learner.folder) is None:
            raise InputError("This project has no file, so no folder for a run. Give its labels() to train().")
        self._loop.learner.finish()
        return folder


def _kind(by_model: bool) -> Kind:
    return "model" if by_model else "person"


@contextmanager
def open_project(
    path: PathLike | None,
    pool: Data | None = None,
    *,
    task: Definition | None = None,
    recipe: Definition | None = None,
    base: str | None = None,
    min_count: int | None = None,
    vectors: PathLike | None = None,
    corpus: Data | None = None,
    read_only: bool = False,
    **settings: Any,
) -> Iterator[LabelProject]:
    """Open a label project, or make one from `pool`. With no `path` it stays in memory.

    `settings` are learner, strategy, iterations, quota, max_asks, annotators, test_size, warm_start and seed.
    """
    given = {name: value for name, value in settings.items() if value is not None}
    documents, vector_file = () if corpus is None else read_documents(corpus), Path(vectors) if vectors else None

    def new() -> Project:
        if pool is None:
            raise InputError(f"No label project at {path}. To start one, add --pool.")
        own, chosen = labelling_task(task), new_settings(given, recipe, base)
        floor = min_count or (2 if chosen.strategy == "coreset" else 1)
        loop = Loop(Project.in_memory(own, chosen, read_pool(pool, own, floor)))
        loop.learner.prepare(1)  # a base that will not load then leaves no project behind
        loop.prepare_vectors(vector_file, documents)
        return loop.project

    if path is None:
        yield LabelProject(Loop(new()))
        return
    existed = Path(path).exists()
    read_only = read_only and existed and not (given or task)
    with Project.open(Path(path), read_only, None if pool is None else new) as project:
        if existed:
            adjust(project, given, task, recipe, base)
        loop = Loop(project, runs_folder(Path(path)))
        if existed and not read_only:
            loop.prepare_vectors(vector_file, documents)
        yield LabelProject(loop)


def label(pool: Data, oracle: Oracle | Data, *, project: PathLike | None = None, **options: Any) -> list[Label]:
    """Run the active-learning loop with `oracle` as the annotator. `options` are those of `open_project`."""
    with open_project(project, pool, **options) as opened:
        opened.ask(oracle)
        return opened.labels()
