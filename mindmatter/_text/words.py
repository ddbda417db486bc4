"""Raw text as windows of words, with their places. Markup and links are passed over."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from .._lexicon.spelling import MAX_WORD_LENGTH, normalize
from .markup import BREAK, ENTITY, MARKUP

# A window is a sentence. A very short one is joined to the next, for context, and a very long one is cut.
SHORTEST, LONGEST = 6, 64

_LETTER = r"(?:[^\W_]|[\u0300-\u036f\u00ad])"
_CLITIC = rf"(?:n['’]t|['’](?:s|re|ve|ll|d|m))(?!{_LETTER})"
_TOKEN = re.compile(
    rf"""(?P<stop> \n[^\S\n]*\n | {BREAK} ) | (?P<markup> {MARKUP} | {ENTITY} )
    | (?P<word> {_CLITIC} | (?:[a-z]\.){{2,5}} | {_LETTER}(?:(?!{_CLITIC})(?:{_LETTER}|['’](?={_LETTER})))* )
    | (?P<mark> [.!?]+ | -+ | \S )""",
    re.IGNORECASE | re.VERBOSE,
)
_TITLES = frozenset(["mr", "mrs", "ms", "dr", "st", "vs"])


class Token(NamedTuple):
    start: int
    end: int
    text: str
    key: str  # as the lexicon spells it. Empty for punctuation


def tokens(text: str) -> Iterator[Token | None]:
    """Words and punctuation. None stands where a paragraph or a block of markup ends."""
    for match in _TOKEN.finditer(text):
        kind, found = match.lastgroup, match[0]
        if kind == "word":
            is_word = len(found) <= MAX_WORD_LENGTH and found[0] not in "'’"
            yield Token(*match.span(), found[:MAX_WORD_LENGTH], normalize(found) if is_word else "")
        elif kind == "mark":
            yield Token(*match.span(), found[:2], "")
        elif kind == "stop":
            yield None


def windows(text: str) -> Iterator[list[Token]]:
    window: list[Token] = []
    for token in tokens(text):
        if token is not None:
            window.append(token)
        if window and (token is None or _ends_a_sentence(window)):
            yield window
            window = []
        elif len(window) == LONGEST:
            cut = _last_pause(window)
            yield window[:cut]
            window = window[cut:]
    if window:
        yield window


def _ends_a_sentence(window: list[Token]) -> bool:
    return len(window) >= SHORTEST and window[-1].text[0] in ".!?" and window[-2].key not in _TITLES


def _last_pause(window: list[Token]) -> int:
    """Where to cut so as to split no compound, if the second half has any punctuation."""
    pauses = (place + 1 for place in range(LONGEST // 2, LONGEST) if window[place].text in ",;:)")
    return max(pauses, default=LONGEST)
