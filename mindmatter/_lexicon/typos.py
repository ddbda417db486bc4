"""The word that a misspelling was meant to be."""

import string
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from .lexicon import Lexicon
from .pos import Pos

_VOWELS = "aeiouy"
_SHORTEST, _LONGEST = 4, 24
_LONG = 7  # a shorter word is one letter away from too many others


class Meant(NamedTuple):
    entry: int
    spelling: str


def intended(key: str, parts: Sequence[Pos], lexicon: Lexicon) -> Meant | None:
    """The most used word that one common slip turns into `key`. The first letter is taken to be right."""
    if not (_SHORTEST <= len(key) <= _LONGEST and key.isascii() and key.isalpha()):
        return None
    doubled = set(_doublings(key))
    by_likelihood = [chain(doubled, _swaps(key)), (other for one in doubled for other in _doublings(one)), _others(key)]
    for spellings in by_likelihood:
        found = [Meant(entry, one) for one in spellings if (entry := lexicon.find(one, parts)) is not None]
        if found:
            return max(sorted(found), key=lambda meant: lexicon.uses[meant.entry])
    return None


def _doublings(key: str) -> Iterator[str]:
    """With one letter doubled, or one run of a letter shortened."""
    for place in range(1, len(key)):
        if key[place] == key[place - 1]:
            yield key[:place] + key[place + 1 :]
            yield key[:place] + key[place:].lstrip(key[place])
        else:
            yield key[:place] + key[place] + key[place:]


def _swaps(key: str) -> Iterator[str]:
    return (key[:place] + key[place + 1] + key[place] + key[place + 2 :] for place in range(1, len(key) - 1))


def _others(key: str) -> Iterator[str]:
    """With one letter added, dropped or changed: in a short word, only a vowel."""
    letters = string.ascii_lowercase if len(key) >= _LONG else _VOWELS
    for place in range(1, len(key) + 1):
        before, rest = key[:place], key[place:]
        yield from (before + letter + rest for letter in letters)
        if rest and rest[0] in letters:
            yield from (before + letter + rest[1:] for letter in ["", *letters])
