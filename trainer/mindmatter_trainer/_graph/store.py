"""What has been read of a corpus, on disk, so that memory stays flat and a killed run goes on where it stopped."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, fields
from itertools import chain
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from mindmatter import InputError, MindmatterError

from .._mentions.reading import Mention, Reading
from .._progress import say

_FORMAT_VERSION = 2
_PASTED_WORDS = 8  # two people may write the same shorter sentence
_PASSAGE = 100  # mentions. Words are paired only within one, which keeps time linear in a document's length
_MENTION_COLUMNS = [field.name for field in fields(Mention)]
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS run (made_by);
CREATE TABLE IF NOT EXISTS documents (number INTEGER PRIMARY KEY, digest, id, rating, "group", words);
CREATE TABLE IF NOT EXISTS mentions (document INTEGER, passage, sentence, pasted, "{'", "'.join(_MENTION_COLUMNS)}");
CREATE TABLE IF NOT EXISTS attributes (document INTEGER, sentence, pasted, concept, attribute, quote);
CREATE TABLE IF NOT EXISTS seen (digest INTEGER PRIMARY KEY, document INTEGER);
CREATE INDEX IF NOT EXISTS mentions_by_document ON mentions (document, passage);
"""


@dataclass(frozen=True)
class Document:
    number: int
    id: str
    text: str
    rating: float | None = None
    group: str = ""

    @property
    def digest(self) -> int:
        return _digest(json.dumps(astuple(self)))


def _digest(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest(), signed=True)


def _wording(text: str) -> int:
    """Equal for texts that differ only in case, spacing and punctuation."""
    return _digest("".join(filter(str.isalnum, text.lower())))


class Store:
    def __init__(self, db: sqlite3.Connection, made_by: str) -> None:
        self._db = db
        db.row_factory = sqlite3.Row
        db.executescript(_SCHEMA)
        made_by = f"{_FORMAT_VERSION} {made_by}"
        if self.value("SELECT max(made_by) FROM run") != made_by:
            db.executescript(f"DROP TABLE mentions; {_SCHEMA}")  # another format's has other columns
            self._forget_from(0)
            with db:
                db.execute("DELETE FROM run")
                db.execute("INSERT INTO run VALUES (?)", [made_by])

    def rows(self, sql: str, *values: object) -> Iterator[sqlite3.Row]:
        return self._db.execute(sql, values)

    def value(self, sql: str, *values: object) -> Any:
        return next(self.rows(sql, *values))[0]

    def unread(self, documents: Iterable[Document]) -> Iterator[Document]:
        """Those after the last one that is stored as it is now."""
        stream, kept, last = iter(documents), 0, 0
        first_new: list[Document] = []
        for document in stream:
            following = self.rows("SELECT digest FROM documents WHERE number > ? ORDER BY number LIMIT 1", last)
            if [row["digest"] for row in following] != [document.digest]:  # which covers its number too
                first_new = [document]
                break
            kept, last = kept + 1, document.number
        self._forget_from(last + 1)
        if kept:
            say(f"Going on after the {kept:,} documents that were already read.")
        return chain(first_new, stream)

    def _forget_from(self, number: int) -> None:
        with self._db:
            self._db.execute("DELETE FROM documents WHERE number >= ?", [number])
            for table in ("mentions", "attributes", "seen"):
                self._db.execute(f"DELETE FROM {table} WHERE document >= ?", [number])

    def add(self, read: Iterable[tuple[Document, Reading]]) -> None:
        with self._db:
            for document, reading in read:
                self._add(document, reading)

    def _add(self, document: Document, reading: Reading) -> None:
        number, count = document.number, 0
        is_copy = self._was_seen(_wording(f"document {document.text}"), number)
        self._insert(
            "documents", [number, document.digest, document.id, document.rating, document.group, reading.words]
        )
        for sentence in reading.sentences:
            wording = _wording(sentence.text)
            pasted = is_copy or (len(sentence.text.split()) >= _PASTED_WORDS and self._was_seen(wording, number))
            for mention in sentence.mentions:
                cells = {**vars(mention), "own_tags": json.dumps(mention.own_tags)}
                self._insert("mentions", [number, count // _PASSAGE, wording, pasted, *cells.values()])
                count += 1
            for concept, attribute, quote in sentence.attributes:
                self._insert("attributes", [number, wording, pasted, concept, attribute, quote])

    def _was_seen(self, digest: int, document: int) -> bool:
        return not self._db.execute("INSERT OR IGNORE INTO seen VALUES (?, ?)", [digest, document]).rowcount

    def _insert(self, table: str, cells: Sequence[object]) -> None:
        self._db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells))})", cells)

    def index(self) -> None:
        """Once all is read."""
        self._db.execute("CREATE INDEX IF NOT EXISTS mentions_by_word ON mentions (word, form, thing)")
        self._db.execute("CREATE INDEX IF NOT EXISTS mentions_by_word_in_document ON mentions (document, word)")


@contextmanager
def work_store(beside: Path | None, made_by: str) -> Iterator[Store]:
    """Its file is kept only if the work is cut short. `made_by` names all that decides what is read."""
    if beside is None:
        with closing(sqlite3.connect("")) as db:  # a temporary file
            yield Store(db, made_by)
        return
    path = beside.with_name(f".{beside.name}.work")
    path.parent.mkdir(parents=True, exist_ok=True)
    lock = path.with_suffix(".lock")
    try:
        with FileLock(lock, timeout=0), closing(sqlite3.connect(path)) as db:
            yield Store(db, made_by)
    except Timeout:
        raise InputError(f"Another run is writing to {path.parent}. Wait for it, or choose another --out.") from None
    except sqlite3.DatabaseError as error:
        raise MindmatterError(f"Cannot use the work file {path}: {error}. Free some space, or delete it.") from error
    path.unlink()
    lock.unlink(missing_ok=True)
