"""What a tagged sentence says about concepts: their attributes, their adjectives, and which words are negated."""

import re
from collections.abc import Iterator

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import Pos

from .._corpus.tagging import Tagged, lemma

_NEGATIONS = {"not", "n't", "no", "never", "without", "hardly", "barely", "neither", "nor", "nothing", "none", "cannot"}
_NEGATIONS |= {"dont", "doesnt", "didnt", "isnt", "wasnt", "wont", "cant", "wouldnt", "less"}
_NEGATING_PAIRS = {("far", "from"), ("instead", "of"), ("rather", "than")}
_CLAUSE_ENDS = {*",.;:!?()-", "--", "...", "but", "though", "although", "because", "yet"}
_NEGATION_REACH = 7
_AGE_UNITS = {"year", "yr", "month", "mo", "week", "day"}

# One letter for each token lets a pattern over tags be a regular expression.
_BY_WORD = {"the": "T", "of": "O", "a": "D", "an": "D", "this": "D", "these": "D", "and": "&", ",": "&"}
_BY_WORD |= dict.fromkeys(["is", "was", "are", "were"], "B")
_BY_TAG = {"NN": "N", "NNS": "N", "JJ": "J", "JJR": "J", "JJS": "J", "RB": "R", "POS": "S", "PRP$": "D", "NNP": "P"}
_OF = re.compile(r"(?=TJ{0,3}N{0,2}(N)(O)[TD]J{0,3}N{0,2}(N)(?![NSP])(B?))")
_POSSESSIVE = re.compile(r"(?=(N)SJ{0,3}N{0,2}(N)(?![NP]))")
_BEFORE_NOUN = re.compile(r"(?=(J)(?:&?J){0,3}N{0,2}(N)(?![NP]))")
_AFTER_BE = re.compile(r"(N)B((?:R{0,2}J&{0,2}){1,4})(?![NJP])")


def repaired(tagged: Tagged) -> Tagged:
    """The tagger takes many rare adjectives, such as "chewy", for nouns. WordNet knows better."""
    return [
        (token, "JJ" if kind in ("NN", "VB", "VBP") and _only_adjective(token.lower()) else kind)
        for token, kind in tagged
    ]


def _only_adjective(word: str) -> bool:
    return bool(lemma(word, "adj")) and not lemma(word, "noun") and not lemma(word, "verb")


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


def negated(tagged: Tagged) -> set[int]:
    """The tokens from a negation to the end of its clause."""
    words, found, until = [token.lower() for token, _ in tagged], set(), -1
    for index, word in enumerate(words):
        after = "".join(words[index + 1 : index + 2])
        if (word, after) in _NEGATING_PAIRS or (word in _NEGATIONS and after not in ("only", "just")):
            until = index + _NEGATION_REACH
        elif word in _CLAUSE_ENDS:
            until = -1
        elif index <= until:
            found.add(index)
    return found


def adjective_pairs(tagged: Tagged, denied: set[int]) -> Iterator[tuple[str, str]]:
    """(concept, adjective) from "soft candy" and "the candy is soft and chewy"."""
    letters = _letters(tagged)
    places = [(match.start(2), match.start(1)) for match in _BEFORE_NOUN.finditer(letters)]
    places += [(m.start(1), n) for m in _AFTER_BE.finditer(letters) for n in range(*m.span(2)) if letters[n] == "J"]
    for noun, index in places:
        concept, adjective = _lemma_at(tagged, noun, "noun"), _lemma_at(tagged, index, "adj")
        if concept and adjective and index not in denied and not _in_compound(tagged, index):
            yield concept, adjective


def asserted_words(tagged: Tagged, denied: set[int]) -> Iterator[tuple[str, Pos]]:
    """The adjectives and verbs that are neither negated nor part of a name for something."""
    for index, (token, kind) in enumerate(tagged):
        pos: Pos | None = "adj" if kind.startswith("JJ") else "verb" if kind.startswith("VB") else None
        if pos is None or index in denied or (pos == "adj" and _in_compound(tagged, index)):
            continue
        if kind in ("VBG", "VBN") and (adjective := _participle_as_adjective(token.lower())):
            yield adjective, "adj"
        elif word := _lemma_at(tagged, index, pos):
            yield word, pos


def _participle_as_adjective(word: str) -> str | None:
    """The tagger calls "amazing" a verb, like "trying". Their counts in WordNet tell them apart."""
    lexicon = load_lexicon()
    adjective, verb = lexicon.find(word, ("adj",)), lexicon.find(word, ("verb",))
    if adjective is None or (verb is not None and lexicon.uses[verb] > 10 * lexicon.uses[adjective]):
        return None
    return lexicon.lemmas[adjective]


def _in_compound(tagged: Tagged, index: int) -> bool:
    """A "hot dog" says nothing of heat, nor a "two year old" of old age."""
    pair = [token.lower() for token, _ in tagged[index : index + 2]]
    is_age = index > 0 and pair[0] == "old" and tagged[index - 1][0].lower().rstrip("s.") in _AGE_UNITS
    return is_age or (len(pair) == 2 and lemma(" ".join(pair), "noun") is not None)
