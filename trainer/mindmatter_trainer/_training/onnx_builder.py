"""Writing ONNX graphs a node at a time."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

Value = str | np.ndarray  # a tensor's name, or a constant
OPSET = 17
_INLINE_BYTES = 1024


def to_int8(weights: np.ndarray, axis: int, levels: int | np.ndarray = 127) -> tuple[np.ndarray, np.ndarray]:
    """Whole steps, and a scale for each place along `axis`."""
    scales = np.maximum(np.abs(weights).max(axis=1 - axis, keepdims=True), 1e-12) / np.float32(levels)
    return np.rint(weights / scales).astype(np.int8), scales.ravel()


class Builder:
    """Adds nodes to a graph: a new one, or a model's that exists."""

    def __init__(self, model: onnx.ModelProto | None = None) -> None:
        self.model = model or _empty_model()
        self.graph = self.model.graph

    def constant(self, name: str, value: np.ndarray) -> str:
        self.graph.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def node(self, kind: str, *inputs: Value, **attributes: Any) -> str:
        return self.nodes(kind, 1, *inputs, **attributes)[0]

    def nodes(self, kind: str, outputs: int, *inputs: Value, **attributes: Any) -> list[str]:
        """A `kind` that starts with a dot is one of ONNX Runtime's own."""
        stem = f"n{len(self.graph.node)}"
        names = [x if isinstance(x, str) else self.constant(f"{stem}/in{n}", x) for n, x in enumerate(inputs)]
        results = [f"{stem}/{number}" for number in range(outputs)]
        domain = "com.microsoft" if kind.startswith(".") else None
        self.graph.node.append(helper.make_node(kind.lstrip("."), names, results, domain=domain, **attributes))
        return results

    def set_outputs(self, outputs: Mapping[str, str]) -> None:
        """Name these tensors as the graph's outputs, in place of any that it had."""
        del self.graph.output[:]
        for name, tensor in outputs.items():
            for node in self.graph.node:
                node.output[:] = [f"{old}/{len(self.graph.node)}" if old == name else old for old in node.output]
                node.input[:] = [f"{old}/{len(self.graph.node)}" if old == name else old for old in node.input]
            self.graph.node.append(helper.make_node("Identity", [tensor], [name]))
            self.graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, None]))


def _empty_model() -> onnx.ModelProto:
    names = ("input_ids", "attention_mask")
    inputs = [helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"]) for name in names]
    opsets = [helper.make_opsetid("", OPSET), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(helper.make_graph([], "mindmatter", inputs, []), opset_imports=opsets, ir_version=8)


def save_sharing_weights(models: Mapping[Path, onnx.ModelProto], weights: Path) -> None:
    """Save graphs whose large constants go, once each, into one file beside them."""
    offsets: dict[bytes, int] = {}
    with weights.open("wb") as file:
        for path, model in models.items():
            for tensor in model.graph.initializer:
                if len(content := tensor.raw_data) > _INLINE_BYTES:
                    if content not in offsets:
                        offsets[content] = file.tell()
                        file.write(content + bytes(-len(content) % 64))
                    onnx.external_data_helper.set_external_data(tensor, weights.name, offsets[content], len(content))
                    tensor.ClearField("raw_data")
            path.write_bytes(model.SerializeToString())
