"""Tags against SentiWordNet 3.0's subjectivity, as in Yang 2023, table 6."""

from collections import Counter, defaultdict
from collections.abc import Iterable

from mindmatter._lexicon.lexicon import load_lexicon

from .._corpus import nltk_data

KINDS = ("subjective", "objective", "dual")


def subjective_offsets() -> set[int]:
    """The adjective synsets whose positive or negative score is the largest. A tie goes to objective."""
    found = set()
    with nltk_data.require(nltk_data.SENTIWORDNET).join("SentiWordNet_3.0.0.txt").open("utf-8") as file:
        for line in file.read().splitlines():
            if line.startswith("a\t"):
                _, offset, positive, negative, _ = line.split("\t", 4)
                scores = float(positive), float(negative)
                if max(scores) > 1 - sum(scores):
                    found.add(int(offset))
    return found


def subjectivity(tags: Iterable[tuple[str, str]]) -> dict[str, Counter[str]]:
    """For each label of some (word, label) pairs, how many of its adjectives are of each kind."""
    lexicon, subjective = load_lexicon(), subjective_offsets()
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for word, label in tags:
        if (row := lexicon.find(word, ("adj",))) is not None:
            senses = {sense.offset in subjective for sense in lexicon.senses(row)}
            counts[label]["dual" if len(senses) > 1 else "subjective" if True in senses else "objective"] += 1
    return dict(sorted(counts.items()))
