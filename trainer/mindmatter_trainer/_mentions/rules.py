"""A first reading of a sentence by rules over its parse, which the mention model then corrects."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from spacy.tokens import Span, Token

from .forms import Form, form_of, is_about_you, is_comparative, is_in_doubt, is_in_excess
from .parsing import Word, sentence_of, word_of, words_before
from .things import (
    action_after,
    children,
    described_by,
    first_conjunct,
    is_noun,
    is_person,
    named,
    noun_after,
    objects_of,
    subject_of,
)
from .word_lists import (
    DEGREES,
    INTENTS,
    LIGHT_VERBS,
    LINKING_VERBS,
    OF_ACTIONS,
    SILENT,
    SPEEDS,
    VERDICTS,
    WORKING_VERBS,
)

Role = Literal["property", "reaction"]
# How much valence gives a word a sign; makes it more than a description; and makes even a noun an opinion.
_LEANS, _CLEAR, _STRONG = 0.25, 0.4, 0.55
_AGE = re.compile(r"(year|yr|month|week|day)s?[ -]old")
_SENSES = ("size", "texture", "taste", "smell", "sound", "temperature", "motion", "condition")


@dataclass(frozen=True)
class Opinion:
    token: Token
    role: Role
    things: list[Token | None]
    form: Form
    sign: int  # of its effect, once the form is applied
    chance: float = 1  # that it is an opinion at all


@dataclass(frozen=True)
class _Said:
    role: Role
    of: list[Token]
    valence: float
    is_of_an_action: bool = False


def ruled_opinions(sentence: Span) -> dict[int, Opinion]:
    """By the word's place."""
    return {one.token.i: one for one in _opinions(sentence)}


def _opinions(sentence: Span) -> Iterator[Opinion]:
    for token in sentence:
        if (said := _said_by(token)) is None:
            continue
        form = form_of(token)
        if form == "excess" and word_of(token).lemma in VERDICTS:  # "too good" is still praise
            form = "plain"
        if form != "wished" and is_in_doubt(token):
            continue
        found = said.of if said.is_of_an_action else filter(None, map(named, said.of))
        things = [one for one in dict.fromkeys(found) if one != token]
        yield Opinion(token, said.role, [*things] or [None], form, _sign(token, said, form))


def _said_by(token: Token) -> _Said | None:
    word = word_of(token)
    is_phrase = word.lemma.endswith((" to", " with", " for", " of")) and word.label("category") != "emotion"
    if is_phrase or word.lemma in SILENT or token.lower_ in SILENT or len(token) < 2 or not token.text[0].isalpha():
        return None
    if _is_adjective(token, word):
        return _by_adjective(token, word)
    if token.lower_ == "like" and token.pos_ != "VERB" and _follows_the_writer(token):
        return _Said("reaction", children(token, "pobj"), 1)
    if token.pos_ == "VERB" or (word.pos == "verb" and token.dep_ == "ROOT"):
        return _by_verb(token, word)
    if token.pos_ in ("ADV", "ADJ", "INTJ"):
        return _by_adverb(token, word)
    return _by_noun(token, word) if is_noun(token) else None


def _follows_the_writer(token: Token) -> bool:
    """As in "I really like", which the parser often takes for a preposition."""
    before = [one for one in token.doc[max(sentence_of(token).start, token.i - 3) : token.i] if one.pos_ != "ADV"]
    return bool(before) and before[-1].lower_ in ("i", "we")


def _is_adjective(token: Token, word: Word) -> bool:
    """The parser and the linker each miss some, so the word's place in the sentence decides between them."""
    if token.dep_ == "advmod" and token.head.pos_ in ("ADJ", "ADV", "VERB") and token.head.lemma_ not in LINKING_VERBS:
        return False
    if word.pos == "adj":
        return token.pos_ == "ADJ" or token.dep_ not in ("nsubj", "dobj", "pobj", "prep", "det")
    return token.pos_ == "ADJ" and (word.pos != "noun" or first_conjunct(token).dep_ == "acomp")


