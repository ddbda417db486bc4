"""A network as one ONNX file: optimum's encoder, then pooling and heads, with weights stored as int8."""

import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from mindmatter._errors import InputError

from .network import Network

_SMALL = 10_000  # smaller matrices stay fp32
_OPSET = 17


@torch.no_grad()
def round_weights(network: Network) -> None:
    """Round the encoder's matrices to what int8 can hold, so that torch and ONNX can then agree exactly."""
    for module in network.encoder.modules():
        if isinstance(module, torch.nn.Linear | torch.nn.Embedding) and module.weight.numel() >= _SMALL:
            steps, scales = _to_int8(module.weight.numpy(), axis=0)
            module.weight.copy_(torch.from_numpy(steps * scales[:, None]))


def _to_int8(weights: np.ndarray, axis: int) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(weights).max(axis=1 - axis, keepdims=True), 1e-12) / np.float32(127)
    return np.rint(weights / scales).astype(np.int8), scales.ravel()


def write_onnx(network: Network, path: Path) -> None:
    model = _encoder(network)
    _add_heads(model.graph, network)
    if network.recipe.quantize:
        _store_as_int8(model.graph)
    for node in model.graph.node:
        node.doc_string = ""  # stack traces, with this machine's paths
    onnx.checker.check_model(model)
    onnx.save(model, path)


def _encoder(network: Network) -> onnx.ModelProto:
    from optimum.exporters.onnx import export, model_configs  # noqa: F401 (importing it registers the configs)
    from optimum.exporters.tasks import TasksManager

    logging.getLogger("optimum").setLevel(logging.ERROR)
    try:
        config = TasksManager.get_exporter_config_constructor(
            "onnx", network.encoder, "feature-extraction", library_name="transformers"
        )(network.encoder.config)
    except (KeyError, ValueError) as error:
        raise InputError(f"optimum cannot export a {network.encoder.config.model_type} encoder.") from error
    # Eager attention gives the pattern that ONNX Runtime runs fastest.
    settings = network.encoder.config.to_dict()
    encoder = type(network.encoder)._from_config(type(network.encoder.config)(**settings), attn_implementation="eager")
    encoder.load_state_dict(network.encoder.state_dict())
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        export(encoder.eval(), config, Path(folder) / "encoder.onnx", opset=_OPSET, disable_dynamic_axes_fix=True)
        model = onnx.load(Path(folder) / "encoder.onnx")
    for extra in [one for one in model.graph.input if one.name == "token_type_ids"]:
        model.graph.input.remove(extra)
        model.graph.node.insert(0, helper.make_node("Sub", ["input_ids", "input_ids"], [extra.name]))
    return model


def _add_heads(graph: onnx.GraphProto, network: Network) -> None:
    def node(kind: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        name = f"head/{len(graph.node)}"
        names = [one if isinstance(one, str) else f"{name}/{n}" for n, one in enumerate(inputs)]
        constants = [(one, label) for one, label in zip(inputs, names, strict=True) if not isinstance(one, str)]
        graph.initializer.extend(numpy_helper.from_array(*constant) for constant in constants)
        graph.node.append(helper.make_node(kind, names, [name], **attributes))  # type: ignore[arg-type]
        return name

    states = graph.output[0].name
    if network.recipe.pooling == "cls":
        pooled = node("Gather", states, np.array(0), axis=1)
    else:
        mask = node("Unsqueeze", node("Cast", "attention_mask", to=TensorProto.FLOAT), np.array([2]))
        sums = [node("ReduceSum", x, np.array([1]), keepdims=0) for x in (node("Mul", states, mask), mask)]
        pooled = node("Div", *sums)
    outputs = []
    for head in network.heads:
        weight, bias = (parameter.detach().numpy() for parameter in head.parameters())
        if len(bias) == 1:
            weight, bias = np.vstack([weight, 0 * weight]), np.append(bias, 0 * bias)
        outputs.append(node("Softmax", node("Gemm", pooled, weight, bias, transB=1), axis=1))
    graph.node.append(helper.make_node("Concat", outputs, ["probabilities"], axis=1))
    width = sum(len(task.labels) for task in network.tasks)
    del graph.output[:]
    graph.output.append(helper.make_tensor_value_info("probabilities", TensorProto.FLOAT, ["batch_size", width]))


def _store_as_int8(graph: onnx.GraphProto) -> None:
    """Replace each matrix that `round_weights` rounded. ONNX has some of them transposed."""
    for tensor in list(graph.initializer):
        weights = numpy_helper.to_array(tensor)
        if weights.ndim != 2 or weights.size < _SMALL or weights.dtype != np.float32:
            continue
        for axis in (0, 1):
            steps, scales = _to_int8(weights, axis)
            if np.allclose(steps * np.expand_dims(scales, 1 - axis), weights, rtol=1e-5, atol=1e-9):
                names = [f"{tensor.name}/int8", f"{tensor.name}/scale"]
                graph.node.insert(0, helper.make_node("DequantizeLinear", names, [tensor.name], axis=axis))
                graph.initializer.remove(tensor)
                graph.initializer.extend(map(numpy_helper.from_array, (steps, scales), names))
                break
