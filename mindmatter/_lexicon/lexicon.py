"""WordNet 3.0, as compiled when the package was built."""

import json
import sqlite3
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, get_args

from .._errors import MindmatterError
from .inflection import ENDINGS, regular_bases
from .spelling import MAX_WORD_LENGTH, normalize

Pos = Literal["adj", "verb", "noun", "adv"]
ALL_POS: tuple[Pos, ...] = get_args(Pos)


@dataclass(frozen=True, slots=True)
class Synset:
    row: int
    name: str
    pos: Pos
    offset: int
    words: list[str]
    gloss: str
    examples: list[str]


class Lexicon:
    """Entries (a lemma in one part of speech) in alphabetical order, then synsets in order of name.

    A *row* is a position in that sequence, and so also a row of a bundle's score table.
    """

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise MindmatterError(f"The lexicon {path} is missing. Reinstall the package to compile it.")
        self._db = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._lock = threading.Lock()
        columns = dict(self._query("SELECT name, value FROM columns"))
        shared = {str(pos): pos for pos in ALL_POS}
        self.fingerprint: str = columns["fingerprint"]
        self.keys: list[str] = columns["keys"].split("\n")
        self.lemmas: list[str] = columns["lemmas"].split("\n")
        self.pos: list[Pos] = list(map(shared.__getitem__, columns["pos"].split("\n")))
        self.uses: list[int] = json.loads(columns["uses"])
        self.entry_count = len(self.keys)
        self.row_count: int = self.entry_count + self._query("SELECT max(id) + 1 FROM synsets")[0][0]
        self._irregular: dict[str, dict[str, list[str]]] = json.loads(columns["irregular"])
        self._last_row = dict(zip(self.keys, range(self.entry_count), strict=True))

    def _exact(self, key: str, parts: Sequence[Pos]) -> list[int]:
        """The entries of one key are neighbours. They come in the order verb, noun, adv, adj."""
        found, row = [], self._last_row.get(key, -1)
        while row >= 0 and self.keys[row] == key:
            if self.pos[row] in parts:
                found.append(row)
            row -= 1
        return found

    def _is_lemma(self, pos: Pos, key: str) -> bool:
        return key in self._last_row and bool(self._exact(key, (pos,)))

    def find(self, word: str, parts: Sequence[Pos] = ALL_POS) -> int | None:
        """The entry that `word` most likely means, by the rules in docs/lexicon.md."""
        if len(word) > MAX_WORD_LENGTH:
            return None
        key = normalize(word)
        found = self._exact(key, parts)
        for row in found:
            if self.uses[row] or self.pos[row] == "adj":
                break
        else:
            found += self._inflected(key, parts)
        if len(found) > 1:
            return max(found, key=lambda row: (self.uses[row], self.pos[row] == "adj"))
        return found[0] if found else None

    def family(self, word: str) -> set[str]:
        """The key of `word`, and of every lemma that it could be an inflection of."""
        key = normalize(word)
        return {key, *(self.keys[row] for row in self._inflected(key, ALL_POS))}

    def base(self, word: str, pos: Pos) -> str | None:
        """The most used lemma of which `word` is an inflection, even if `word` is a lemma itself."""
        rows = self._inflected(normalize(word), (pos,))
        return self.lemmas[max(rows, key=self.uses.__getitem__)] if rows else None

    def _inflected(self, key: str, parts: Sequence[Pos]) -> list[int]:
        found = []
        for pos in parts:
            bases = self._irregular[pos].get(key)
            if not bases and key.endswith(ENDINGS[pos]):
                bases = regular_bases(key, pos, partial(self._is_lemma, pos))
            if not bases and pos == "verb" and " " in key:  # "gave up"
                head, tail = key.split(" ", 1)
                bases = [f"{self.keys[row]} {tail}" for row in self._inflected(head, (pos,))]
            if bases:
                found += [row for base in bases for row in self._exact(base, (pos,))]
        return found

    def sense_uses(self, entry: int) -> dict[int, int]:
        """How often each sense was recorded in use, by synset row, in WordNet's order."""
        [(senses,)] = self._query("SELECT senses FROM entries WHERE id = ?", entry)
        return {self.entry_count + number: uses for number, uses in json.loads(senses)}

    def senses(self, entry: int) -> list[Synset]:
        return [self.synset(row) for row in self.sense_uses(entry)]

    def synset(self, row: int) -> Synset:
        [(name, pos, offset, words, gloss, examples)] = self._query(
            "SELECT name, pos, offset, words, gloss, examples FROM synsets WHERE id = ?", row - self.entry_count
        )
        return Synset(row, name, pos, offset, json.loads(words), gloss, json.loads(examples))

    def synset_row(self, name: str) -> int | None:
        found = self._query("SELECT id FROM synsets WHERE name = ?", name)
        return self.entry_count + found[0][0] if found else None

    def rows(self, parts: Sequence[Pos], senses: bool = False) -> list[int]:
        """All entries, or all synsets, in the given parts of speech."""
        if not senses:
            return [row for row, pos in enumerate(self.pos) if pos in parts]
        synsets = self._query("SELECT id, pos FROM synsets ORDER BY id")
        return [self.entry_count + number for number, pos in synsets if pos in parts]

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()


@cache
def load_lexicon() -> Lexicon:
    return Lexicon(Path(__file__).resolve().parent.with_name("lexicon.sqlite"))
