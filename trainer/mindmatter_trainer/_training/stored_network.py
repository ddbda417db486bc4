"""What training can read back from a bundle: its heads, and its encoder if that is a BERT."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from mindmatter._bundle.bundle import Bundle


@dataclass(frozen=True)
class StoredHead:
    """A task's linear layer, with a row for each label, and the tensors that it reads and gives."""

    weight: np.ndarray
    bias: np.ndarray
    input: str
    output: str


def load_graph(bundle: Bundle, role: str = "model") -> onnx.ModelProto:
    return onnx.load(bundle.path / bundle.manifest.roles[role])


def stored_heads(model: onnx.ModelProto, bundle: Bundle) -> dict[str, StoredHead]:
    """Every bundle's output joins one Softmax of one Gemm for each task."""
    makers: dict[str, Any] = {name: node for node in model.graph.node for name in node.output}
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    joined = makers[model.graph.output[0].name]
    while joined.op_type != "Concat":
        joined = makers[joined.input[0]]
    heads = {}
    for task, output in zip(bundle.manifest.tasks, joined.input, strict=True):
        source, weight, bias = makers[makers[output].input[0]].input
        heads[task.name] = StoredHead(*(numpy_helper.to_array(constants[x]) for x in (weight, bias)), source, output)  # type: ignore[call-arg, arg-type]
    return heads
