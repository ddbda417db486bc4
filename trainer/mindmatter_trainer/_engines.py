"""Running an ONNX model that is only in memory."""

import tempfile
from pathlib import Path

import onnx

from mindmatter._bundle.assets import Graphs
from mindmatter._inference.engine import Engine


def token_engine(model: onnx.ModelProto) -> Engine:
    """On the CPU, for a model that gives a row for each token."""
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, path := Path(folder) / "model.onnx")
        return Engine(Graphs(path, path, per_token=True), "cpu")
