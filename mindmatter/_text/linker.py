"""The sense linker: it picks each content word's sense from its sentence. It knows senses, and no tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import PositiveFloat

from .._bundle.assets import MANIFEST, Listing, check_files, graphs_in, shipped
from .._errors import BundleError, InputError
from .._inference.plans import Plan, Work
from .._lexicon.lexicon import load_lexicon
from .._lexicon.pos import ALL_POS
from .candidates import ENTRY, LENGTH, NO_WORD, SENSE, Candidates, Finder
from .misspellings import Mender
from .pieces import Pieces
from .words import Token

FORMAT_VERSION = 1


class LinkerManifest(Listing):
    synsets: str  # the lexicon's fingerprint of them
    temperature: PositiveFloat
    provenance: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Link:
    window: int
    start: int
    end: int
    entry: int
    sense: int
    confidence: float


@dataclass(frozen=True)
class Links:
    """The words found. For each, a run of `senses` and `weights` holds the senses that it may have, and how likely."""

    words: list[Link]
    starts: np.ndarray
    senses: np.ndarray
    weights: np.ndarray


class Linker:
    def __init__(self, folder: Path) -> None:
        self._lexicon = lexicon = load_lexicon()
        try:
            self.manifest = manifest = LinkerManifest.model_validate_json((folder / MANIFEST).read_bytes())
            check_files(folder, manifest)
            if (manifest.format_version, manifest.synsets) != (FORMAT_VERSION, lexicon.synsets_fingerprint):
                raise InputError("it was made for another release or lexicon")
        except (OSError, ValueError) as error:
            raise BundleError(f"The linker at {folder} cannot be used ({error}). Reinstall the package.") from error
        files = {role: folder / name for role, name in manifest.roles.items()}
        self.graphs = graphs_in(folder, manifest.roles, per_token=True)
        self._pieces, self._finder = Pieces(files["tokenizer"].read_text("utf-8")), Finder(lexicon)
        self._mender = Mender(lexicon, self._is_known)
        self._vectors = np.asarray(np.load(files["vectors"], mmap_mode="r"))  # mapped, so that workers share them
        self._scales = np.load(files["vector_scales"])
        self._pos_of = np.array([*map(ALL_POS.index, lexicon.pos), NO_WORD], np.int8)  # the last is NO_WORD's

    def sense_vector(self, sense: int) -> np.ndarray:
        number = sense - self._lexicon.entry_count
        return self._vectors[number] * self._scales[number]

    def _is_known(self, key: str) -> bool:
        """The lexicon lacks "because" and "themselves", which the encoder has."""
        return bool(self._finder.entries(key)) or self._pieces.is_whole(key)

    def link(self, windows: Sequence[Sequence[Token]]) -> Plan[Links]:
        windows = list(map(self._mender.mended, windows))
        found = {number: list(self._finder.candidates(window)) for number, window in enumerate(windows)}
        encoded = {number: self._pieces.encode(windows[number]) for number in found if found[number]}
        if not encoded:
            return Links([], *[np.empty(0, int)] * 3)
        outputs = yield Work(self.graphs, [ids for ids, _ in encoded.values()])
        queries = [
            output[[starts[place] for place, _ in found[number]]]
            for (number, (_, starts)), output in zip(encoded.items(), outputs, strict=True)
        ]
        places = [(number, place) for number in encoded for place, _ in found[number]]
        candidates = [some for number in encoded for _, some in found[number]]
        return self._choose(windows, places, candidates, np.vstack(queries))

    def _choose(
        self,
        windows: Sequence[Sequence[Token]],
        places: list[tuple[int, int]],
        candidates: list[Candidates],
        queries: np.ndarray,
    ) -> Links:
        counts = np.array([len(some.choices) for some in candidates])
        starts, owners = counts.cumsum() - counts, np.repeat(np.arange(len(counts)), counts)
        choices = np.concatenate([some.choices for some in candidates])
        features = np.concatenate([some.features for some in candidates]).astype(np.float32)
        scores = self._scores(queries[owners], choices[:, SENSE], features)
        # Each word's first candidate is "no content word". The rest share the probability that it is one.
        against, scores[starts] = scores[starts], -np.inf
        best = np.lexsort((-scores, owners))[starts]
        behind = scores - scores[best][owners]
        is_content = scores[best] + np.log(np.add.reduceat(np.exp(behind), starts)) > against
        odds = np.exp(behind / self.manifest.temperature)
        totals = np.add.reduceat(odds, starts)

        words, taken, free = [], np.zeros(len(counts), bool), (0, 0)
        for word, (entry, sense, length), total in zip(
            np.flatnonzero(is_content).tolist(),
            choices[best[is_content]].tolist(),
            totals[is_content].tolist(),
            strict=True,
        ):
            number, place = places[word]
            if (number, place) >= free:  # else it lies within a compound
                window, free, taken[word] = windows[number], (number, place + length), True
                words.append(Link(number, window[place].start, window[place + length - 1].end, entry, sense, 1 / total))

        kinds = choices[:, LENGTH] * len(ALL_POS) * 2 + self._pos_of[choices[:, ENTRY]]
        alike = taken[owners] & (kinds == kinds[best][owners])  # the same words in the same part of speech
        run_starts = np.searchsorted(owners[alike], np.flatnonzero(taken))
        return Links(words, run_starts, choices[alike, SENSE], odds[alike])

    def _scores(self, queries: np.ndarray, senses: np.ndarray, features: np.ndarray) -> np.ndarray:
        width, is_sense = self._vectors.shape[1], senses != NO_WORD
        numbers = (senses - self._lexicon.entry_count) * is_sense
        fit = np.einsum("ij,ij->i", queries[:, :width], self._vectors[numbers].astype(np.float32))
        priors = np.einsum("ij,ij->i", queries[:, width:], features)
        return (fit * self._scales[numbers] * is_sense + priors).astype(np.float64)


@cache
def load_linker() -> Linker:
    return Linker(shipped("linker"))
