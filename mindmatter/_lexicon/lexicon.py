"""WordNet 3.0 and our supplement to it, as compiled when the package was built."""

import sqlite3
import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import orjson

from .._errors import MindmatterError
from .inflection import ENDINGS, regular_bases
from .pos import ALL_POS, LETTERS, Pos
from .spelling import MAX_WORD_LENGTH, is_symbol, normalize

_ON_A_TIE = {"adj": 3, "noun": 2, "verb": 1, "adv": 0}
_FAR_COMMONER = 20  # "found" is find's past, not the verb to found
_PLURAL_START = 5  # uses. Where the counts are too few to tell, a word in -s is a plural: "chips"


@dataclass(frozen=True, slots=True)
class Synset:
    row: int
    name: str
    pos: Pos
    offset: int | None  # None in the supplement
    words: list[str]
    gloss: str
    examples: list[str]

    @property
    def offset_id(self) -> str | None:
        return None if self.offset is None else f"{self.offset:08}-{LETTERS[self.pos]}"


class Lexicon:
    """An *entry* is a lemma in one part of speech. A *row* numbers an entry or a synset.

    The rows are WordNet's entries in alphabetical order, the supplement's entries, WordNet's synsets in order of
    name, and the supplement's synsets.
    """

    def __init__(self, path: Path) -> None:
        if not path.is_file():
            raise MindmatterError(f"The lexicon {path} is missing. Reinstall the package to compile it.")
        self._db = sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True, check_same_thread=False)
        self._lock = threading.Lock()
        columns = dict(self._query("SELECT name, value FROM columns"))
        shared = {str(pos): pos for pos in ALL_POS}
        self.fingerprint: str = columns["fingerprint"]
        self.synsets_fingerprint: str = columns["synsets_fingerprint"]
        self.keys: list[str] = columns["keys"].split("\n")
        spelt = zip(self.keys, columns["lemmas"].split("\n"), strict=True)
        self.lemmas: list[str] = [key if key == lemma else lemma for key, lemma in spelt]  # shared, to save memory
        self.pos: list[Pos] = list(map(shared.__getitem__, columns["pos"].split("\n")))
        self.uses: list[int] = orjson.loads(columns["uses"])
        self.entry_count = len(self.keys)
        self.row_count: int = self.entry_count + self._query("SELECT max(id) + 1 FROM synsets")[0][0]
        self.wordnet_entries, self.wordnet_synsets = map(int, orjson.loads(columns["wordnet_size"]))
        self._irregular: dict[str, dict[str, list[str]]] = orjson.loads(columns["irregular"])
        self._usual_spellings: dict[int, int] = dict(orjson.loads(columns["spellings"]))
        self._last_row = dict(zip(self.keys, range(self.wordnet_entries), strict=False))
        self._added: dict[str, list[int]] = {}
        for row in range(self.wordnet_entries, self.entry_count):
            self._added.setdefault(self.keys[row], []).append(row)

    def is_sense(self, row: int) -> bool:
        return row >= self.entry_count

    def in_wordnet(self, row: int) -> bool:
        return row < self.wordnet_entries or 0 <= row - self.entry_count < self.wordnet_synsets

    def usual_spelling(self, entry: int) -> int:
        """The entry of "savor" for that of "savour". Most entries are their own."""
        return self._usual_spellings.get(entry, entry)

    def find(self, word: str, parts: Sequence[Pos] = ALL_POS) -> int | None:
        """The entry that `word` most likely means, by the rules in docs/lexicon.md."""
        if len(word) > MAX_WORD_LENGTH:
            return None
        key = normalize(word)
        if key != word and is_symbol(word, key):
            return None
        found = self._likeliest(key, parts)
        if found is None and " " in key:  # "re-use"
            return self._likeliest(key.replace(" ", ""), parts)
        return found

    def _likeliest(self, key: str, parts: Sequence[Pos]) -> int | None:
        found = self.exact(key, parts)
        if not self._stands_alone(key, found):
            found += self.inflected(key, parts)
        if len(found) > 1:
            return max(found, key=partial(self._likelihood, key))
        return found[0] if found else None

    def _stands_alone(self, key: str, exact: list[int]) -> bool:
        """Whether a word is to be read as the lemma that it spells, even if it is another's inflection too."""
        if exact and key in self._irregular["verb"]:
            best = max(exact, key=partial(self._likelihood, key))
            rival = max((self.uses[row] for row in self.inflected(key, ("verb",))), default=0)
            if self.pos[best] != "adj" and rival >= _FAR_COMMONER * self.uses[best]:
                return False
        for row in exact:  # noqa: SIM110 (a generator would slow every look-up)
            if self.uses[row] or (self.pos[row] == "adj" and row < self.wordnet_entries):
                return True
        return False

    def _likelihood(self, key: str, row: int) -> tuple[bool, int, int]:
        pos, uses = self.pos[row], self.uses[self.usual_spelling(row)]
        is_plural = pos == "noun" and key.endswith("s") and self.keys[row] != key
        return row < self.wordnet_entries, uses + _PLURAL_START * is_plural, _ON_A_TIE[pos]

    def exact(self, key: str, parts: Sequence[Pos] = ALL_POS) -> list[int]:
        """The entries that have this key. WordNet's are neighbours."""
        found, row = [], self._last_row.get(key, -1)
        while row >= 0 and self.keys[row] == key:
            if self.pos[row] in parts:
                found.append(row)
            row -= 1
        if key in self._added:
            found += [row for row in self._added[key] if self.pos[row] in parts]
        return found

    def inflected(self, key: str, parts: Sequence[Pos] = ALL_POS) -> list[int]:
        """The entries of which this key is an inflection."""
        found = []
        for pos in parts:
            bases = self._irregular[pos].get(key)
            if not bases and key.endswith(ENDINGS[pos]):
                bases = regular_bases(key, pos, partial(self._is_lemma, pos))
            if not bases and pos == "verb" and " " in key:  # "gave up"
                head, tail = key.split(" ", 1)
                bases = [f"{self.keys[row]} {tail}" for row in self.inflected(head, (pos,))]
            if bases:
                found += [row for base in bases for row in self.exact(base, (pos,))]
        return found

    def _is_lemma(self, pos: Pos, key: str) -> bool:
        return (key in self._last_row or key in self._added) and bool(self.exact(key, (pos,)))

    def irregular_forms(self) -> list[tuple[str, str]]:
        """Each with a key that it is a form of."""
        return [(form, base) for forms in self._irregular.values() for form, bases in forms.items() for base in bases]

    def family(self, word: str) -> set[str]:
        """The key of `word`, and of every lemma that it could be an inflection of."""
        key = normalize(word)
        return {key, *(self.keys[row] for row in self.inflected(key))}

    def base(self, word: str, pos: Pos) -> str | None:
        """The most used lemma of which `word` is an inflection, even if `word` is a lemma itself."""
        rows = self.inflected(normalize(word), (pos,))
        return self.lemmas[max(rows, key=self.uses.__getitem__)] if rows else None

    def sense_uses(self, entry: int) -> dict[int, int]:
        """How often each sense was recorded in use, by synset row: in WordNet's order, then the supplement's."""
        [(senses,)] = self._query("SELECT senses FROM entries WHERE id = ?", entry)
        return {self.entry_count + number: uses for number, uses in orjson.loads(senses)}

    def sense_keys(self, entry: int) -> dict[int, str]:
        """WordNet's sense keys, by synset row. The supplement's senses have none."""
        [(senses, keys)] = self._query("SELECT senses, sense_keys FROM entries WHERE id = ?", entry)
        pairs = zip(orjson.loads(senses), keys.split(), strict=False)
        return {self.entry_count + number: key for (number, _), key in pairs}

    def capitalised(self, lemma: str, senses: Collection[int]) -> set[int]:
        """Those of these senses in which the lemma is written with a capital."""
        marks = ",".join("?" * len(senses))
        numbers = [sense - self.entry_count for sense in senses]
        found = self._query(f"SELECT id, words FROM synsets WHERE id IN ({marks}) AND words != lower(words)", *numbers)
        return {
            self.entry_count + number
            for number, words in found
            if any(word != lemma and word.lower() == lemma for word in orjson.loads(words))
        }

    def senses(self, entry: int) -> list[Synset]:
        return [self.synset(row) for row in self.sense_uses(entry)]

    def own_sense_uses(self, entry: int) -> dict[int, int]:
        """Less the senses that the supplement adds to a WordNet entry, which no score table has read."""
        in_wordnet = self.in_wordnet(entry)
        return {row: uses for row, uses in self.sense_uses(entry).items() if self.in_wordnet(row) == in_wordnet}

    def own_senses(self, entry: int) -> list[Synset]:
        return [self.synset(row) for row in self.own_sense_uses(entry)]

    def ids(self, entry: int | None, sense: int | None = None) -> tuple[str | None, str | None]:
        """WordNet's offset and sense key: by default of the entry's most used sense, or the sense's first word."""
        if sense is None:
            uses = {} if entry is None else self.sense_uses(entry)
            return self.ids(entry, max(uses, key=uses.__getitem__)) if uses else (None, None)
        synset = self.synset(sense)
        [entry] = self.exact(normalize(synset.words[0]), (synset.pos,)) if entry is None else [entry]
        return synset.offset_id, self.sense_keys(entry).get(sense)

    def synset(self, row: int) -> Synset:
        [(name, pos, offset, words, gloss, examples)] = self._query(
            "SELECT name, pos, offset, words, gloss, examples FROM synsets WHERE id = ?", row - self.entry_count
        )
        return Synset(row, name, pos, offset, orjson.loads(words), gloss, orjson.loads(examples))

    def synset_row(self, name: str) -> int | None:
        found = self._query("SELECT id FROM synsets WHERE name = ?", name)
        return self.entry_count + found[0][0] if found else None

    def lexicographer_file(self, name: str) -> str:
        """Where WordNet files a synset, such as noun.person."""
        return next((lexfile for (lexfile,) in self._query("SELECT lexfile FROM synsets WHERE name = ?", name)), "")

    def synset_links(self) -> list[tuple[str, list[int]]]:
        """For each synset in order, its lexicographer file and the places of the synsets that it is tied to."""
        links = self._query("SELECT lexfile, related FROM synsets ORDER BY id")
        return [(lexfile, orjson.loads(related)) for lexfile, related in links]

    def rows(self, parts: Sequence[Pos], senses: bool = False) -> list[int]:
        """WordNet's entries, or its synsets, in the given parts of speech."""
        if not senses:
            return [row for row in range(self.wordnet_entries) if self.pos[row] in parts]
        synsets = self._query("SELECT id, pos FROM synsets WHERE id < ? ORDER BY id", self.wordnet_synsets)
        return [self.entry_count + number for number, pos in synsets if pos in parts]

    def _query(self, sql: str, *values: object) -> list[Any]:
        with self._lock:
            return self._db.execute(sql, values).fetchall()


@cache
def load_lexicon() -> Lexicon:
    return Lexicon(Path(__file__).resolve().parent.with_name("lexicon.sqlite"))
