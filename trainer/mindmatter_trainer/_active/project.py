"""A label project: one SQLite file that holds a task, its pool, and every question and answer."""

import io
import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import astuple, dataclass, field
from pathlib import Path
from typing import Literal

import filelock
import numpy as np

from mindmatter._bundle.labels import Item, Labelled
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._io.files import replacing

from .._data.pool import PoolWord
from .settings import Settings

FORMAT_VERSION = 2  # 1 differs only in that its task and settings have fewer fields
_APPLICATION_ID = 0x4D4D4C50  # "MMLP"
_SCHEMA = f"""
    PRAGMA application_id = {_APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE project (task TEXT NOT NULL, settings TEXT NOT NULL);
    CREATE TABLE pool (id INTEGER PRIMARY KEY, word TEXT, pos TEXT, synset TEXT, gloss TEXT,
                       count INTEGER, examples TEXT);
    CREATE TABLE asks (id INTEGER PRIMARY KEY, item INTEGER NOT NULL UNIQUE REFERENCES pool,
                       purpose TEXT NOT NULL, iteration INTEGER NOT NULL);
    CREATE TABLE answers (id INTEGER PRIMARY KEY, ask INTEGER NOT NULL REFERENCES asks,
                          annotator TEXT NOT NULL, kind TEXT NOT NULL, label TEXT,
                          at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, undone INTEGER NOT NULL DEFAULT 0);
    CREATE TABLE cache (name TEXT PRIMARY KEY, array BLOB NOT NULL);
"""
Purpose = Literal["train", "test"]
Kind = Literal["person", "model"]


@dataclass(frozen=True)
class Answer:
    id: int
    annotator: str
    kind: Kind
    label: str | None  # None is a skip


@dataclass(frozen=True)
class Ask:
    """A word that was drawn for labelling, and the answers to it that stand."""

    id: int
    item: int
    purpose: Purpose
    iteration: int
    needed: int
    answers: list[Answer] = field(default_factory=list)

    @property
    def disputed(self) -> bool:
        return len(self.answers) == 2 and self.answers[0].label != self.answers[1].label

    @property
    def settled(self) -> bool:
        return len(self.answers) >= self.needed and not self.disputed

    @property
    def label(self) -> str | None:
        """The settled label. Until there is one, the first answer steers the loop."""
        return self.answers[-1 if self.settled else 0].label if self.answers else None

    def answer_of(self, annotator: str) -> Answer | None:
        return next((one for one in self.answers if one.annotator.casefold() == annotator.casefold()), None)


