"""What a stage's frozen layers make of each window. They run once, in 8 bits, and every pass reads the result."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import track

from mindmatter._inference.engine import Engine
from mindmatter._io.files import replacing
from mindmatter._io.output import chunked

from .._engines import token_engine
from .._progress import STDERR
from .._training.bert_graph import BertGraph
from .batches import Example


def fast_engine(encoder: Any, layers: int | None = None) -> Engine:
    """The lowest `layers` in 8 bits, which takes a third of torch's time."""
    graph = BertGraph(encoder, int8=True, layers=layers)
    graph.set_outputs({"states": graph.states})
    return token_engine(graph.model)


def with_states(encoder: Any, layers: int, examples: list[Example], cache: Path) -> list[Example]:
    if not cache.exists():
        engine, chunks = fast_engine(encoder, layers), list(chunked((one.ids for one in examples), 1000))
        with replacing(cache, "wb") as file:
            for chunk in track(chunks, "Running the frozen layers", console=STDERR):
                file.write(np.vstack(engine.run_sorted(chunk), dtype=np.float16).tobytes())
    rows = np.asarray(np.memmap(cache, np.float16, "r")).reshape(-1, encoder.config.hidden_size)
    parts = np.split(rows, np.cumsum([len(one.ids) for one in examples[:-1]], dtype=int))
    return [replace(one, states=states) for one, states in zip(examples, parts, strict=True)]
