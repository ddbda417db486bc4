"""What each word of a window could be: any sense of any lemma or compound that it begins, or no content word."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from .._lexicon.inflection import ENDINGS
from .._lexicon.lexicon import Lexicon
from .._lexicon.pos import ALL_POS
from .words import Token

# The lexicon has homographs of these ("a" is a vitamin), but in running text they are never meant.
_FUNCTION_WORDS = frozenset(
    """a an the i me he it its his her us we who am is are was were be been being as at or of an if isnt arent
    dont didnt doesnt wasnt wont cant ive im id thats""".split()  # noqa: SIM905
)
_CACHED = 12_000
_ENDINGS = tuple(ending for some in ENDINGS.values() for ending in some)
FEATURES = 20

# The columns of `Candidates.choices`.
ENTRY, SENSE, LENGTH = range(3)
NO_WORD = -1  # the entry and the sense of "no content word"


@dataclass(frozen=True, slots=True)
class Candidates:
    """A row for each candidate: its entry, its synset's row and how many tokens it covers; and its priors."""

    choices: np.ndarray
    features: np.ndarray


class Finder:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._beginnings = {key[:place] for key in lexicon.keys if " " in key for place in _spaces(key)}
        self._irregular_compounds = {form for form, _ in lexicon.irregular_forms() if " " in form}
        self.entries = lru_cache(_CACHED)(self._entries_of)
        self._first_words = lru_cache(_CACHED)(self._first_words_of)
        self._candidates = lru_cache(_CACHED)(self.candidates_of)  # about 1 kB each

    def candidates(self, window: Sequence[Token]) -> Iterator[tuple[int, Candidates]]:
        """The places of the tokens that may begin a content word, each with its candidates."""
        for place, phrases in self.phrases(window):
            yield place, self._candidates(phrases)

    def phrases(self, window: Sequence[Token]) -> Iterator[tuple[int, tuple[tuple[str, int], ...]]]:
        """For each place, the (key, tokens) of the word and of the compounds that begin there."""
        for place, token in enumerate(window):
            if not token.key or (place + 1 < len(window) and window[place + 1].key == "n't"):
                continue
            found = [(token.key, 1)] if token.key not in _FUNCTION_WORDS and self.entries(token.key) else []
            found += self._compounds(window, place)
            if found:
                yield place, tuple(found)

    def _compounds(self, window: Sequence[Token], start: int) -> Iterator[tuple[str, int]]:
        phrase, place = window[start].key, start
        beginnings = self._first_words(phrase)
        while place + 1 < len(window):
            hyphen = _is_hyphen(window, place + 1)
            if not (beginnings or (hyphen and place == start)):
                return
            place += 1 + hyphen
            word = window[place].key
            if not word or (not hyphen and window[place].start - window[place - 1].end > 2):
                return
            phrase, longer = f"{phrase} {word}", [f"{one} {word}" for one in beginnings]
            # Few phrases come twice, and they would push words out of the cache.
            if (hyphen or self._may_be_an_entry(phrase, longer)) and self._entries_of(phrase):
                yield phrase, place - start + 1
            elif hyphen and self.entries(closed := phrase.replace(" ", "")):  # "over-priced"
                yield closed, place - start + 1
            beginnings = tuple(filter(self._beginnings.__contains__, longer))

    def _may_be_an_entry(self, phrase: str, forms: list[str]) -> bool:
        """It spares most phrases the search for inflections. `forms` have each form of the first word."""
        return phrase.endswith(_ENDINGS) or phrase in self._irregular_compounds or any(map(self._lexicon.exact, forms))

    def _first_words_of(self, key: str) -> tuple[str, ...]:
        """The forms of a word that begin some compound: for "gave", "give"."""
        lexicon = self._lexicon
        forms = {key, *(lexicon.keys[row] for row in lexicon.inflected(key, ("verb",)))}
        return tuple(forms & self._beginnings)

    def _entries_of(self, key: str) -> tuple[int, ...]:
        lexicon = self._lexicon
        rows = dict.fromkeys(lexicon.exact(key) + lexicon.inflected(key))
        return tuple(row for row in rows if lexicon.keys[row] != "be")

    def candidates_of(
        self, phrases: tuple[tuple[str, int], ...], discount: Mapping[tuple[int, int], int] | None = None
    ) -> Candidates:
        """`discount` takes uses of (entry, sense) off WordNet's counts, which were made from the training text."""
        choices, features = [(NO_WORD, NO_WORD, 1)], [[1.0] + [0.0] * (FEATURES - 1)]
        for key, length in phrases:
            for entry in self.entries(key):
                uses = self._lexicon.sense_uses(entry)
                if discount:
                    uses = {sense: max(0, count - discount.get((entry, sense), 0)) for sense, count in uses.items()}
                choices += [(entry, sense, length) for sense in uses]
                features += self._priors(key, length, entry, uses)
        return Candidates(np.array(choices, np.int32), np.array(features, np.float16))

    def _priors(self, key: str, length: int, entry: int, uses: Mapping[int, int]) -> Iterator[list[float]]:
        """What the lexicon says of each sense before any sentence is read. The first column is "no word"'s."""
        lexicon, total = self._lexicon, sum(uses.values())
        names, is_compound = lexicon.capitalised(lexicon.lemmas[entry], uses), length > 1
        of_entry = [
            math.log1p(total) / 3,
            total == 0,
            math.log(len(uses)) / 2,
            lexicon.keys[entry] != key,
            is_compound,
            is_compound * math.log1p(total) / 2,
            length > 2,
            len(key) <= 2,
            key[0].isdigit(),
            *(lexicon.pos[entry] == pos for pos in ALL_POS),
        ]
        for rank, (sense, count) in enumerate(uses.items(), 1):
            share = (count + 0.5) / (total + 0.5 * len(uses))
            of_sense = [math.log(share) / 2, math.log1p(count) / 3, count == 0, math.log(rank) / 2, sense in names]
            yield [0, *of_sense, not lexicon.in_wordnet(sense), *of_entry]


def _spaces(key: str) -> Iterator[int]:
    place = key.find(" ")
    while place >= 0:
        yield place
        place = key.find(" ", place + 1)


def _is_hyphen(window: Sequence[Token], place: int) -> bool:
    """One that joins two words, with no space on either side."""
    if window[place].text not in ("-", "‐", "‑") or place + 1 == len(window):
        return False
    return window[place - 1].end + 1 == window[place + 1].start
