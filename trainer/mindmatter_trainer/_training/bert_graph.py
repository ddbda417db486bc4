"""A BERT encoder as an ONNX graph that does no work on padding, in fp32 or with 8-bit products.

Everything but attention sees the batch's real tokens as one matrix. In 8 bits each token has a scale of its own, so
no token's output depends on its batch-mates.
"""

import json
from typing import Any

import numpy as np
import onnx
import torch
import transformers
from onnx import TensorProto, numpy_helper

from .onnx_builder import Builder, to_int8

# With 7 bits, two products cannot overflow the 16-bit sums of CPUs that lack VNNI.
_MATRIX_LEVELS, _EMBEDDING_LEVELS = 63, 127
_WORDS = "embeddings.word_embeddings.weight"
_CONFIG = "bert_config"


def is_plain_bert(encoder: Any) -> bool:
    config = encoder.config
    return (config.model_type, getattr(config, "hidden_act", "")) == ("bert", "gelu") and (
        config.position_embedding_type == "absolute"
    )


@torch.no_grad()
def round_bert(encoder: Any) -> None:
    """Round the matrices to what the graph stores, so that torch and ONNX can then agree exactly."""
    matrices = [(one.weight, _MATRIX_LEVELS) for one in encoder.encoder.modules() if isinstance(one, torch.nn.Linear)]
    for weight, levels in [*matrices, (encoder.embeddings.word_embeddings.weight, _EMBEDDING_LEVELS)]:
        steps, scales = to_int8(weight.numpy(), 0, levels)
        weight.copy_(torch.from_numpy(steps * scales[:, None]))


