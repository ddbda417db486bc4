"""A bundle's output for lexicon rows and for texts: from its table where it can be, else live."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from .._bundle.assets import Graphs
from .._bundle.bundle import Bundle
from .._bundle.inputs import WordAndGloss
from .._bundle.labels import Labelled
from .._bundle.overrides import Overrides
from .._bundle.tasks import Head, heads_of
from .._bundle.word_scores import agreeing_scores, sense_weights
from .._errors import InputError
from .._lexicon.lexicon import load_lexicon
from .plans import Plan, Work

if TYPE_CHECKING:
    from .tokens import Tokens


class Scorer:
    def __init__(self, bundle: Bundle, use_table: bool = True, overrides: Sequence[Labelled] = ()) -> None:
        self.bundle, self.recipe, self.lexicon = bundle, bundle.manifest.input, load_lexicon()
        self.heads = heads_of(bundle.manifest.tasks)
        self.width = sum(len(task.labels) for task in bundle.manifest.tasks)
        self.score_table = bundle.score_table(self.lexicon) if use_table else None
        self.overrides = Overrides(overrides, self.heads, self.lexicon)
        # 8-bit arithmetic rounds differently from one CPU to the next, so it could not match a stored table.
        self.wordnet_graphs = Graphs(bundle.graphs.exact, bundle.graphs.exact)
        self._keeps_rows = use_table
        self._kept: dict[int, np.ndarray] = {}  # rows that the table lacks, once they have been scored

    @cached_property
    def tokens(self) -> "Tokens":
        from .tokens import Tokens  # a table look-up should not pay for this import

        return Tokens(self.bundle.tokenizer_json(), self.recipe.max_tokens)

    def head(self, task: str | None) -> Head:
        name = self.bundle.manifest.tasks[0].name if task is None else task
        if not isinstance(name, str):
            raise InputError(f"task must be one name, not a {type(name).__name__}: make one call for each task")
        if name not in self.heads:
            raise InputError(f"unknown task {name[:40]!r}: this model has {', '.join(self.heads)}")
        return self.heads[name]

    def rows(self, rows: Sequence[int]) -> Plan[np.ndarray]:
        """Scores for lexicon rows, with the overrides applied."""
        if self.score_table is None:
            scores, missing = np.empty((len(rows), self.width)), list(range(len(rows)))
        else:
            places = self.score_table.places.take(np.array(rows, np.intp))
            scores, missing = self.score_table.take(places), np.flatnonzero(places < 0).tolist()
        if missing:
            scores[missing] = yield from self._unstored([rows[place] for place in missing])
        return self.overrides.apply(rows, scores)

    def _unstored(self, rows: list[int]) -> Plan[np.ndarray]:
        known = self._kept if self._keeps_rows else {}
        new = [row for row in dict.fromkeys(rows) if row not in known]
        for graphs, in_wordnet in ((self.wordnet_graphs, True), (self.bundle.graphs, False)):
            if some := [row for row in new if self.lexicon.in_wordnet(row) == in_wordnet]:
                read = self.rows_read(some)
                scores = yield from self.texts([self.recipe.scored(self.lexicon, row) for row in read], graphs)
                known.update(zip(some, self.from_rows_read(some, read, scores), strict=True))
        return np.array([known[row] for row in rows])

    def rows_read(self, rows: Sequence[int]) -> list[int]:
        """The rows whose texts the model must read to score these."""
        lexicon = self.lexicon
        read = {self.recipe.read_as(lexicon, row) for row in rows}
        entries = [row for row in read if self._has_several_senses(row)]
        return sorted(read.union(*map(lexicon.own_sense_uses, entries)))

    def from_rows_read(self, rows: Sequence[int], read: Sequence[int], scores: np.ndarray) -> np.ndarray:
        """The scores of `rows`, from the model's own for `rows_read(rows)`."""
        lexicon, scores = self.lexicon, scores.astype(np.float64)
        place_of: Callable[[int], int] = {row: place for place, row in enumerate(read)}.__getitem__
        if entries := [row for row in read if self._has_several_senses(row)]:
            uses, own = [lexicon.own_sense_uses(entry) for entry in entries], list(map(place_of, entries))
            senses = scores[[place_of(sense) for some in uses for sense in some]]
            heads, weights = list(self.heads.values()), list(map(sense_weights, uses))
            scores[own] = agreeing_scores(heads, scores[own], senses, weights, self.recipe.from_senses or 0)
        return scores[[place_of(self.recipe.read_as(lexicon, row)) for row in rows]]

    def _has_several_senses(self, row_read: int) -> bool:
        return self.recipe.from_senses is not None and not self.lexicon.is_sense(row_read)

    def texts(self, inputs: Sequence[WordAndGloss], graphs: Graphs | None = None) -> Plan[np.ndarray]:
        if not inputs:
            return np.empty((0, self.width))
        ids, _ = self.tokens.encode([self.recipe.text(*one) for one in inputs])
        return self.calibrated(inputs, np.array((yield Work(graphs or self.bundle.graphs, ids)), np.float32))

    def calibrated(self, inputs: Sequence[WordAndGloss], scores: np.ndarray) -> np.ndarray:
        """An input with no word has a calibration of its own."""
        bare = [place for place, (word, _) in enumerate(inputs) if not word]
        for task, shift in self.bundle.manifest.bare_shifts.items() if bare else ():
            columns = self.heads[task].columns
            odds = scores[bare, columns] * [np.exp(shift), 1]
            scores[bare, columns] = odds / odds.sum(axis=1, keepdims=True)
        return scores
