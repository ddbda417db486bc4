"""The words of a sentence that say what a thing is like, or how the writer reacts."""

from collections.abc import Iterator

from spacy.tokens import Span, Token

from .cues import pair_cues, possible_things, possible_words, word_cues
from .forms import form_of, is_about_you, is_in_doubt
from .model import SIGNS, load_network, pair_vectors, word_vectors
from .parsing import sentence_of, word_of
from .rules import Opinion, Role, ruled_opinions
from .things import children, first_conjunct, is_person, named, subject_of
from .word_lists import DEGREES, VERDICTS

# These are chosen on dev.
_LIKELY_WORD = 0.6  # to be an opinion, for a word with no thing
_LIKELY_PAIR = 0.15  # to be an opinion, and said of a thing
_OF_THE_BEST = 0.5  # a further thing's chance, against the likeliest's
_TRUST_IN_OTHER_WORDS = 0.7  # than adjectives


def opinions(sentence: Span) -> Iterator[Opinion]:
    ruled = ruled_opinions(sentence)
    words = [
        word for word in possible_words(sentence, ruled) if not (_is_a_readers_condition(word) or _is_a_degree(word))
    ]
    if not words:
        return
    chances = load_network("words").probabilities(word_cues(words, ruled), word_vectors(words))
    for token, (no_opinion, *by_sign) in zip(words, chances.tolist(), strict=True):
        chance = 1 - no_opinion
        trust = 1 if token.pos_ == "ADJ" or word_of(token).pos == "adj" else _TRUST_IN_OTHER_WORDS
        things = _things(token, ruled, _LIKELY_PAIR / trust / chance) if trust * chance >= _LIKELY_PAIR else []
        if things or chance >= _LIKELY_WORD:
            own, sign = ruled.get(token.i), SIGNS[by_sign.index(max(by_sign))]
            role, form = (own.role, own.form) if own else (_role(token), form_of(token))
            role = "reaction" if _is_of_the_writer(token) else role
            yield Opinion(token, role, [*(things or _antecedents(own))] or [None], form, sign, chance)


def _is_a_readers_condition(token: Token) -> bool:
    """As in "if you like it strong"."""
    return is_in_doubt(token) and is_about_you(token)


def _is_a_degree(token: Token) -> bool:
    """As in "pretty salty"."""
    following = token.doc[token.i + 1 : token.i + 2]
    return token.lower_ in DEGREES and any(one.pos_ in ("ADJ", "ADV") or word_of(one).pos == "adj" for one in following)


def _is_of_the_writer(token: Token) -> bool:
    """As in "I am hooked", whatever sense the word is given."""
    first, subject = first_conjunct(token), subject_of(token)
    is_state = first.dep_ == "acomp" or bool(children(first, "auxpass"))
    return is_state and subject is not None and subject.lower_ in ("i", "we")


def _role(token: Token) -> Role:
    """Where the rules give none. "It crashes" is a property, and "don't buy" and "a bargain" are reactions."""
    word, subject = word_of(token), subject_of(token)
    is_felt = word.pos == "verb" and word.label("mental") == "mental" and word.label("emotion") != "none"
    if word.lemma in VERDICTS or word.label("category") == "emotion" or is_felt:
        return "reaction"
    if token.pos_ == "VERB" and word.pos == "verb" and token.tag_ != "VBN":
        return "reaction" if subject is None or is_person(subject) else "property"
    return "reaction" if word.pos == "noun" and word.label("mental") == "mental" else "property"


def _things(word: Token, ruled: dict[int, Opinion], least: float) -> list[Token]:
    if not (things := possible_things(word)):
        return []
    chances = load_network("pairs").probabilities(list(pair_cues(word, things, ruled)), pair_vectors(word, things))
    least = max(least, _OF_THE_BEST * chances[:, 1].max())
    likely = (thing for thing, chance in zip(things, chances[:, 1], strict=True) if chance >= least)
    return list(dict.fromkeys(filter(None, (one if one.pos_ == "VERB" else named(one) for one in likely))))


def _antecedents(ruled: Opinion | None) -> list[Token]:
    """The model reads one sentence. The rules alone follow a pronoun into the one before."""
    if ruled is None:
        return []
    return [one for one in ruled.things if one is not None and one.i < sentence_of(ruled.token).start]
