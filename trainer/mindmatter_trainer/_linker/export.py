"""A trained linker as the folder that the package ships."""

import hashlib
import json
from pathlib import Path

import numpy as np
import torch

from mindmatter._bundle.assets import FILE_NAMES, MANIFEST, hash_files, roles_of
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._text.linker import FORMAT_VERSION, LinkerManifest

from .._training.bert_graph import BertGraph
from .._training.onnx_builder import save_sharing_weights, to_int8
from .._training.staging import staged
from .network import LinkerNetwork
from .recipe import LinkerRecipe

# A sense that must be told from others of its word gets finer steps. Coarse ones compress better.
_FINE_LEVELS, _COARSE_LEVELS = 31, 7


@torch.no_grad()
def export_linker(network: LinkerNetwork, tokenizer_json: str, recipe: LinkerRecipe, out: Path) -> LinkerManifest:
    network = network.cpu().eval()
    weight, bias = network.query.weight.numpy(), network.query.bias.numpy().copy()
    bias[network.width] -= recipe.content_bias  # the weight of "no content word"
    vectors = torch.vstack([network.senses(some) for some in torch.arange(len(network.senses.own)).split(8192)])
    steps, scales = to_int8(vectors.numpy(), 0, _levels()[:, None])
    with staged(out) as folder:
        models = {}
        for role, int8 in (("model", False), ("fast_model", True)):
            graph = BertGraph(network.encoder, int8)
            graph.set_outputs({"queries": graph.node("Add", graph.node("MatMul", graph.states, weight.T), bias)})
            models[folder / FILE_NAMES[role]] = graph.model
        save_sharing_weights(models, folder / FILE_NAMES["weights"])
        np.save(folder / FILE_NAMES["vectors"], steps)
        np.save(folder / FILE_NAMES["vector_scales"], scales)
        (folder / FILE_NAMES["tokenizer"]).write_text(tokenizer_json, "utf-8")
        files = hash_files(folder)
        digest = hashlib.sha256(json.dumps([files, recipe.temperature]).encode()).hexdigest()
        manifest = LinkerManifest(
            format_version=FORMAT_VERSION,
            id=f"linker-{digest[:12]}",
            files=files,
            roles=roles_of(files),
            synsets=load_lexicon().synsets_fingerprint,
            temperature=recipe.temperature,
            provenance={"recipe": recipe.model_dump(mode="json")},
        )
        (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
    return manifest


def _levels() -> np.ndarray:
    lexicon = load_lexicon()
    levels = np.full(lexicon.row_count, _COARSE_LEVELS)
    for senses in map(lexicon.sense_uses, range(lexicon.entry_count)):
        if len(senses) > 1:
            levels[list(senses)] = _FINE_LEVELS
    return levels[lexicon.entry_count :]
