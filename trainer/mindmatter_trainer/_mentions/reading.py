"""The job that workers run: documents in, their sentences and mentions out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from spacy.tokens import Span, Token

from mindmatter._io.output import sized_chunks
from mindmatter._text.linker import load_linker

from .model import load_network
from .opinions import opinions
from .parsing import Word, as_parsed, load_parser, parse, sentence_of, word_of
from .prose import Block, blocks
from .rules import Opinion
from .senses import SenseTagger
from .things import children, is_noun, name_of, objects_after

EFFECTS = {1: "positive", 0: "neutral", -1: "negative"}
_CHARACTERS_A_STEP = 30_000
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Mention:
    role: str
    thing: str
    word: str
    form: str
    start: int
    end: int
    synset: str
    tag: str
    effect: str
    pos: str
    valence: float
    mental: float
    category: str
    quote: str
    quote_start: int  # of the word, in the quote
    quote_end: int
    thing_synset: str
    need: str  # the thing's
    own_tags: dict[str, str]
    chance: float = 1  # that it is an opinion at all


@dataclass(frozen=True)
class Sentence:
    text: str
    mentions: list[Mention]
    attributes: list[tuple[str, str, str]]  # (concept, attribute, quote)


@dataclass
class Reading:
    words: int = 0
    sentences: list[Sentence] = field(default_factory=list)  # those that say something


def prepare() -> None:
    load_parser(), load_linker(), load_network("words"), load_network("roles"), load_network("pairs")


def read(texts: Sequence[str], tagger: SenseTagger, own_tasks: Sequence[str] = ()) -> list[Reading]:
    readings = [Reading() for _ in texts]
    numbered = ((reading, block) for reading, text in zip(readings, texts, strict=True) for block in blocks(text))
    for step in sized_chunks(numbered, _CHARACTERS_A_STEP, lambda one: len(one[1].text)):
        prose = [as_parsed(block.text) for _, block in step]
        # The parser would otherwise keep every string that it ever saw.
        with load_parser().memory_zone():
            for (reading, block), doc in zip(step, parse(prose, tagger.words(prose)), strict=True):
                reading.words += len(doc)
                sentences = (_sentence(span, block, own_tasks) for span in doc.sents)
                reading.sentences += [one for one in sentences if one.mentions or one.attributes]
    return readings


def _sentence(span: Span, block: Block, own_tasks: Sequence[str]) -> Sentence:
    mentions = [_mention(one, thing, block, own_tasks) for one in opinions(span) for thing in one.things]
    return Sentence(block.text[span.start_char : span.end_char], mentions, list(_attributes(span, block)))


def _mention(opinion: Opinion, thing: Token | None, block: Block, own_tasks: Sequence[str]) -> Mention:
    token, word = opinion.token, word_of(opinion.token)
    thing_word = Word("") if thing is None else word_of(thing)
    start, end = token.idx, token.idx + len(token)
    quote, quote_start = _quote(block.text, sentence_of(token), start, end)
    return Mention(
        role=opinion.role,
        thing="" if thing is None else name_of(thing),
        word=word.lemma,
        form=opinion.form,
        start=block.origin(start),
        end=block.origin(end - 1) + 1,
        synset=word.sense.synset if word.sense else "",
        tag=word.label("property" if opinion.role == "property" else "emotion"),
        effect=EFFECTS[opinion.sign],
        pos=word.pos if word.sense and word.sense.lemma.lower() == word.lemma else "adj",
        valence=round(word.valence, 3),
        mental=word.share("mental", "mental"),
        category=word.label("category"),
        quote=quote,
        quote_start=quote_start,
        quote_end=quote_start + len(token),
        thing_synset=thing_word.sense.synset if thing_word.sense else "",
        need=thing_word.need,
        own_tags={task: word.label(task) for task in own_tasks},
        chance=round(opinion.chance, 2),
    )


def _quote(text: str, sentence: Span, start: int, end: int) -> tuple[str, int]:
    """The sentence, or the part of a long one that holds the word, and the word's place in it."""
    first, last = sentence.start_char, sentence.end_char
    if last - first <= _LONGEST_QUOTE:
        return text[first:last], start - first
    cut_first = max(first, text.find(" ", max(0, start - _LONGEST_QUOTE // 2), start) + 1)
    cut_last = max(end, text.rfind(" ", end, min(last, end + _LONGEST_QUOTE // 2)))
    opening = "… " * (cut_first > first)
    return f"{opening}{text[cut_first:cut_last]} …", start - cut_first + len(opening)


def _attributes(sentence: Span, block: Block) -> Iterator[tuple[str, str, str]]:
    """From "the A of the C" and "C's A"."""
    for token in filter(_is_common_noun, sentence):
        owners = children(token, "poss")
        if any(one.lower_ == "the" for one in children(token, "det")):
            owners += [noun for noun in objects_after(token, "of") if children(noun, "det", "poss")]
        names = [word_of(owner).lemma for owner in owners if _is_common_noun(owner)]
        for name in names:
            if name != word_of(token).lemma:
                yield name, word_of(token).lemma, _quote(block.text, sentence, token.idx, token.idx + len(token))[0]


def _is_common_noun(token: Token) -> bool:
    return is_noun(token) and token.pos_ != "PROPN" and word_of(token).pos == "noun"
