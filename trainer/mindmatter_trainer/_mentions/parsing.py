"""spaCy's parse of a block, with a token for each compound, and each word's sense and tags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import spacy
from spacy.tokens import Doc, Span, Token
from spacy.util import filter_spans

from mindmatter import MindmatterError, TextWord
from mindmatter._lexicon.lexicon import load_lexicon

from .word_lists import VERDICTS

MODEL = "en_core_web_sm"
_SOME_NEED = 1 / 3
_HYPHENATED = re.compile(r"\b[^\W\d]{1,30}(?:-[^\W\d]{1,30}){1,5}\b")
_SHOUTED = re.compile(r"\b[A-Z]{4,}\b|\b(?:NOT|TOO|BAD|NO|SO)\b")


@dataclass(frozen=True)
class Word:
    """A token, as the rules see it. A word that the lexicon lacks has no `sense`, and so no tags."""

    lemma: str
    sense: TextWord | None = None

    def label(self, task: str) -> str:
        return self.sense.tags[task].label if self.sense and task in self.sense.tags else ""

    def share(self, task: str, label: str) -> float:
        return self.sense.tags[task].probabilities.get(label, 0) if self.sense and task in self.sense.tags else 0

    @property
    def pos(self) -> str:
        return self.sense.pos if self.sense else ""

    @property
    def valence(self) -> float:
        if self.lemma in VERDICTS:
            return VERDICTS[self.lemma]
        return self.share("valence", "positive") - self.share("valence", "negative")

    @property
    def need(self) -> str:
        """A cracker feeds a person only a little, so a need does not have to outweigh `none`."""
        shares = self.sense.tags["need"].probabilities if self.sense and self.label("need") else {}
        likeliest = max((need for need in shares if need != "none"), key=shares.__getitem__, default="")
        return likeliest if shares.get(likeliest, 0) >= _SOME_NEED else self.label("need")

    @property
    def is_being(self) -> bool:
        return self.filed_under == "noun.person"

    @property
    def filed_under(self) -> str:
        return _lexicographer_file(self.sense.synset) if self.sense else ""


def word_of(token: Token) -> Word:
    return token.doc.user_data["words"][token.i]


def sentence_of(token: Token) -> Span:
    """spaCy's own `sent` searches for it each time."""
    return token.doc.user_data["sentences"][token.i]


def words_before(token: Token, count: int) -> str:
    spelt = token.doc.user_data["spelt"]
    return "".join(spelt[max(sentence_of(token).start, token.i - count) : token.i]).rstrip()


@lru_cache(1 << 14)
def _lexicographer_file(synset: str) -> str:
    return load_lexicon().lexicographer_file(synset)


@cache
def load_parser() -> spacy.Language:
    try:
        return spacy.load(MODEL, exclude=["ner", "senter"])
    except OSError:
        raise MindmatterError(
            f"spaCy's model is not installed. Run `python -m spacy download {MODEL}`, or `make spacy-model` in a clone."
        ) from None


def as_parsed(text: str) -> str:
    """Of the same length. The parser takes a word in capitals for a name."""
    if text.isupper() and len(text.lower()) == len(text):
        return text.lower()
    return _SHOUTED.sub(lambda match: match[0].lower(), text)


def parse(texts: Sequence[str], senses: Sequence[Sequence[TextWord]]) -> Iterator[Doc]:
    for doc, found in zip(load_parser().pipe(texts, batch_size=32), senses, strict=True):
        _join_compounds(doc, found)
        by_span = {(word.start, word.end): word for word in found}
        doc.user_data["words"] = [_word(token, by_span.get((token.idx, token.idx + len(token)))) for token in doc]
        doc.user_data["sentences"] = [sentence for sentence in doc.sents for _ in range(len(sentence))]
        doc.user_data["spelt"] = [token.lower_ + token.whitespace_ for token in doc]
        yield doc
        doc.user_data.clear()  # its spans point back at it, which would leave it to the garbage collector


def _join_compounds(doc: Doc, found: Sequence[TextWord]) -> None:
    """A phrasal verb stays apart, since the rules read its particle."""
    places = [(word.start, word.end) for word in found if word.pos != "verb" and not word.word.isalpha()]
    places += [match.span() for match in _HYPHENATED.finditer(doc.text)]
    spans: list[Span] = [span for place in places if (span := doc.char_span(*place)) and len(span) > 1]
    with doc.retokenize() as retokenizer:
        for span in filter_spans(spans):
            if span[0].sent == span[-1].sent:
                retokenizer.merge(span, {"LEMMA": span.text.lower()})


def _word(token: Token, sense: TextWord | None) -> Word:
    if sense is None:
        return Word(token.lemma_.lower())
    if sense.pos == "verb" and (token.dep_ in ("amod", "acomp") or token.pos_ == "ADJ"):  # "a dented can"
        return Word(token.lower_, sense)
    is_inflected = token.tag_ in ("NNS", "JJR", "JJS") and sense.lemma == token.lower_
    base = load_lexicon().base(sense.lemma, sense.pos) if is_inflected else None
    return Word((base or sense.lemma).lower(), sense)
