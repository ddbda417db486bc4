"""A window with its plain misspellings mended, so that "delicous" is read as "delicious"."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from .._lexicon.lexicon import Lexicon
from .._lexicon.pos import ALL_POS
from .._lexicon.typos import intended
from .words import Token

_SHORTEST = 7  # in real reviews, half of the shorter unknown words are slang or names
_MOST_UNKNOWN = 1 / 3  # of a window's words, or any two. With more, it is taken for another language


class Mender:
    def __init__(self, lexicon: Lexicon, is_known: Callable[[str], bool]) -> None:
        self._lexicon, self._is_known = lexicon, is_known
        self._spelling = lru_cache(1 << 10)(self._spelling_of)

    def mended(self, window: Sequence[Token]) -> Sequence[Token]:
        """Each token keeps its place in the text."""
        if not any(map(self._is_suspect, window)):
            return window
        keys = [token.key for token in window if token.key]
        if sum(not self._is_known(key) for key in keys) > max(2, _MOST_UNKNOWN * len(keys)):
            return window
        return [self._respelt(token) if self._is_suspect(token) else token for token in window]

    def _is_suspect(self, token: Token) -> bool:
        """A word with a capital or an accent may be a name, or foreign."""
        return len(token.key) >= _SHORTEST and token.text == token.key and not self._is_known(token.key)

    def _respelt(self, token: Token) -> Token:
        spelling = self._spelling(token.key)
        return Token(token.start, token.end, spelling, spelling)

    def _spelling_of(self, key: str) -> str:
        meant = intended(key, ALL_POS, self._lexicon)
        return meant.spelling if meant else key
