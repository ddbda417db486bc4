"""The key under which a word is looked up. The lexicon's compiler runs this file on its own."""

import string
import unicodedata

MAX_WORD_LENGTH = 200

_OUTER = string.punctuation + " "
_FACE_PARTS = frozenset(":;=<>^()[]|*")
_FOLD = str.maketrans({"_": " ", "-": " ", "’": "'", "‘": "'", "æ": "ae", "œ": "oe", "ø": "o", "ı": "i"})


def normalize(word: str) -> str:
    """Drop case, accents and outer punctuation, and make every separator one space."""
    if word.isascii() and word.isalpha():
        return word.lower()
    folded = unicodedata.normalize("NFKD", word).casefold().translate(_FOLD)
    if not folded.isascii():
        folded = "".join(map(_plain, folded))
    return " ".join(folded.split()).strip(_OUTER)


def is_symbol(word: str, key: str) -> bool:
    """Whether the punctuation that `key` lacks is what gave `word` its meaning: ":D", or the stem "abandon*"."""
    word = word.strip()
    is_face = len(key) <= 2 and not _FACE_PARTS.isdisjoint(word)
    return is_face or (word.endswith("*") and not word.startswith("*"))


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if character.isascii():
        return character
    if category in ("Mn", "Cf"):
        return ""
    return " " if category[0] == "P" else character
