"""Seeded requests, with words drawn by Zipf's law from WordNet's order of frequency."""

import random
from itertools import accumulate, islice

from mindmatter._bundle.inputs import InputRecipe
from mindmatter._lexicon.lexicon import load_lexicon

VOCABULARY = 50_000


class Workload:
    def __init__(self, seed: int = 0) -> None:
        self._lexicon = lexicon = load_lexicon()
        self._random = random.Random(seed)
        rows = list(range(lexicon.wordnet_entries))
        random.Random(0).shuffle(rows)  # most words have no recorded use, and should not tie alphabetically
        self._rows = sorted(rows, key=lambda row: -lexicon.uses[row])[:VOCABULARY]
        self._weights = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def words(self, count: int) -> list[str]:
        rows = self._random.choices(self._rows, cum_weights=self._weights, k=count)
        return [self._lexicon.lemmas[row] for row in rows]

    def distinct_words(self, count: int) -> list[str]:
        """A service may merge repeats, so speeds a word are measured without any."""
        return [self._lexicon.lemmas[row] for row in self._random.sample(self._rows, count)]

    def entries(self, count: int) -> list[dict[str, str]]:
        """Distinct words with their WordNet glosses, for the live path."""
        pairs = (InputRecipe().shown(self._lexicon, row) for row in self._random.sample(self._rows, count))
        return [{"word": word, "gloss": gloss} for word, gloss in pairs]

    def texts(self, count: int) -> list[str]:
        """Distinct texts, each of five of WordNet's example sentences."""
        senses = (sense for row in self._rows for sense in self._lexicon.senses(row))
        sentences = (one for sense in senses for one in sense.examples if len(one.split()) >= 8)
        chosen = list(dict.fromkeys(islice(sentences, 15 * count)))[: 5 * count]
        self._random.shuffle(chosen)
        return [" ".join(f"{one[0].upper()}{one[1:]}." for one in chosen[start::count]) for start in range(count)]
