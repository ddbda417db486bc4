"""What the mention model sees of a word, and of a word with a thing that it may be said of."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Span, Token

from .forms import form_of, is_about_you, is_comparative, is_in_doubt
from .parsing import sentence_of, word_of
from .rules import Opinion
from .things import described_by, is_noun, is_person, named, objects_of, subject_of
from .word_lists import LINKING_VERBS, SILENT, VAGUE_NOUNS, VERDICTS, WORKING_VERBS

Cues = list[str]
_FARTHEST = 25  # tokens between a word and its thing
_LONGEST_PATH = 5
_WORDS = re.compile(r"[\w'’&. -]+")  # the parser leaves a token such as `said,"it` whole
_FAINT = 0.15  # of valence


def possible_words(sentence: Span, ruled: dict[int, Opinion]) -> list[Token]:
    return [token for token in sentence if token.i in ruled or _may_be_opinion(token)]


def _may_be_opinion(token: Token) -> bool:
    word = word_of(token)
    if len(token) < 2 or not token.text[0].isalpha() or token.pos_ in ("AUX", "PRON", "DET", "PART", "CCONJ"):
        return False
    return token.pos_ in ("ADJ", "VERB") or word.pos == "adj" or abs(word.valence) > _FAINT or token.dep_ == "advmod"


def possible_things(word: Token) -> list[Token]:
    near = word.doc[max(sentence_of(word).start, word.i - _FARTHEST) : min(sentence_of(word).end, word.i + _FARTHEST)]
    return [
        one
        for one in near
        if one != word and _WORDS.fullmatch(one.text) and (_is_a_name(one) or _is_an_aspect(one, word))
    ]


def _is_a_name(token: Token) -> bool:
    return is_noun(token) or (word_of(token).pos == "noun" and token.pos_ != "PRON")


def _is_an_aspect(token: Token, word: Token) -> bool:
    """As in "runs smoothly" and "easy to use", but not "the tea tastes great"."""
    if token.i < word.i and word_of(token).lemma in LINKING_VERBS - WORKING_VERBS:
        return False
    is_verb = token.pos_ == "VERB" or word_of(token).pos == "verb" or token.lower_.endswith("ed")
    return is_verb and (abs(token.i - word.i) <= 3 or word.head == token or token.head == word)


def _level(value: float) -> int:
    return round(value * 3)


def _band(count: int) -> int:
    """Signed, and coarser as it grows."""
    return abs(count).bit_length() * (1 if count > 0 else -1)


def _kind(token: Token) -> str:
    """Its spelling if it is a function word."""
    return token.lower_ if token.is_stop or token.is_punct else token.pos_


def _neighbours(token: Token, *offsets: int) -> Iterator[str]:
    sentence, doc = sentence_of(token), token.doc
    for offset in offsets:
        place = token.i + offset
        yield f"{offset}={_kind(doc[place]) if sentence.start <= place < sentence.end else ''}"


def _of_token(token: Token) -> Cues:
    word = word_of(token)
    return [
        f"lemma={word.lemma}",
        f"tag={token.tag_}",
        f"pos={token.pos_},{word.pos}",
        f"dep={token.dep_}",
        f"dep={token.dep_},{token.head.pos_}",
        f"property={word.label('property')}",
        f"valence={_level(word.valence)}",
        f"file={word.filed_under}",
        *_neighbours(token, -2, -1, 1, 2),
    ]


def word_cues(words: Sequence[Token], ruled: dict[int, Opinion]) -> list[Cues]:
    """For words of one sentence. `ruled` holds what the rules make of it, by place."""
    sentence = sentence_of(words[0])
    telling = {one.lower_ for one in sentence if one.pos_ in ("SCONJ", "AUX", "PRON") or one.text == "?"}
    shared = [f"length={_band(len(sentence))}", *(f"sentence={word}" for word in sorted(telling))]
    return [shared + _of_word(token, ruled) for token in words]


def _of_word(token: Token, ruled: dict[int, Opinion]) -> Cues:
    word, own, subject, form = word_of(token), ruled.get(token.i), subject_of(token), form_of(token)
    others = sorted((place for place in ruled if place != token.i), key=lambda place: abs(place - token.i))
    flags = {
        "doubt": is_in_doubt(token),
        "you": is_about_you(token),
        "comparative": is_comparative(token),
        "silent": word.lemma in SILENT,
        "verdict": word.lemma in VERDICTS,
        "title": token.is_title and not token.is_sent_start,
        "unknown": word.sense is None,
        "listed": any(one.i in ruled for one in token.conjuncts),
        "person": subject is not None and is_person(subject),
    }
    cues = [
        *_of_token(token),
        *(name for name, holds in flags.items() if holds),
        *(f"{task}={word.label(task)}" for task in ("category", "emotion")),
        f"strength={abs(_level(word.valence))},{token.pos_}",
        f"form={form},{_level(word.valence)}",
        f"rule={own and own.role},{token.pos_}",
        f"rule sign={own and own.sign}",
        f"rule thing={own and own.things[0] is not None}",
        f"head={word_of(token.head).lemma}",
        f"head dep={token.dep_},{token.head.dep_}",
        f"subject={subject and _kind(subject)}",
        f"others={min(len(others), 3)}",
        *(f"child={one.dep_},{_kind(one)}" for one in token.children),
        *(f"above={_kind(one)}" for one in (*token.head.lefts, *token.head.rights) if one != token),
    ]
    if others:
        first, last = sorted((others[0], token.i))
        is_contrast = any(one.lower_ in ("but", "though", "although", "yet") for one in token.doc[first:last])
        cues.append(f"nearest={ruled[others[0]].sign},{is_contrast},{_level(word.valence) == 0}")
    if own and (thing := own.things[0]) is not None:
        cues += [f"of={word_of(thing).lemma}", f"{word.lemma} of {word_of(thing).filed_under}"]
    return cues


def _path(word: Token, thing: Token) -> list[str]:
    up, down = [word, *word.ancestors], [thing, *thing.ancestors]
    top = next(one for one in up if one in down)
    return [f"^{one.dep_}" for one in up[: up.index(top)]] + [one.dep_ for one in reversed(down[: down.index(top)])]


@dataclass(frozen=True)
class _Proposals:
    """The things that each rule would choose for a word."""

    by_rule: dict[str, Sequence[Token | None]]

    def naming(self, thing: Token) -> Iterator[str]:
        for rule, things in self.by_rule.items():
            related = any(one is not None and (one.head == thing or thing.head == one) for one in things)
            yield f"{rule}={'this' if thing in things else 'related' if related else 'other' if any(things) else ''}"


def pair_cues(word: Token, things: Sequence[Token], ruled: dict[int, Opinion]) -> Iterator[Cues]:
    own, described, subject = ruled.get(word.i), described_by(word), subject_of(word)
    proposals = _Proposals(
        {
            "rule": own.things if own else [],
            "described": described,
            "named": list(map(named, described)),
            "object": objects_of(word),
            "subject": [subject],
        }
    )
    shared = [f"word {cue}" for cue in _of_token(word)]
    shared += [f"subject={subject and _kind(subject)}", f"things={_band(len(things))}"]
    taken = {thing for one in ruled.values() if one is not own for thing in one.things}
    for thing in things:
        path, side = _path(word, thing), thing.i > word.i
        between = list(word.doc[min(word.i, thing.i) + 1 : max(word.i, thing.i)])
        plain = [step for step in path if not step.endswith("conj")]
        nouns = sum(is_noun(one) and one.dep_ != "compound" for one in between)
        flags = {
            "vague": word_of(thing).lemma in VAGUE_NOUNS,
            "working": thing.lemma_ in WORKING_VERBS,
            "opinion": thing.i in ruled,
            "taken": thing in taken,
        }
        yield [
            *shared,
            *_of_token(thing),
            *proposals.naming(thing),
            *(name for name, holds in flags.items() if holds),
            f"distance={_band(thing.i - word.i)}",
            f"nouns between={side},{min(nouns, 3)}",
            f"opinions between={side},{min(sum(one.i in ruled for one in between), 2)}",
            f"steps={min(len(path), 7)}",
            f"path={' '.join(path) if len(path) <= _LONGEST_PATH else ''}",
            f"plain path={' '.join(plain) if len(plain) <= _LONGEST_PATH else ''}",
            f"path ends={path[0]},{path[-1]}",
            f"path end={' '.join(path[-2:])}",
            f"pos={word.pos_},{thing.pos_},{side}",
            f"kinds={word_of(word).label('property')},{word_of(thing).filed_under}",
            f"governor={_kind(thing.head)},{word_of(thing.head.head).lemma if thing.dep_ == 'pobj' else ''}",
            f"gap={side},{' '.join(map(_kind, between)) if len(between) <= 3 else '…'}",
            *(f"step={step}" for step in path),
            *(f"between={side},{_kind(one)}" for one in between),
        ]
