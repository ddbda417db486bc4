"""Half of the mention model: small networks over cues and the linker's sense vectors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import get_args

import numpy as np
from spacy.tokens import Token

from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._text.linker import load_linker

from .cues import Cues
from .parsing import word_of
from .rules import Role

PATH = Path(__file__).parent.with_name("data") / "mentions.npz"
SIGNS = (1, 0, -1)  # the word network's classes, after the first, which is "no opinion"
ROLES = get_args(Role)
_VECTOR_LENGTH = 4


@dataclass(frozen=True)
class Network:
    """One hidden layer. `weights` has a row for each of `cues`, then one for each place in the vector."""

    cues: np.ndarray
    weights: np.ndarray
    output: np.ndarray

    @cached_property
    def _rows(self) -> Mapping[str, int]:
        return {cue: row for row, cue in enumerate(self.cues.tolist())}

    def probabilities(self, cues: Sequence[Cues], vectors: np.ndarray) -> np.ndarray:
        known = self._rows
        sums = [self.weights[[known[cue] for cue in dict.fromkeys(some) if cue in known]].sum(axis=0) for some in cues]
        # einsum adds in one order, so a row's answer is the same in any company.
        hidden = np.maximum(0, sums + np.einsum("ij,jk->ik", vectors, self.weights[len(known) :]))
        logits = np.einsum("ij,jk->ik", hidden, self.output)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def word_vectors(words: Sequence[Token]) -> np.ndarray:
    senses = (word_of(one).sense for one in words)
    return np.array([_sense_vector(sense.synset if sense else "") for sense in senses])


@lru_cache(1 << 14)
def _sense_vector(synset: str) -> np.ndarray:
    """Of one length for every sense, and zeros for none."""
    lexicon, linker = load_lexicon(), load_linker()
    if (row := lexicon.synset_row(synset)) is None:
        return np.zeros_like(linker.sense_vector(lexicon.entry_count))
    vector = linker.sense_vector(row)
    return vector * (_VECTOR_LENGTH / np.linalg.norm(vector))


def pair_vectors(word: Token, things: Sequence[Token]) -> np.ndarray:
    return np.hstack([word_vectors([word] * len(things)), word_vectors(things)])


def save_networks(path: Path, **networks: Network) -> None:
    """In 8 bits, with the id of the linker whose vectors they read."""
    arrays = {"linker": np.array(load_linker().manifest.id)}
    for name, network in networks.items():
        step = np.abs(network.weights).max() / 127
        steps = np.rint(network.weights / step).astype(np.int8)
        parts = {"cues": network.cues, "steps": steps, "step": np.array(step), "output": network.output}
        arrays |= {f"{name}.{part}": array for part, array in parts.items()}
    np.savez_compressed(path, allow_pickle=False, **arrays)


@cache
def load_network(name: str) -> Network:
    """`words` says if a word is an opinion, and its sign; `roles`, its role; `pairs`, if it is said of a thing."""
    with np.load(PATH) as stored:
        cues, steps, step, output = (stored[f"{name}.{part}"] for part in ("cues", "steps", "step", "output"))
    return Network(cues, steps * step, output)
