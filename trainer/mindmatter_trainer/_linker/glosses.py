"""The untrained encoder's vector for each synset's words and gloss, from which the sense vectors start."""

from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import track
from sklearn.preprocessing import normalize

from mindmatter._inference.tokens import Tokens
from mindmatter._io.files import replacing
from mindmatter._io.output import chunked
from mindmatter._lexicon.lexicon import load_lexicon

from .._progress import STDERR
from .frozen import fast_engine

_GLOSS_TOKENS = 40


def gloss_vectors(encoder: Any, tokenizer_json: str, folder: Path) -> np.ndarray:
    lexicon, path = load_lexicon(), folder / "glosses.npy"
    if not path.exists():
        synsets = map(lexicon.synset, range(lexicon.entry_count, lexicon.row_count))
        ids, _ = Tokens(tokenizer_json, _GLOSS_TOKENS).encode([f"{', '.join(x.words[:3])}: {x.gloss}" for x in synsets])
        engine, chunks = fast_engine(encoder), track(list(chunked(ids, 2000)), "Reading glosses", console=STDERR)
        vectors = [states.mean(axis=0) for chunk in chunks for states in engine.run_sorted(chunk)]
        with replacing(path, "wb") as file:
            np.save(file, normalize(vectors).astype(np.float16))
    return np.load(path).astype(np.float32)
