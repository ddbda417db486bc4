"""The attributes of concepts in a tagged sentence (Poesio and Almuhareb 2005, ACL W05-1003)."""

import re
from collections.abc import Iterator

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import Pos

from .._corpus.tagging import Tagged, lemma

# One letter for each token lets a pattern over tags be a regular expression.
_BY_WORD = {"the": "T", "of": "O", "a": "D", "an": "D", "this": "D", "these": "D", "and": "&", ",": "&"}
_BY_WORD |= dict.fromkeys(["is", "was", "are", "were"], "B")
_BY_TAG = {"NN": "N", "NNS": "N", "JJ": "J", "JJR": "J", "JJS": "J", "RB": "R", "POS": "S", "PRP$": "D", "NNP": "P"}
_OF = re.compile(r"(?=TJ{0,3}N{0,2}(N)(O)[TD]J{0,3}N{0,2}(N)(?![NSP])(B?))")
_POSSESSIVE = re.compile(r"(?=(N)SJ{0,3}N{0,2}(N)(?![NP]))")


def _letters(tagged: Tagged) -> str:
    return "".join(_BY_WORD.get(token.lower()) or _BY_TAG.get(kind, "x") for token, kind in tagged)


def _lemma_at(tagged: Tagged, index: int, pos: Pos) -> str | None:
    token, kind = tagged[index]
    if len(token) < 2 or any(map(str.isdigit, token)):
        return None
    word = token.lower()
    # WordNet lists "eyes" and "better" as lemmas of their own, but here the tag says that they are inflected.
    inflected = kind in ("NNS", "JJR", "JJS", "VBD", "VBZ", "VBN", "VBG") or word.endswith("ier")
    if inflected and (base := load_lexicon().base(word, pos)):
        return base
    return lemma(word, pos)


def attribute_pairs(tagged: Tagged, strict: bool = False) -> Iterator[tuple[str, str]]:
    """(concept, attribute) from "the A of the C" and "C's A". Strict takes only "the A of the C is"."""
    letters = _letters(tagged)
    places = [(match.start(3), match.start(1)) for match in _OF.finditer(letters) if match[4] or not strict]
    places += [] if strict else [(match.start(1), match.start(2)) for match in _POSSESSIVE.finditer(letters)]
    for place in places:
        concept, attribute = (_lemma_at(tagged, index, "noun") for index in place)
        if concept and attribute and concept != attribute:
            yield concept, attribute
