"""Text to token ids, the same in training and in serving."""

from collections.abc import Sequence

from tokenizers import Tokenizer

# No token of real text is longer, and clipping first keeps a huge gloss from costing time.
_CHARACTERS_PER_TOKEN = 32


class Tokens:
    def __init__(self, tokenizer_json: str, max_tokens: int) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer_json)
        self._tokenizer.no_padding()  # some tokenizer files pad everything to 128
        self._tokenizer.enable_truncation(max_tokens)
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a gloss is only text
        self._max_characters = max_tokens * _CHARACTERS_PER_TOKEN

    def encode(self, texts: Sequence[str]) -> tuple[list[list[int]], list[bool]]:
        """Each text's ids, and whether its end was cut off."""
        ids, cut = [], []
        for start in range(0, len(texts), 256):
            chunk = texts[start : start + 256]
            encodings = self._tokenizer.encode_batch_fast([text[: self._max_characters] for text in chunk])
            for text, encoding in zip(chunk, encodings, strict=True):
                ids.append(encoding.ids)
                cut.append(bool(encoding.overflowing) or len(text) > self._max_characters)
        return ids, cut
