"""Words in running text against marked ones, end to end: a word that is left out counts as wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from scipy.stats import binomtest

from mindmatter import Classifier, InputError, TextWord
from mindmatter._bundle.tasks import Head
from mindmatter._io.output import chunked
from mindmatter._io.rows import plain_name
from mindmatter._lexicon.lexicon import load_lexicon

from .._data.sentences import MarkedText, MarkedWord


@dataclass(frozen=True)
class Accuracy:
    """The share of `count` words that is right, with its 95% interval.

    `first_sense` is the share for the first sense of each word's likeliest entry, which reads no sentence.
    """

    count: int
    accuracy: float
    low: float
    high: float
    left_out: int
    first_sense: float


@dataclass(frozen=True)
class TextEvaluation:
    senses: Accuracy | None
    labels: Accuracy | None


@dataclass(frozen=True)
class _Outcome:
    right: bool
    left_out: bool
    first_sense_right: bool


def evaluate_text(classifier: Classifier, texts: Iterable[MarkedText], head: Head) -> TextEvaluation:
    senses, labels = [], []
    for chunk in chunked(texts, 200):
        results = classifier.classify_text([one.text for one in chunk], tasks=[head.task.name])
        for marked, result in zip(chunk, results, strict=True):
            for word in marked.words:
                found, written = _covering(word, result.words), marked.text[word.start : word.end]
                if word.sense_keys or word.synset:
                    senses.append(_sense_outcome(word, found, written))
                if word.label:
                    labels.append(_label_outcome(word.label, found, written, classifier, head))
    if not senses and not labels:
        raise InputError("No text has a marked word.")
    return TextEvaluation(_accuracy(senses), _accuracy(labels))


def _covering(word: MarkedWord, found: Sequence[TextWord]) -> TextWord | None:
    overlapping = [one for one in found if one.start < word.end and word.start < one.end]
    return max(overlapping, key=lambda one: min(one.end, word.end) - max(one.start, word.start), default=None)


def _sense_outcome(word: MarkedWord, found: TextWord | None, written: str) -> _Outcome:
    def is_right(synset: str, key: str | None) -> bool:
        return synset == word.synset or key in word.sense_keys

    lexicon, baseline = load_lexicon(), False
    if (entry := lexicon.find(written)) is not None:
        first = lexicon.senses(entry)[0]
        baseline = is_right(first.name, lexicon.ids(entry, first.row)[1])
    return _Outcome(found is not None and is_right(found.synset, found.sense_key), found is None, baseline)


def _label_outcome(given: str, found: TextWord | None, written: str, classifier: Classifier, head: Head) -> _Outcome:
    label = next((one for one in head.labels if plain_name(one) == plain_name(given)), None)
    if label is None:
        raise InputError(f"Task {head.task.name!r} has no label {given!r}. Its labels are {', '.join(head.labels)}.")
    tag = found.tags.get(head.task.name) if found else None
    first = classifier.senses([written], task=head.task.name)[0].senses[:1]
    return _Outcome(tag is not None and tag.label == label, tag is None, any(one.label == label for one in first))


def _accuracy(outcomes: Sequence[_Outcome]) -> Accuracy | None:
    if not (count := len(outcomes)):
        return None
    right = sum(one.right for one in outcomes)
    low, high = binomtest(right, count).proportion_ci(method="wilson")
    first_sense = sum(one.first_sense_right for one in outcomes) / count
    accuracy, low, high, first_sense = (round(float(share), 3) for share in (right / count, low, high, first_sense))
    return Accuracy(count, accuracy, low, high, sum(one.left_out for one in outcomes), first_sense)


def text_summary(found: TextEvaluation) -> str:
    return "\n".join(
        f"{name}: {one.accuracy:.1%} of {one.count:,} words are right (95%: {one.low:.1%}–{one.high:.1%}), and "
        f"{one.left_out} are left out. First-sense baseline: {one.first_sense:.1%}."
        for name, one in (("Senses", found.senses), ("Labels", found.labels))
        if one
    )