def _by_adjective(token: Token, word: Word) -> _Said | None:
    if _AGE.search(f"{words_before(token, 1)} {token.lower_}"):
        return None
    if word.lemma in OF_ACTIONS and (action := action_after(token)):
        is_a_use = word_of(action).label("mental") == "physical" and word_of(action).valence > -_LEANS
        role: Role = "reaction" if word.lemma in VERDICTS else "property"
        return _Said(role, [action], word.valence, True) if is_a_use or action.lower_ == "use" else None
    described = described_by(token)
    is_attributive = noun_after(token) is not None
    if _is_of_something_else(token):
        return None
    if described and is_person(described[0]) and not is_attributive:
        return _of_a_person(token, word, described)
    if word.lemma in VERDICTS:
        is_of_a_rival = is_comparative(token) and (is_attributive or not described)
        return None if is_of_a_rival else _Said("reaction", described, word.valence)
    if word.lemma in INTENTS or (word.label("category") == "emotion" and abs(word.valence) > _STRONG):
        return _Said("reaction", objects_of(token) or described, word.valence)
    if is_attributive and _only_names_a_kind(token, word):
        return None
    says_little = abs(word.valence) < _LEANS and word.label("property") in ("abstract", "thing", "mental")
    return None if says_little or (is_attributive and not word.sense) else _Said("property", described, word.valence)


def _is_of_something_else(token: Token) -> bool:
    """As in "tap water is better than this", and "the best way to cook it"."""
    following = token.doc[token.i + 1 : token.i + 3].text.lower()
    return following in ("than this", "than these") or following.startswith(("way ", "thing to", "part of"))


def _only_names_a_kind(token: Token, word: Word) -> bool:
    """As in "green tea", "Italian food" and "my old phone"."""
    is_name = token.is_title and token.i > sentence_of(token).start and token.nbor().is_title
    if form_of(token) != "plain" or children(token, "advmod") or abs(word.valence) > _STRONG:
        return is_name
    is_known = any(one.tag_ == "PRP$" for one in token.head.lefts) or token.head.dep_ == "npadvmod"
    return is_name or is_known or (abs(word.valence) < _CLEAR and word.label("property") not in _SENSES)


def _of_a_person(token: Token, word: Word, people: list[Token]) -> _Said | None:
    is_writer = people[0].lower_ in ("i", "we", "me", "us") or any(x.lower_ == "my" for x in people[0].lefts)
    is_mental = word.label("mental") == "mental"
    if word.label("category") == "emotion" or (is_writer and is_mental):
        is_feeling = word.label("emotion") != "none"
        return None if word.lemma in VERDICTS else _Said("reaction", objects_of(token), word.valence * is_feeling)
    if is_writer or people[0].lower_ == "you":
        return None
    return _Said("reaction" if word.lemma in VERDICTS else "property", people, word.valence)


def _by_verb(token: Token, word: Word) -> _Said | None:
    subject = subject_of(token)
    if words_before(token, 2) == "used to":
        return None
    if sign := _intent(token):
        return None if _is_the_readers(token) else _Said("reaction", objects_of(token), sign)
    if (
        token.lemma_ in WORKING_VERBS
        and form_of(token) == "negated"
        and subject
        and is_noun(subject)
        and not is_person(subject)
    ):
        return _Said("property", described_by(token), 1)
    if word.lemma in LIGHT_VERBS or token.lemma_ in LIGHT_VERBS or -_CLEAR < word.valence < _STRONG:
        return None
    is_passive = token.tag_ == "VBN" and not children(token, "dobj")
    by_someone = subject is None or is_person(subject) or subject.lower_ == "they"
    is_feeling = word.label("category") == "emotion" or (word.valence < 0 and word.label("mental") == "mental")
    if is_feeling and word.label("emotion") != "none":
        if _is_the_readers(token):
            return None
        feels = by_someone or bool(children(token, "dobj") and not is_person(children(token, "dobj")[0]))
        return _Said("reaction", objects_of(token) if feels or subject is None else [subject], word.valence)
    if word.valence < 0 and not by_someone and (is_passive or not children(token, "dobj")):
        return _Said("property", described_by(token), word.valence)
    return None