class BertGraph(Builder):
    """`states` names a row for each real token, and `padded` lays such rows out by input and place.

    With `first_tokens`, `states` has only each input's first token, which spares five sixths of the last layer's work.
    """

    def __init__(self, encoder: Any, int8: bool, layers: int | None = None, first_tokens: bool = False) -> None:
        super().__init__()
        self._config, self._int8 = encoder.config, int8
        self._weights = {name: value.detach().numpy() for name, value in encoder.state_dict().items()}
        settings = {name: value for name, value in encoder.config.to_dict().items() if not name.startswith("_")}
        onnx.helper.set_model_props(self.model, {_CONFIG: json.dumps(settings)})
        flat_mask = self.node("Reshape", "attention_mask", np.array([-1]))
        self._real = self.node("Squeeze", self.node("NonZero", flat_mask), np.array([0]))
        # A padded place repeats the token before it. Attention masks it out.
        counted = self.node("Sub", self.node("CumSum", flat_mask, np.array(0)), np.array(1))
        self._layout = self.node("Reshape", counted, self.node("Shape", "attention_mask"))
        self._mask = self.node("Cast", "attention_mask", to=TensorProto.INT32)
        self.states = self._embeddings()
        names = [f"encoder.layer.{number}" for number in range(layers or self._config.num_hidden_layers)]
        for name in names:
            attend = self._first_tokens_attend if first_tokens and name == names[-1] else self._all_attend
            self.states = self._rest_of_layer(*attend(self.states, f"{name}.attention.self"), name)

    def padded(self, rows: str) -> str:
        return self.node("Gather", rows, self._layout)

    def _stored(self, name: str) -> str:
        return self.constant(name, self._weights[name])

    def _embeddings(self) -> str:
        ids = self.node("Gather", self.node("Reshape", "input_ids", np.array([-1])), self._real)
        steps, scales = to_int8(self._weights[_WORDS], 0, _EMBEDDING_LEVELS)
        words = self.node(
            "Cast", self.node("Gather", self.constant(f"{_WORDS}/int8", steps), ids), to=TensorProto.FLOAT
        )
        words = self.node("Mul", words, self.node("Gather", self.constant(f"{_WORDS}/scale", scales[:, None]), ids))
        places = self.node("Mod", self._real, self.node("Shape", "attention_mask", start=1))
        positions = self.node("Gather", self._stored("embeddings.position_embeddings.weight"), places)
        kind = self.node("Gather", self._stored("embeddings.token_type_embeddings.weight"), np.array(0))
        return self._normalized(self.node("Add", words, kind), positions, "embeddings.LayerNorm")

    def _all_attend(self, states: str, name: str) -> tuple[str, str]:
        """The tokens that go on, and what each has gathered from its input."""
        queries, keys, values = self._products(states, f"{name}.query", f"{name}.key", f"{name}.value")
        mixed = self._attention(self.padded(queries), keys, values)
        return states, self.node("Gather", self.node("Flatten", mixed, axis=2), self._real)

    def _first_tokens_attend(self, states: str, name: str) -> tuple[str, str]:
        firsts = self.node("Gather", states, self.node("Gather", self._layout, np.array(0), axis=1))
        [queries] = self._products(firsts, f"{name}.query")
        keys, values = self._products(states, f"{name}.key", f"{name}.value")
        # A lone query would get a kernel whose sums round differently with more padding.
        twice = self.node("Tile", self.node("Unsqueeze", queries, np.array([1])), np.array([1, 2, 1]))
        return firsts, self.node("Gather", self._attention(twice, keys, values), np.array(0), axis=1)

    def _attention(self, queries_by_input: str, keys: str, values: str) -> str:
        parts, heads = (queries_by_input, self.padded(keys), self.padded(values)), self._config.num_attention_heads
        return self.node(".MultiHeadAttention", *parts, "", self._mask, num_heads=heads)

    def _rest_of_layer(self, states: str, mixed: str, name: str) -> str:
        [mixed] = self._products(mixed, f"{name}.attention.output.dense")
        states = self._normalized(mixed, states, f"{name}.attention.output.LayerNorm")
        [wide] = self._products(states, f"{name}.intermediate.dense")
        [narrow] = self._products(self.node(".Gelu", wide), f"{name}.output.dense")
        return self._normalized(narrow, states, f"{name}.output.LayerNorm")

    def _normalized(self, first: str, second: str, name: str) -> str:
        scale, bias = self._stored(f"{name}.weight"), self._stored(f"{name}.bias")
        total = self.node("Add", first, second)
        return self.node("LayerNormalization", total, scale, bias, epsilon=self._config.layer_norm_eps)

    def _products(self, rows: str, *names: str) -> list[str]:
        """The outputs of linear layers that share an input."""
        if self._int8:
            rows, row_scales = self._quantized(rows)
        outputs = []
        for name in names:
            steps, scales = to_int8(self._weights[f"{name}.weight"].T, 1, _MATRIX_LEVELS)
            matrix = self.constant(f"{name}.weight/int8", steps), self.constant(f"{name}.weight/scale", scales)
            if self._int8:
                one, middle = np.array(1, np.float32), np.array(128, np.uint8)
                product = self.node(
                    "Mul", self.node(".MatMulIntegerToFloat", rows, matrix[0], one, matrix[1], middle), row_scales
                )
            else:
                product = self.node("MatMul", rows, self.node("DequantizeLinear", *matrix, axis=1))
            outputs.append(self.node("Add", product, self._stored(f"{name}.bias")))
        return outputs

    def _quantized(self, rows: str) -> tuple[str, str]:
        """Each row as bytes around 128, and its scale."""
        largest = self.node("ReduceMax", self.node("Abs", rows), axes=[1])
        scales = self.node("Add", self.node("Div", largest, np.array(127, np.float32)), np.array(1e-12, np.float32))
        steps = self.node("Mul", rows, self.node("Reciprocal", scales))
        return self.node("QuantizeLinear", steps, np.array(1, np.float32), np.array(128, np.uint8)), scales


def read_bert(model: onnx.ModelProto) -> Any | None:
    """The encoder that `BertGraph` wrote into a model, or None if another exporter wrote it."""
    settings = {one.key: one.value for one in model.metadata_props}.get(_CONFIG)
    if settings is None:
        return None
    stored = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    encoder = transformers.BertModel(transformers.BertConfig(**json.loads(settings), attn_implementation="eager"))
    for name, parameter in encoder.named_parameters():
        if f"{name}/int8" in stored:
            matrix = stored[f"{name}/int8"] * stored[f"{name}/scale"]
            parameter.data = torch.tensor(matrix if name == _WORDS else matrix.T).contiguous()
        elif name in stored:
            parameter.data = torch.tensor(stored[name])
    return encoder
