"""A document as blocks of plain prose, which remember where each character came from."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from mindmatter._text.markup import BREAK, ENTITY, MARKUP

LONGEST_BLOCK = 3000  # characters, so that the parser's memory does not grow with a document
_NOT_PROSE = re.compile(
    rf"""(?P<stop> \n[^\S\n]*\n | {BREAK} ) | (?P<entity> {ENTITY} ) | (?P<quote> [’‘´`“”] )
    | (?P<gap> {MARKUP} | [\s\x00-\x1f\u2190-\u2bff\ufe0f\U0001f000-\U0001faff]
      | (?<=[a-z]{{2}}[.!?,]) (?=[a-z]{{2}}) (?!com\b|org\b|net\b) )""",
    re.IGNORECASE | re.VERBOSE,
)
_PLAIN_QUOTES = str.maketrans("’‘´`“”\xa0", "''''\"\" ")


@dataclass
class Block:
    text: str = ""
    _starts: list[int] = field(default_factory=list)  # of each piece, here and in the document
    _origins: list[int] = field(default_factory=list)

    def add(self, piece: str, origin: int) -> None:
        is_spare_space = piece == " " and self.text[-1:] in ("", " ")
        if piece and not is_spare_space:
            self._starts.append(len(self.text))
            self._origins.append(origin)
            self.text += piece

    def origin(self, place: int) -> int:
        piece = bisect_right(self._starts, place) - 1
        return self._origins[piece] + place - self._starts[piece]

    @property
    def is_full(self) -> bool:
        ends_a_sentence = self.text.endswith((". ", "! ", "? "))
        return len(self.text) >= (LONGEST_BLOCK // 2 if ends_a_sentence else LONGEST_BLOCK)


def blocks(document: str) -> Iterator[Block]:
    block = Block()
    for piece, origin in _pieces(document):
        if piece is not None:
            block.add(piece, origin)
        if block.text and (piece is None or block.is_full):
            yield block
            block = Block()


def _pieces(document: str) -> Iterator[tuple[str | None, int]]:
    """Each piece with its place. None ends a block."""
    done = 0
    for match in _NOT_PROSE.finditer(document):
        yield from _slices(document, done, match.start())
        if match.lastgroup == "stop":
            yield None, match.start()
        else:
            yield " " if match.lastgroup == "gap" else html.unescape(match[0]).translate(_PLAIN_QUOTES), match.start()
        done = match.end()
    yield from _slices(document, done, len(document))
    yield None, len(document)


def _slices(document: str, start: int, end: int) -> Iterator[tuple[str, int]]:
    return ((document[at : min(end, at + LONGEST_BLOCK)], at) for at in range(start, end, LONGEST_BLOCK))