class Project:
    """Reads come from memory. A write is on disk before its method returns."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.lock = threading.RLock()
        task, settings = db.execute("SELECT task, settings FROM project").fetchone()
        self.task, self.settings = Task.model_validate_json(task), Settings.model_validate_json(settings)
        rows = db.execute("SELECT word, pos, synset, gloss, count, examples FROM pool ORDER BY id")
        self.pool = [PoolWord(Item(*row[:4]), *row[4:]) for row in rows]
        self._load_asks()

    def _load_asks(self) -> None:
        rows = self._db.execute("SELECT id, item, purpose, iteration FROM asks ORDER BY id")
        self.asks = [Ask(*row, needed=self.settings.annotators) for row in rows]  # type: ignore[misc]
        standing = "SELECT ask, id, annotator, kind, label FROM answers WHERE NOT undone ORDER BY id"
        for ask, *answer in self._db.execute(standing):
            self.asks[ask].answers.append(Answer(*answer))

    @classmethod
    def in_memory(
        cls, task: Task, settings: Settings, pool: Sequence[PoolWord], tests: Sequence[int] = ()
    ) -> "Project":
        """`tests` are places in the pool. Without them, the settings' test set is drawn at random."""
        settings.quotas(task)
        if settings.test_size >= len(pool):
            raise InputError(f"A test set of {settings.test_size} would leave none of the {len(pool)} pool words.")
        db = sqlite3.connect(":memory:", check_same_thread=False)
        db.executescript(_SCHEMA)
        random = np.random.default_rng(settings.seed)
        tests = tests or random.choice(len(pool), settings.test_size, replace=False).tolist()
        with db:
            db.execute("INSERT INTO project VALUES (?, ?)", (task.model_dump_json(), settings.model_dump_json()))
            words = [(n, *astuple(word.item), word.count, word.examples) for n, word in enumerate(pool)]
            db.executemany("INSERT INTO pool VALUES (?, ?, ?, ?, ?, ?, ?)", words)
            db.executemany("INSERT INTO asks VALUES (?, ?, 'test', 0)", enumerate(tests))
        return cls(db)

    @classmethod
    @contextmanager
    def open(
        cls, path: Path, read_only: bool = False, new: Callable[[], "Project"] | None = None
    ) -> Iterator["Project"]:
        """Only one process at a time may write. If there is no file, `new` makes its content."""
        path = path.resolve()
        with ExitStack() as stack:
            if not path.exists() and new is None:
                raise InputError(f"No label project at {path}. To start one, add --pool.")
            if not read_only:
                try:
                    stack.enter_context(filelock.FileLock(path.with_name(f".{path.name}.lock")).acquire(timeout=0))
                except filelock.Timeout:
                    raise InputError(
                        f"Another process has {path} open. Several people can share its page; otherwise stop it first."
                    ) from None
            if new and not path.exists():
                content = new()._db.serialize()
                with replacing(path, "wb") as file:
                    file.write(content)
            try:
                db = stack.enter_context(closing(sqlite3.connect(path, check_same_thread=False)))
                _check_format(db, path)
                db.execute("PRAGMA synchronous = EXTRA")
                yield cls(db)
            except sqlite3.Error as error:
                raise InputError(f"Cannot use the label project {path}: {error}.") from error

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the writes inside, or none."""
        with self.lock:
            if self._db.in_transaction:
                yield
                return
            try:
                with self._db:
                    self._db.execute("BEGIN")
                    yield
            except BaseException:
                self._load_asks()
                raise

    def change(self, task: Task, settings: Settings) -> None:
        settings.quotas(task)
        with self.transaction():
            self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            changed = (task.model_dump_json(), settings.model_dump_json())
            self._db.execute("UPDATE project SET task = ?, settings = ?", changed)
        self.task, self.settings = task, settings

    def add_ask(self, item: int, iteration: int) -> Ask:
        with self.transaction():
            ask = Ask(len(self.asks), item, "train", iteration, self.settings.annotators)
            self._db.execute("INSERT INTO asks VALUES (?, ?, 'train', ?)", (ask.id, item, iteration))
            self.asks.append(ask)
        return ask

    def answer(self, ask: Ask, annotator: str, kind: Kind, label: str | None) -> None:
        """Record an answer. The same answer again changes nothing, and another one replaces it."""
        if label is not None and label not in self.task.labels:
            raise InputError(f"Unknown label {label!r}. The labels are {', '.join(self.task.labels)}.")
        with self.transaction():
            ask = self.asks[ask.id]
            if earlier := ask.answer_of(annotator):
                if earlier.label == label:
                    return
                self._retract(ask, earlier)
            if ask.settled:
                names = " and ".join(answer.annotator for answer in ask.answers)
                raise InputError(f"{str(self.pool[ask.item].item)!r} is already labelled, by {names}.")
            row = self._db.execute(
                "INSERT INTO answers (ask, annotator, kind, label) VALUES (?, ?, ?, ?)",
                (ask.id, annotator, kind, label),
            )
            ask.answers.append(Answer(row.lastrowid or 0, annotator, kind, label))

    def history(self, annotator: str) -> list[tuple[Answer, Ask]]:
        """The annotator's answers that stand, the latest first."""
        given = [(answer, ask) for ask in self.asks if (answer := ask.answer_of(annotator))]
        return sorted(given, key=lambda pair: -pair[0].id)

    def undo(self, annotator: str) -> Ask | None:
        """Take back the annotator's latest answer. It stays in the file, marked as undone."""
        with self.transaction():
            if not (given := self.history(annotator)):
                return None
            answer, ask = given[0]
            self._retract(ask, answer)
            return ask

    def _retract(self, ask: Ask, answer: Answer) -> None:
        if len(ask.answers) == 3 and answer is not ask.answers[2]:
            raise InputError(f"{str(self.pool[ask.item].item)!r} was settled by {ask.answers[2].annotator} since.")
        self._db.execute("UPDATE answers SET undone = 1 WHERE id = ?", (answer.id,))
        ask.answers.remove(answer)

    def labels(self, purpose: Purpose, within_quota: bool = False, settled: bool = True) -> list[Ask]:
        """The asks that have a label. The paper trains only on those within their iteration's quota."""
        quotas, found = self.settings.quotas(self.task), []
        held: Counter[tuple[int, str]] = Counter()
        for ask in self.asks:
            if ask.purpose == purpose and ask.label is not None and (ask.settled or not settled):
                held[ask.iteration, ask.label] += 1
                if not within_quota or held[ask.iteration, ask.label] <= quotas[ask.label]:
                    found.append(ask)
        return found

    def labelled(self, asks: Sequence[Ask]) -> list[Labelled]:
        return [Labelled(self.pool[ask.item].item, {self.task.name: ask.label or ""}, {}) for ask in asks]

    def cached(self, name: str) -> np.ndarray | None:
        with self.lock:
            row = self._db.execute("SELECT array FROM cache WHERE name = ?", (name,)).fetchone()
        return np.load(io.BytesIO(row[0]), allow_pickle=False) if row else None

    def cache_names(self) -> list[str]:
        with self.lock:
            return [name for (name,) in self._db.execute("SELECT name FROM cache")]

    def cache(self, name: str, array: np.ndarray) -> np.ndarray:
        np.save(content := io.BytesIO(), array)
        with self.transaction():
            self._db.execute("INSERT OR REPLACE INTO cache VALUES (?, ?)", (name, content.getvalue()))
        return array


def _check_format(db: sqlite3.Connection, path: Path) -> None:
    if not is_project(path) or db.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
        raise InputError(f"{path} is not a label project. Name a new file, and give the words with --pool.")
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, newer than the {FORMAT_VERSION} that this release reads. "
            "Upgrade mindmatter."
        )


def is_project(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def runs_folder(project: Path) -> Path:
    return project.with_name(f"{project.name}.runs")
