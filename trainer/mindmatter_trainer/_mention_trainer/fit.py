"""From examples to one of the mention model's networks."""

from collections import Counter
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, TensorDataset

from .._mentions.model import Network
from .._training.lightning import run_epochs, scheduled
from .marked import Examples

_WIDTH, _EPOCHS, _BATCH, _RATE = 96, 8, 512, 6e-3
_FEWEST_STEPS = 400
_FEWEST_USES = 3  # of a cue
_CUE_DROPOUT, _DROPOUT = 0.25, 0.3


class _Module(pl.LightningModule):
    def __init__(self, cues: int, places: int, classes: int, steps: int) -> None:
        super().__init__()
        self.cues = nn.EmbeddingBag(cues + 1, _WIDTH, mode="sum", padding_idx=cues)
        nn.init.normal_(self.cues.weight, std=0.02)
        self.vector, self.output = nn.Linear(places, _WIDTH, bias=False), nn.Linear(_WIDTH, classes, bias=False)
        self._steps = steps

    def training_step(self, batch: list[torch.Tensor]) -> torch.Tensor:
        rows, vectors, classes = batch
        kept = nn.functional.dropout(torch.ones_like(rows, dtype=torch.float32), _CUE_DROPOUT)
        hidden = self.cues(rows, per_sample_weights=kept) + self.vector(nn.functional.dropout(vectors, _DROPOUT))
        return nn.functional.cross_entropy(self.output(nn.functional.dropout(hidden.relu(), _DROPOUT)), classes)

    def configure_optimizers(self) -> Any:
        optimizer = torch.optim.AdamW(self.parameters(), _RATE, weight_decay=0.6, eps=1e-4, fused=True)
        return scheduled(optimizer, self._steps)


def fit(examples: Examples) -> Network:
    uses = Counter(cue for some in examples.cues for cue in set(some))
    known = {cue: row for row, cue in enumerate(sorted(cue for cue in uses if uses[cue] >= _FEWEST_USES))}
    bags = [torch.tensor(sorted({known[cue] for cue in some if cue in known})) for some in examples.cues]
    rows = nn.utils.rnn.pad_sequence(bags, batch_first=True, padding_value=len(known))
    vectors, classes = torch.tensor(np.array(examples.vectors)), torch.tensor(examples.classes)
    torch.manual_seed(0)
    data = TensorDataset(rows, vectors, classes)
    batches = DataLoader(data, None, sampler=BatchSampler(RandomSampler(data), _BATCH, drop_last=False))
    epochs = max(_EPOCHS, _FEWEST_STEPS // len(batches))
    module = _Module(len(known), vectors.shape[1], int(classes.max()) + 1, epochs * len(batches))
    run_epochs(module, batches, epochs, 0, None)
    weights = torch.vstack([module.cues.weight[:-1], module.vector.weight.T])
    return Network(np.array(list(known)), weights.numpy(force=True), module.output.weight.T.numpy(force=True))
