"""An encoder with a head per task."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
import transformers
from rich.progress import track
from tokenizers import Tokenizer
from torch import nn

from mindmatter._bundle.bundle import Bundle, open_bundle
from mindmatter._bundle.tasks import Task
from mindmatter._errors import InputError
from mindmatter._inference.engine import length_batches, pad
from mindmatter._inference.tokens import Tokens

from .._data.definitions import Recipe, is_bundle
from .._progress import STDERR
from .bert_graph import read_bert
from .stored_network import load_graph, stored_heads

transformers.logging.set_verbosity_error()
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
_ATTENTION = "eager" if DEVICE == "cpu" else None  # on a CPU, short inputs train a third faster so
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")


def fast_bfloat16() -> bool:
    if DEVICE == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    # A CPU can have the instructions and still be left to emulate them, if oneDNN is absent or held back.
    has_instructions = bool(getattr(torch.cpu, "_is_avx512_bf16_supported", bool)())
    return has_instructions and torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()


def load_base(base: str) -> tuple[Any, Any]:
    """The encoder and tokenizer of a Hugging Face name or a local folder, which may be a bundle."""
    if is_bundle(base):
        return _base_of_bundle(open_bundle(base))
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(base)
        encoder = transformers.AutoModel.from_pretrained(base, dtype=torch.float32, attn_implementation=_ATTENTION)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"Cannot load the encoder {base!r} from a folder or Hugging Face: {cause}") from error
    if not tokenizer.is_fast or encoder.config.is_encoder_decoder:
        raise InputError(f"{base!r} is not an encoder with a tokenizer.json.")
    return encoder, tokenizer


def _base_of_bundle(bundle: Bundle) -> tuple[Any, Any]:
    if (encoder := read_bert(load_graph(bundle))) is None:
        raise InputError(f"The encoder of {bundle.path} cannot be read back. Use --from to add a head to it.")
    backend = Tokenizer.from_str(bundle.tokenizer_json())
    return encoder, transformers.PreTrainedTokenizerFast(tokenizer_object=backend)


def freeze_layers(encoder: Any, count: int) -> None:
    """Keep the embeddings and the lowest `count` layers as they are. No gradient then has to reach them."""
    if count:
        encoder.embeddings.requires_grad_(False)
        encoder.encoder.layer[:count].requires_grad_(False)


class Network(nn.Module):
    def __init__(self, encoder: Any, tokenizer: Any, tasks: Sequence[Task], recipe: Recipe) -> None:
        super().__init__()
        positions = getattr(encoder.config, "max_position_embeddings", recipe.input.max_tokens)
        if recipe.input.max_tokens > positions:
            raise InputError(f"The encoder reads {positions} tokens at most. Lower the recipe's input.max_tokens.")
        self.encoder, self.tokenizer, self.recipe = encoder, tokenizer, recipe
        self.tasks = list(tasks)
        self.tokens = Tokens(tokenizer.backend_tokenizer.to_str(), recipe.input.max_tokens)
        self.inherited: set[str] = set()  # the tasks whose heads came from a bundle
        self.dropout = nn.Dropout(recipe.dropout)
        # Two labels take one logit, and so a sigmoid.
        sizes = [1 if len(task.labels) == 2 else len(task.labels) for task in tasks]
        self.heads = nn.ModuleList(nn.Linear(encoder.config.hidden_size, size) for size in sizes)

    def embed(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        if self.recipe.pooling == "cls":
            return states[:, 0]
        weights = attention_mask.unsqueeze(-1).to(states.dtype)
        return (states * weights).sum(1) / weights.sum(1)

    def forward(self, input_ids: torch.Tensor, attention_mask: torch.Tensor) -> torch.Tensor:
        """Log-probabilities, with a column for each label of each task."""
        pooled = self.dropout(self.embed(input_ids, attention_mask))
        logits = [head(pooled).float() for head in self.heads]
        return torch.cat([nn.functional.pad(x, (0, int(x.shape[1] == 1))).log_softmax(1) for x in logits], 1)

    def probabilities(self, texts: Sequence[str], exact: bool = False) -> np.ndarray:
        return np.exp(self._over(self.forward, texts, exact))

    def embeddings(self, texts: Sequence[str], exact: bool = False) -> np.ndarray:
        return self._over(self.embed, texts, exact)

    @torch.inference_mode()
    def _over(self, function: Any, texts: Sequence[str], exact: bool) -> np.ndarray:
        device = "cpu" if exact else DEVICE
        self.to(device).eval()
        ids, _ = self.tokens.encode(texts)
        batches = list(length_batches([len(one) for one in ids], 65536 if device == "cuda" else 2048))
        outputs = []
        with torch.autocast(device, torch.bfloat16, enabled=not exact and fast_bfloat16()):
            for batch in track(batches, "Encoding", console=STDERR, transient=True, disable=len(batches) < 50):
                inputs = {k: torch.from_numpy(v).to(device) for k, v in pad([ids[i] for i in batch]).items()}
                outputs.append(function(**inputs).float().cpu().numpy())
        return np.vstack(outputs)[np.argsort(np.concatenate(batches))]


def new_network(tasks: Sequence[Task], recipe: Recipe) -> Network:
    network = Network(*load_base(recipe.base), tasks, recipe)
    if recipe.distill and recipe.distill.layers:
        _keep_layers(network.encoder, recipe.distill.layers)
    if recipe.distill and not recipe.dropout:
        for module in network.encoder.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0
    if is_bundle(recipe.base):
        _take_heads(network, open_bundle(recipe.base))
    return network


def _keep_layers(encoder: Any, count: int) -> None:
    """Evenly spaced, from the first to the last."""
    layers = getattr(getattr(encoder, "encoder", None), "layer", [])
    if len(layers) < count:
        raise InputError(f"The recipe keeps {count} layers, but the base is no BERT with so many.")
    kept = np.linspace(0, len(layers) - 1, count).round().astype(int).tolist()
    encoder.encoder.layer = nn.ModuleList(layers[number] for number in kept)
    encoder.config.num_hidden_layers = count


@torch.no_grad()
def _take_heads(network: Network, bundle: Bundle) -> None:
    """Start each task that the bundle has too from the bundle's head."""
    stored, labels = stored_heads(load_graph(bundle), bundle), {one.name: one.labels for one in bundle.manifest.tasks}
    for task, head in zip(network.tasks, network.heads, strict=True):
        old = stored.get(task.name)
        if old and labels[task.name] == task.labels and old.weight.shape[1] == head.in_features:
            for parameter, values in zip(head.parameters(), (old.weight, old.bias), strict=True):
                parameter.copy_(torch.tensor(values[:1] - values[1:] if len(task.labels) == 2 else values))
            network.inherited.add(task.name)


def frozen_encoder(recipe: Recipe) -> Callable[[Sequence[tuple[str, str]]], np.ndarray]:
    """It gives unit-length embeddings of (word, gloss) pairs, by the recipe's encoder as it comes.

    They are means over the tokens, unless the encoder is a bundle's, which has been trained for its pooling.
    """
    network = new_network([], recipe.changed(pooling="mean").on_base(recipe.base))

    def encode(inputs: Sequence[tuple[str, str]]) -> np.ndarray:
        vectors = network.embeddings([recipe.input.text(*one) for one in inputs])
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    return encode
