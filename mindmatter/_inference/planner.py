"""Requests to plans. A plan lists the texts that need the live model, and builds the answer from their scores.

The library runs a plan at once. The service hands its texts to the batcher.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np

from .._bundle.bundle import TABLE_SCALE, TOKENIZER, Bundle
from .._bundle.tasks import Head, heads_of
from .._errors import InputError
from .._lexicon.lexicon import load_lexicon
from .._lexicon.spelling import MAX_WORD_LENGTH, normalize
from .._results import Result, Sense, Tag, WordSenses

if TYPE_CHECKING:
    from .tokens import Tokens

T = TypeVar("T")
Verdict = tuple[str, dict[str, float]]


@dataclass(slots=True)
class Plan(Generic[T]):
    texts: list[str]
    finish: Callable[[np.ndarray], T]


class Planner:
    def __init__(self, bundle: Bundle, use_table: bool = True) -> None:
        self.bundle = bundle
        self.lexicon = load_lexicon()
        self.heads = heads_of(bundle.manifest.tasks)
        self.table = bundle.table(self.lexicon) if use_table else None
        self.no_scores = np.empty((0, sum(len(task.labels) for task in bundle.manifest.tasks)), np.float32)
        self._input = bundle.manifest.input

    @cached_property
    def tokens(self) -> "Tokens":
        from .tokens import Tokens  # a table look-up should not pay for this import

        return Tokens((self.bundle.path / TOKENIZER).read_text("utf-8"), self._input.max_tokens)

    def head(self, task: str | None) -> Head:
        name = self.bundle.manifest.tasks[0].name if task is None else task
        if name not in self.heads:
            raise InputError(f"unknown task {str(name)[:40]!r}: this model has {', '.join(self.heads)}")
        return self.heads[name]

    def words(
        self, words: Sequence[str], pos: str | None, task: str | None, guess: bool, explain: bool
    ) -> Plan[list[Result]]:
        head, lexicon = self.head(task), self.lexicon
        parts = head.parts(pos)
        found = {word: lexicon.find(word, parts) for word in dict.fromkeys(words)}
        rows = list({row: None for row in found.values() if row is not None})
        known = self.row_scores(rows)
        spellings = {word: _spelling(word) for word, row in found.items() if row is None} if guess else {}
        guesses = list(dict.fromkeys(filter(None, spellings.values())))

        def finish(live: np.ndarray) -> list[Result]:
            scores = known.finish(live[: len(known.texts)])
            if guesses:
                scores = np.vstack([scores, live[len(known.texts) :]])
            keys = [spellings.get(word) if found[word] is None else found[word] for word in words]
            places: dict[object, int] = {key: place for place, key in enumerate([*rows, *guesses])}
            verdicts = _verdicts(head, scores[[places[key] for key in keys if key in places]])
            results = []
            for word, key in zip(words, keys, strict=True):
                if isinstance(key, int):
                    result = Result(word, lexicon.lemmas[key], lexicon.pos[key], *next(verdicts), "wordnet")
                elif key:
                    result = Result(word, None, None, *next(verdicts), "guess")
                else:
                    result = Result(word, None, None, None, None, "unknown")
                results.append(result)
            if explain:
                self._explain(results, [found[word] for word in words], rows)
            return results

        return Plan(known.texts + [self._input.text(spelling, "") for spelling in guesses], finish)

    def _explain(self, results: list[Result], found: list[int | None], rows: list[int]) -> None:
        _, cut = self.tokens.encode([self._input.row_text(self.lexicon, row) for row in rows])
        truncated = dict(zip(rows, cut, strict=True))
        glosses = {row: [sense.gloss for sense in self.lexicon.senses(row)] for row in rows}
        for result, row in zip(results, found, strict=True):
            result.glosses = [] if row is None else glosses[row].copy()
            result.truncated = row is not None and truncated[row]

    def glosses(self, entries: Sequence[tuple[str, str]], task: str | None) -> Plan[list[Result]]:
        head = self.head(task)
        inputs = [
            (word.strip(), " ".join(gloss.split()))
            if len(word) <= MAX_WORD_LENGTH and any(map(str.isalnum, gloss))
            else None
            for word, gloss in entries
        ]
        distinct = list(dict.fromkeys(filter(None, inputs)))
        scored = self.live_scores(distinct)

        def finish(live: np.ndarray) -> list[Result]:
            verdicts = dict(zip(distinct, _verdicts(head, scored.finish(live)), strict=True))
            # A text has at least one byte per token, so only long ones can have been cut.
            texts = zip(distinct, scored.texts, strict=True)
            long = {one: text for one, text in texts if len(text.encode()) > self._input.max_tokens - 2}
            cut = dict(zip(long, self.tokens.encode(list(long.values()))[1], strict=True))
            results = []
            for (word, _), one in zip(entries, inputs, strict=True):
                if one:
                    label, shares = verdicts[one]
                    results.append(Result(word, None, None, label, shares.copy(), "gloss", None, cut.get(one, False)))
                else:
                    results.append(Result(word, None, None, None, None, "unknown", None, False))
            return results

        return Plan(scored.texts, finish)

    def senses(self, words: Sequence[str], pos: str | None, task: str | None) -> Plan[list[WordSenses]]:
        head, lexicon = self.head(task), self.lexicon
        parts = head.parts(pos)
        found = [lexicon.find(word, parts) for word in words]
        synsets = {entry: list(lexicon.sense_uses(entry)) for entry in set(found) if entry is not None}
        rows = sorted({row for senses in synsets.values() for row in senses})
        known = self.row_scores(rows)

        def finish(live: np.ndarray) -> list[WordSenses]:
            tagged = dict(zip(rows, self.sense_tags(head, rows, known.finish(live)), strict=True))
            return [
                WordSenses(word, None, None, "unknown", [])
                if entry is None
                else WordSenses(
                    word, lexicon.lemmas[entry], lexicon.pos[entry], "wordnet", [tagged[r] for r in synsets[entry]]
                )
                for word, entry in zip(words, found, strict=True)
            ]

        return Plan(known.texts, finish)

    def sense_tags(self, head: Head, rows: Sequence[int], scores: np.ndarray) -> list[Sense]:
        return [
            Sense(synset.name, synset.pos, synset.gloss, *verdict)
            for synset, verdict in zip(map(self.lexicon.synset, rows), _verdicts(head, scores), strict=True)
        ]

    def word_tags(self, head: Head, rows: Sequence[int], scores: np.ndarray) -> list[Tag]:
        return [
            Tag(self.lexicon.lemmas[row], self.lexicon.pos[row], *verdict)
            for row, verdict in zip(rows, _verdicts(head, scores), strict=True)
        ]

    def row_scores(self, rows: list[int]) -> Plan[np.ndarray]:
        """The model's output for lexicon rows, from the table if there is one."""
        table = self.table
        if table is None:
            return self.live_scores([self._input.scored_parts(self.lexicon, row) for row in rows])
        return Plan([], lambda _: table.take(rows, axis=0) / TABLE_SCALE)

    def live_scores(self, inputs: Sequence[tuple[str, str]]) -> Plan[np.ndarray]:
        """The model's output for (word, gloss) inputs. One with no word has a calibration of its own."""
        bare = [index for index, (word, _) in enumerate(inputs) if not word]

        def finish(scores: np.ndarray) -> np.ndarray:
            for task, shift in self.bundle.manifest.bare_shifts.items() if bare else ():
                columns = self.heads[task].columns
                odds = scores[bare, columns] * [np.exp(shift), 1]
                scores[bare, columns] = odds / odds.sum(axis=1, keepdims=True)
            return scores

        return Plan([self._input.text(*one) for one in inputs], finish)


def _verdicts(head: Head, scores: np.ndarray) -> Iterator[Verdict]:
    """Lazy, and read by column: a list and a tuple kept for each row would set off the garbage collector."""
    probabilities, choices = head.decide(scores)
    labels, rows = head.labels, zip(*probabilities.round(4).T.tolist(), strict=True)
    for choice, shares in zip(choices.tolist(), rows, strict=True):
        yield labels[choice], dict(zip(labels, shares))  # noqa: B905 (a keyword makes this hot call slow)


def _spelling(word: str) -> str:
    """What to guess from, or nothing for a word with no Latin letter to go by."""
    key = normalize(word) if len(word) <= MAX_WORD_LENGTH else ""
    return key if any("a" <= character <= "z" for character in key) else ""
