"""The short vector that a bundle stores for each lexicon row, so that a head added later needs no encoder."""

from collections.abc import Sequence

import numpy as np

from .onnx_builder import Builder

PROBABILITIES, VECTORS = "probabilities", "vectors"
WIDTH = 96
SPREAD = 12.0  # the steps in one standard deviation of a typical column


def vector_basis(pooled: np.ndarray, head_weights: Sequence[np.ndarray]) -> np.ndarray:
    """The directions that the heads read, then those in which a sample varies most. The last row is the offset."""
    centre = pooled.mean(axis=0)
    _, strengths, directions = np.linalg.svd(np.vstack(head_weights), full_matrices=False)
    read = directions[strengths > 1e-4][: WIDTH // 2]
    rest = (pooled - centre) @ (np.eye(len(centre)) - read.T @ read)
    others = np.linalg.svd(rest, full_matrices=False)[2][: min(WIDTH, len(centre)) - len(read)]
    axes = np.vstack([read, others]).T
    # Halfway to whitening: no column overflows 8 bits, and faint ones stay faint.
    deviations = ((pooled - centre) @ axes).std(axis=0) + 1e-6
    axes = axes * SPREAD / np.sqrt(deviations * np.maximum(deviations / 4, deviations.mean()))
    return np.vstack([axes, -centre @ axes]).astype(np.float32)


def add_vectors(graph: Builder, pooled: str, basis: np.ndarray) -> str:
    """Rounded in the graph as they are in the file, so that a head gives the same scores from either."""
    rounded = graph.node("Round", graph.node("Gemm", pooled, basis[:-1], basis[-1]))
    return graph.node("Clip", rounded, np.array(-127, np.float32), np.array(127, np.float32))


def add_head(graph: Builder, source: str, weight: np.ndarray, bias: np.ndarray) -> str:
    logits = graph.node("Gemm", source, weight.astype(np.float32), bias.astype(np.float32), transB=1)
    return graph.node("Softmax", logits, axis=1)
