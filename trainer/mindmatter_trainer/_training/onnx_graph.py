"""A network as ONNX: a BERT by our own graph and any other encoder by optimum's, then pooling and heads."""

import logging
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper

from mindmatter._bundle.assets import FILE_NAMES
from mindmatter._errors import InputError

from .bert_graph import BertGraph, is_plain_bert, round_bert
from .network import Network
from .onnx_builder import OPSET, Builder, save_sharing_weights, to_int8
from .vectors import PROBABILITIES, VECTORS, add_head, add_vectors

_SMALL = 10_000  # smaller matrices stay fp32


@torch.no_grad()
def round_weights(network: Network) -> None:
    """Round the encoder's matrices to what int8 can hold, so that torch and ONNX can then agree exactly."""
    if _has_int8_graph(network):
        return round_bert(network.encoder)
    for module in network.encoder.modules():
        if isinstance(module, torch.nn.Linear | torch.nn.Embedding) and module.weight.numel() >= _SMALL:
            steps, scales = to_int8(module.weight.numpy(), axis=0)
            module.weight.copy_(torch.from_numpy(steps * scales[:, None]))
    return None


def write_graphs(network: Network, basis: np.ndarray, folder: Path) -> None:
    """The model's files. `basis` takes the pooled state, with a 1 appended, to the vector that later heads read."""
    models, reads_first = {}, network.recipe.pooling == "cls"
    if _has_int8_graph(network):
        for role, int8 in (("model", False), ("fast_model", True)):
            graph = BertGraph(network.encoder, int8, first_tokens=reads_first)
            pooled = graph.states if reads_first else _mean(graph, graph.padded(graph.states))
            _add_outputs(graph, pooled, network, basis)
            models[folder / FILE_NAMES[role]] = graph.model
        return save_sharing_weights(models, folder / FILE_NAMES["weights"])
    builder = Builder(_encoder(network))
    states = builder.graph.output[0].name
    pooled = builder.node("Gather", states, np.array(0), axis=1) if reads_first else _mean(builder, states)
    _add_outputs(builder, pooled, network, basis)
    if network.recipe.quantize:
        _store_as_int8(builder.graph)
    for node in builder.graph.node:
        node.doc_string = ""  # stack traces, with this machine's paths
    onnx.checker.check_model(builder.model)
    return onnx.save(builder.model, folder / FILE_NAMES["model"])


def _has_int8_graph(network: Network) -> bool:
    return network.recipe.quantize and is_plain_bert(network.encoder)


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
        export(encoder.eval(), config, Path(folder) / "encoder.onnx", opset=OPSET, disable_dynamic_axes_fix=True)
        model = onnx.load(Path(folder) / "encoder.onnx")
    for extra in [one for one in model.graph.input if one.name == "token_type_ids"]:
        model.graph.input.remove(extra)
        model.graph.node.insert(0, helper.make_node("Sub", ["input_ids", "input_ids"], [extra.name]))
    return model


def _mean(graph: Builder, states: str) -> str:
    """A running sum adds in one order however much padding follows, so the mean is the same in any batch."""
    mask = graph.node("Unsqueeze", graph.node("Cast", "attention_mask", to=TensorProto.FLOAT), np.array([2]))
    running = (graph.node("CumSum", one, np.array(1)) for one in (graph.node("Mul", states, mask), mask))
    return graph.node("Div", *(graph.node("Gather", one, np.array(-1), axis=1) for one in running))


def _add_outputs(graph: Builder, pooled: str, network: Network, basis: np.ndarray) -> None:
    outputs = []
    for head in network.heads:
        weight, bias = (parameter.detach().numpy() for parameter in head.parameters())
        if len(bias) == 1:
            weight, bias = np.vstack([weight, 0 * weight]), np.append(bias, 0 * bias)
        outputs.append(add_head(graph, pooled, weight, bias))
    graph.set_outputs(
        {PROBABILITIES: graph.node("Concat", *outputs, axis=1), VECTORS: add_vectors(graph, pooled, basis)}
    )


def _store_as_int8(graph: onnx.GraphProto) -> None:
    """Replace each matrix that `round_weights` rounded. ONNX has some of them transposed."""
    for tensor in list(graph.initializer):
        weights = numpy_helper.to_array(tensor)
        if weights.ndim != 2 or weights.size < _SMALL or weights.dtype != np.float32:
            continue
        for axis in (0, 1):
            steps, scales = to_int8(weights, axis)
            if np.allclose(steps * np.expand_dims(scales, 1 - axis), weights, rtol=1e-5, atol=1e-9):
                names = [f"{tensor.name}/int8", f"{tensor.name}/scale"]
                graph.node.insert(0, helper.make_node("DequantizeLinear", names, [tensor.name], axis=axis))
                graph.initializer.remove(tensor)
                graph.initializer.extend(map(numpy_helper.from_array, (steps, scales), names))
                break
