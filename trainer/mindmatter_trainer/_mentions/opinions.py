"""The words of a sentence that say what a thing is like, or how the writer reacts."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.tokens import Span, Token

from .cues import pair_cues, possible_things, possible_words, word_cues
from .encoder import Encoded, encode
from .forms import form_meant, form_of, is_about_you, is_in_doubt, sign_meant
from .model import ROLES, SIGNS, load_network, pair_vectors, word_vectors
from .parsing import sentence_of, word_of
from .rules import Opinion, ruled_opinions
from .things import named, subject_of
from .word_lists import DEGREES

# These are chosen on dev.
_ENCODERS_SHARE = 0.5
_LIKELY_ALONE = 0.85  # to be an opinion, for a word with no thing
_LIKELY_WORD = 0.3  # the same, for a word with one
_LIKELY_PAIR = 0.18  # to be an opinion, and said of that thing
_OF_THE_BEST = 0.35  # a further thing's chance, against the likeliest's
_TRUST_IN_OTHER_WORDS = 0.7  # than adjectives


def opinions(sentence: Span) -> Iterator[Opinion]:
    ruled = ruled_opinions(sentence)
    words = [
        word for word in possible_words(sentence, ruled) if not (_is_a_readers_condition(word) or _is_a_degree(word))
    ]
    if not words:
        return
    encoded, seen = encode(sentence), (word_cues(words, ruled), word_vectors(words))
    classes = _mixed(load_network("words").probabilities(*seen), map(encoded.of_word, words))
    roles = load_network("roles").probabilities(*seen).argmax(axis=1)
    for token, (no_opinion, *by_sign), role in zip(words, classes, roles, strict=True):
        trust = 1 if token.pos_ == "ADJ" or word_of(token).pos == "adj" else _TRUST_IN_OTHER_WORDS
        if trust * (chance := 1 - no_opinion) < _LIKELY_WORD:
            continue
        things = _things(token, ruled, encoded, _LIKELY_PAIR / trust / chance)
        own, sign = ruled.get(token.i), sign_meant(token, SIGNS[by_sign.index(max(by_sign))])
        if things or chance >= _LIKELY_ALONE or _is_the_writers_feeling(own):
            form = form_meant(token, own.form if own else form_of(token), sign)
            yield Opinion(token, ROLES[role], [*(things or _antecedents(own))] or [None], form, sign, chance)


def _mixed(by_cues: np.ndarray, by_encoder: Iterable[Any]) -> list[Any]:
    """The cues decide alone where the encoder has no answer."""
    pairs = zip(by_cues, by_encoder, strict=True)
    return [(one if other is None else one + _ENCODERS_SHARE * (other - one)).tolist() for one, other in pairs]


def _is_a_readers_condition(token: Token) -> bool:
    """As in "if you like it strong"."""
    return is_in_doubt(token) and is_about_you(token)


def _is_a_degree(token: Token) -> bool:
    """As in "pretty salty"."""
    following = token.doc[token.i + 1 : token.i + 2]
    return token.lower_ in DEGREES and any(one.pos_ in ("ADJ", "ADV") or word_of(one).pos == "adj" for one in following)


def _is_the_writers_feeling(ruled: Opinion | None) -> bool:
    """As in "I felt sad", which needs no thing."""
    if ruled is None or ruled.role != "reaction" or word_of(ruled.token).pos != "adj":
        return False
    subject = subject_of(ruled.token)
    return subject is not None and subject.lower_ in ("i", "we") and word_of(ruled.token).label("emotion") != "none"


def _things(word: Token, ruled: dict[int, Opinion], encoded: Encoded, least: float) -> list[Token]:
    if not (things := possible_things(word)):
        return []
    by_cues = load_network("pairs").probabilities(list(pair_cues(word, things, ruled)), pair_vectors(word, things))
    chances = _mixed(by_cues[:, 1], (encoded.of_pair(word, thing) for thing in things))
    least = max(least, _OF_THE_BEST * max(chances))
    likely = (thing for thing, chance in zip(things, chances, strict=True) if chance >= least)
    return list(dict.fromkeys(filter(None, (one if one.pos_ == "VERB" else named(one) for one in likely))))


def _antecedents(ruled: Opinion | None) -> list[Token]:
    """The model reads one sentence. The rules alone follow a pronoun into the one before."""
    if ruled is None:
        return []
    return [one for one in ruled.things if one is not None and one.i < sentence_of(ruled.token).start]