def _is_the_readers(verb: Token) -> bool:
    """ "You will love it" is praise, but "whatever you like" is not."""
    return is_about_you(verb) and not any(one.lower_ in ("will", "'ll", "wo", "would") for one in children(verb, "aux"))


def _intent(verb: Token) -> int:
    """The sign of what the writer will do, such as "buy again", or 0."""
    is_command = verb.tag_ == "VB" and subject_of(verb) is None and not children(verb, "aux")
    if verb.lemma_.lower() == "try" and is_command and children(verb, "dobj") and not is_in_doubt(verb):
        return 1
    needed, sign = INTENTS.get(verb.lemma_.lower(), ([], 0))
    beside = {one.lower_ for one in verb.children}
    if verb.lemma_ in ("come", "go") and not beside & {"will", "'ll", "would", "wo", "never"}:
        return 0
    return sign if not needed or beside.intersection(needed) else 0


def _by_adverb(token: Token, word: Word) -> _Said | None:
    """As in "it works perfectly", "poorly made" and "reasonably priced"."""
    verb = token.head
    is_participle = verb.lower_.endswith("ed") or verb.tag_ == "VBN"
    if token.dep_ != "advmod" or not (verb.pos_ == "VERB" or is_participle) or words_before(token, 1) == "as":
        return None
    subject = subject_of(verb)
    is_of_making = is_participle and abs(token.i - verb.i) == 1 and word_of(verb).label("category") != "emotion"
    is_of_working = token.i > verb.i and (verb.lemma_ in WORKING_VERBS or not (subject is None or is_person(subject)))
    if not (is_of_making or is_of_working) or (word.lemma in DEGREES and token.i < verb.i):
        return None
    if word.lemma in VERDICTS:
        return _Said("reaction", [verb], word.valence, True)
    says_how = abs(word.valence) > _CLEAR or word.lemma in SPEEDS
    return _Said("property", [verb], word.valence, True) if says_how and word.lemma not in DEGREES else None


def _by_noun(token: Token, word: Word) -> _Said | None:
    """As in "it is a disappointment", "no problems with the screen" and "too much salt"."""
    if is_in_excess(token) and word.label("property") in ("thing", "taste"):
        return _Said("property", described_by(token.head), word.valence)
    if abs(word.valence) < _STRONG or word.label("property") == "thing" or word.is_being:
        return None
    if word.valence > 0 and word.label("category") != "emotion":  # "flavor" and "quality" are things, not praise
        return None
    about = objects_of(token)
    is_predicate = token.dep_ == "attr" and not children(token.head, "expl")
    if is_predicate or token.dep_ == "ROOT":
        return _Said("reaction", described_by(token) or about, word.valence)
    is_complaint = word.valence < 0 and token.dep_ in ("dobj", "attr") and word.label("property") != "condition"
    return _Said("reaction", about, word.valence) if is_complaint else None


def _sign(token: Token, said: _Said, form: Form) -> int:
    own = 0 if abs(said.valence) < _LEANS else 1 if said.valence > 0 else -1
    if form == "plain":
        return own
    if form == "excess":
        return -1
    if form == "wished":
        return -1 if said.role == "property" or own > 0 else 0
    if is_in_excess(token) and own <= 0:  # "not too sweet" is praise, but "not too good" is not
        return 1
    if token.doc[token.i + 1 : token.i + 2].text.lower() == "enough":
        return -1
    return 1 if is_in_excess(token) and word_of(token).label("property") in _SENSES else -own
