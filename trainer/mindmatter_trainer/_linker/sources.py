"""The linker's training text: SemCor, the lexicon's own examples, MASC and our model-labelled sentences."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from pydantic import BaseModel

from mindmatter._errors import InputError
from mindmatter._io.files import read_lines
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._lexicon.pos import Pos, pos_named
from mindmatter._lexicon.spelling import normalize
from mindmatter._text.candidates import NO_WORD, Finder
from mindmatter._text.words import windows

from .._corpus import nltk_data
from .._data.sentences import digest, read_marked

# What is known of a word: its synset's row, NO_WORD, or only its part of speech.
Truth = int | Pos
EntrySense = tuple[int, int]


@dataclass(frozen=True)
class Sentence:
    text: str
    truths: dict[int, Truth]  # by the word's start


@dataclass(frozen=True)
class Document:
    """`counted` holds the uses that this document gave to WordNet's counts."""

    source: str
    sentences: list[Sentence]
    counted: Mapping[EntrySense, int] = field(default_factory=dict)


def semcor() -> Iterator[Document]:
    """Two thirds of it have every content word marked, and the rest only their verbs."""
    lexicon, root = load_lexicon(), nltk_data.require(nltk_data.SEMCOR)
    entries = range(lexicon.wordnet_entries)
    senses = {key: (entry, sense) for entry in entries for sense, key in lexicon.sense_keys(entry).items()}
    for name in nltk_data.files_in(root, r"brown./tagfiles/.*\.xml"):
        with root.join(name).open() as file:
            tree = ElementTree.parse(file)
        counted: Counter[EntrySense] = Counter()
        sentences = [_semcor_sentence(element, senses, counted) for element in tree.iter("s")]
        yield Document("semcor_verbs" if name.startswith("brownv") else "semcor", sentences, counted)


def _semcor_sentence(
    element: ElementTree.Element, senses: Mapping[str, EntrySense], counted: Counter[EntrySense]
) -> Sentence:
    text, truths = "", {}
    for word in element:
        key = f"{word.get('lemma', '').lower()}%{word.get('lexsn', '').split(';')[0]}"
        truth = _without_a_sense(word)
        if key in senses and not word.get("pn"):
            truth = senses[key][1]
            counted[senses[key]] += 1
        if truth is not None:
            truths[len(text)] = truth
        text += (word.text or "").replace("_", " ").replace("``", '"').replace("''", '"') + " "
    return Sentence(text, truths)


def _without_a_sense(word: ElementTree.Element) -> Truth | None:
    pos, spelling = pos_named(word.get("pos", "")), (word.text or "").lower()
    is_auxiliary = pos == "verb" and word.get("ot") == "notag" and spelling.startswith(("ha", "do", "did"))
    if word.get("cmd") == "ignore" or word.get("pn") == "person" or word.get("pos") == "MD" or is_auxiliary:
        return NO_WORD
    if word.get("cmd") == "tag" and "_" not in spelling and word.get("pos") != "NNP":
        return pos
    return None


def examples(finder: Finder) -> Iterator[Document]:
    """Each example of each synset, in which the first form of one of the synset's words is marked."""
    lexicon = load_lexicon()
    for row in range(lexicon.entry_count, lexicon.row_count):
        synset = lexicon.synset(row)
        keys = set(map(normalize, synset.words))
        sentences = [Sentence(text, dict.fromkeys(_starts(finder, text, keys), row)) for text in synset.examples]
        if sentences:
            yield Document("examples", sentences)


def _starts(finder: Finder, text: str, keys: set[str]) -> list[int]:
    lexicon = load_lexicon()
    for window in windows(text):
        for place, phrases in finder.phrases(window):
            if any(keys & lexicon.family(phrase) for phrase, _ in phrases):
                return [window[place].start]
    return []


class HardWords(BaseModel):
    """Each word is its start and its synset, or None if it is no content word."""

    text: str = ""
    digest: str = ""
    words: list[tuple[int, str | None]]

    def truths(self) -> dict[int, Truth]:
        return {start: NO_WORD if synset is None else _row_of(synset) for start, synset in self.words}


def read_hard_words(paths: Iterable[Path]) -> list[HardWords]:
    return [HardWords.model_validate_json(line) for path in paths for line in read_lines(path)]


def written(hard_words: Iterable[HardWords]) -> Iterator[Document]:
    yield Document("written", [Sentence(one.text, one.truths()) for one in hard_words if one.text])


def masc(hard_words: Iterable[HardWords]) -> Iterator[Document]:
    """Recent letters, blogs and fiction. Without the Wall Street Journal, from which test sets are drawn."""
    root, truths = nltk_data.require(nltk_data.MASC), {one.digest: one.truths() for one in hard_words}
    for name in nltk_data.files_in(root, r"written/(?!wsj).*\.txt"):
        with root.join(name).open() as file:
            lines = file.read().decode("utf-8", "replace").splitlines()
        texts = (" ".join(word.rpartition("_")[0] for word in line.split()) for line in lines)
        yield Document("masc", [Sentence(text, truths.get(digest(text), {})) for text in texts])


def labelled(paths: Iterable[Path], source: str) -> Iterator[Document]:
    for path in paths:
        sentences = [
            Sentence(marked.text, {word.start: _row_of(word.synset or "") for word in marked.words})
            for marked in read_marked(path)
        ]
        yield Document(source, sentences)


def _row_of(synset: str) -> int:
    if (row := load_lexicon().synset_row(synset)) is None:
        raise InputError(f"The lexicon has no synset {synset!r}, which a labels file names.")
    return row
