"""Words in sentences, against spaCy's pipeline on the same cores."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from multiprocessing import get_context
from typing import Any

from mindmatter import Classifier
from mindmatter._cores import usable_cores

from .figures import Figure, in_turns, median_seconds, ratio
from .workload import Workload


@cache
def _spacy() -> Any:
    import spacy

    return spacy.load("en_core_web_sm")


@cache
def _classifier() -> Classifier:
    classifier = Classifier(device="cpu")
    classifier._threads = 1
    return classifier


def _by_spacy(texts: list[str]) -> int:
    return len(list(_spacy().pipe(texts, batch_size=64)))


def _by_us(texts: list[str]) -> int:
    return len(_classifier().classify_text(texts))


def text_figures() -> Iterator[Figure]:
    texts, cores = Workload().texts(1000), usable_cores()
    words, parts = sum(len(text.split()) for text in texts), [texts[start::20] for start in range(20)]
    with ProcessPoolExecutor(cores, get_context("spawn")) as pool:

        def speed(read: Any) -> float:
            return words / median_seconds(lambda: list(pool.map(read, parts)), 1)

        ours, theirs = in_turns(5, partial(speed, _by_us), partial(speed, _by_spacy))
    yield ratio(
        "Text against spaCy's `en_core_web_sm`, each with a process on every core", ours, theirs, "words/s", "≥ 1×"
    )
    classifier, whole = Classifier(device="cpu"), " ".join(texts)

    def time_a_character(text: str) -> float:
        return 1e6 * median_seconds(lambda: classifier.classify_text([text]), 1) / len(text)

    long, short = in_turns(3, partial(time_a_character, whole), partial(time_a_character, whole[: len(whole) // 10]))
    yield ratio("Time a character, in a text ten times as long", long, short, "µs", "flat")
