"""A window as the linker's encoder reads it."""

from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer

from .words import Token

_MOST_PIECES = 4  # of one word, so that no window is longer than the encoder can read
_CAPITAL = "^"  # the encoder knows no case, so this goes before a capital in mid-sentence


class Pieces:
    def __init__(self, tokenizer_json: str) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()
        self._first, self._last = self._tokenizer.encode("").ids
        self._of_word = lru_cache(1 << 13)(self._encode_word)

    def _encode_word(self, word: str) -> list[int]:
        return self._tokenizer.encode(word.replace("’", "'"), add_special_tokens=False).ids[:_MOST_PIECES]

    def is_whole(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def encode(self, window: Sequence[Token]) -> tuple[list[int], list[int]]:
        """The ids, and the place among them at which each token begins."""
        ids, starts, after_word = [self._first], [], False
        for token in window:
            text = token.text
            if after_word and text[0].isupper() and text[1:].islower():
                ids += self._of_word(_CAPITAL)
            starts.append(len(ids))
            ids += self._of_word(text)
            after_word = bool(token.key) or text == ","
        return [*ids, self._last], starts
