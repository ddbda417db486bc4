"""From marked sentences to the mention model's encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import nn
from torch.utils.data import DataLoader

from mindmatter._inference.engine import length_batches, pad
from mindmatter._io.files import replacing

from .._mentions.encoder import EMBEDDINGS, PARTS, distances, load_tokenizer
from .._mentions.model import SIGNS
from .._progress import say
from .._training.bert_graph import BertGraph
from .._training.lightning import run_epochs, scheduled
from .._training.narrowing import narrow
from .._training.network import load_base
from .marked import Marked

_BASE = "sentence-transformers/all-MiniLM-L6-v2"  # the linker's, whose embeddings it reads
_FEED_FORWARD, _EPOCHS, _BATCH_TOKENS = 768, 4, 600
_RATE, _HEAD_RATE = 2e-4, 1e-3


@dataclass(frozen=True)
class _Example:
    ids: list[int]
    words: list[tuple[int, int, list[int]]]  # each one's piece, its class and its things' pieces


def _to_example(marked: Marked) -> _Example:
    encoding = load_tokenizer().encode(marked.text)
    piece_at = encoding.char_to_token
    words = [
        (piece, 1 + SIGNS.index(sign), [*filter(None, map(piece_at, things))])
        for start, sign, things in marked.words
        if (piece := piece_at(start))
    ]
    return _Example(encoding.ids, words)


def _tensors(batch: Sequence[_Example]) -> dict[str, torch.Tensor]:
    arrays = pad([one.ids for one in batch])
    count, length = arrays["input_ids"].shape
    classes, things = np.zeros((count, length), np.int64), np.zeros((count, length, length), np.float32)
    for row, one in enumerate(batch):
        for piece, number, its_things in one.words:
            classes[row, piece], things[row, piece, its_things] = number, 1
    arrays |= {"classes": classes, "things": things, "distances": distances(length)}
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


class _Module(pl.LightningModule):
    def __init__(self, encoder: Any, steps: int) -> None:
        super().__init__()
        self.encoder, self.head, self._steps = encoder, nn.Linear(encoder.config.hidden_size, sum(PARTS)), steps
        nn.init.normal_(self.head.weight, std=0.02)
        encoder.embeddings.word_embeddings.requires_grad_(False)
        encoder.pooler = None
        self.train()

    def training_step(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        is_real, right = batch["attention_mask"].bool(), batch["classes"]
        states = self.encoder(batch["input_ids"], batch["attention_mask"])[0]
        classes, by_distance, wanted, offered = self.head(nn.functional.dropout(states, 0.1)).split(PARTS, dim=2)
        fits = wanted @ offered.mT + by_distance.gather(2, batch["distances"].expand(len(right), -1, -1))
        asked = (right > 0)[:, :, None] & is_real[:, None, :]
        of_words = nn.functional.cross_entropy(classes[is_real], right[is_real], reduction="sum")
        of_pairs = nn.functional.binary_cross_entropy_with_logits(fits[asked], batch["things"][asked], reduction="sum")
        return (of_words + of_pairs) / _BATCH_TOKENS

    def on_train_epoch_end(self) -> None:
        say(f"Epoch {self.current_epoch + 1} of {_EPOCHS}")

    def configure_optimizers(self) -> Any:
        groups = [{"params": self.encoder.parameters()}, {"params": self.head.parameters(), "lr": _HEAD_RATE}]
        optimizer = torch.optim.AdamW(groups, _RATE, weight_decay=0.05, foreach=True)  # Lightning clips no fused one
        return scheduled(optimizer, self._steps)


def fit_encoder(marked: Sequence[Marked], run: Path, out: Path) -> None:
    """It resumes in the folder `run`."""
    torch.manual_seed(0)
    examples = [_to_example(marked[number]) for number in torch.randperm(len(marked))]
    groups = length_batches([len(one.ids) for one in examples], _BATCH_TOKENS)
    batches: Any = [[examples[number] for number in group] for group in groups]
    encoder, _ = load_base(_BASE)
    narrow(encoder, _FEED_FORWARD, [one.ids for one in examples])
    module = _Module(encoder, _EPOCHS * len(batches))
    run_epochs(module, DataLoader(batches, None, shuffle=True, collate_fn=_tensors), _EPOCHS, 1, run)
    _export(module.cpu(), out)


def _export(module: _Module, out: Path) -> None:
    graph, weight, bias = BertGraph(module.encoder, int8=True), module.head.weight.T, module.head.bias
    product = graph.node("MatMul", graph.states, weight.numpy(force=True))
    graph.set_outputs({"pieces": graph.node("Add", product, bias.numpy(force=True))})
    for borrowed in [one for one in graph.graph.initializer if one.name.startswith(EMBEDDINGS)]:
        graph.graph.initializer.remove(borrowed)
    with replacing(out, "wb") as file:
        file.write(graph.model.SerializeToString())
