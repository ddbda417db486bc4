"""Fewer feed-forward units in an encoder, which are two thirds of its arithmetic."""

from collections.abc import Sequence
from typing import Any

import torch
from scipy import linalg
from torch import nn

from mindmatter._inference.engine import length_batches, pad

_SAMPLE, _BATCH_TOKENS = 1200, 2000
_DAMPING = 1e-3


@torch.no_grad()
def narrow(encoder: Any, units: int, inputs: Sequence[list[int]]) -> None:
    """Each layer keeps the units that say most on `inputs`, and these are fitted to stand in for the rest."""
    encoder.cpu().eval()
    inputs = inputs[:: 1 + len(inputs) // _SAMPLE]
    batches = [pad([inputs[one] for one in some]) for some in length_batches(list(map(len, inputs)), _BATCH_TOKENS)]
    masks = [torch.from_numpy(batch["attention_mask"]) for batch in batches]
    states = [encoder.embeddings(torch.from_numpy(batch["input_ids"])) for batch in batches]
    for layer in encoder.encoder.layer:
        mixed = [
            layer.attention(some, encoder.get_extended_attention_mask(mask, mask.shape))[0]
            for some, mask in zip(states, masks, strict=True)
        ]
        real = torch.vstack([some[mask.bool()] for some, mask in zip(mixed, masks, strict=True)])
        _keep(units, layer.intermediate.dense, layer.output.dense, layer.intermediate(real))
        states = list(map(layer.feed_forward_chunk, mixed))
    encoder.config.intermediate_size = units


def _keep(units: int, up: nn.Linear, down: nn.Linear, activations: torch.Tensor) -> None:
    mean, covariance = activations.mean(0), activations.T.cov().double()
    covariance += _DAMPING * covariance.diag().mean() * torch.eye(len(covariance))
    # Pivoting takes, at each step, the unit that adds most to what those before it explain.
    _, order = linalg.qr(torch.linalg.cholesky(covariance).T * down.weight.norm(dim=0), mode="r", pivoting=True)
    kept = torch.from_numpy(order[:units]).long()
    weight = down.weight @ torch.linalg.solve(covariance[kept][:, kept], covariance[kept]).T.float()
    down.bias.data += down.weight @ mean - weight @ mean[kept]
    up.weight, up.bias, down.weight = map(nn.Parameter, (up.weight[kept], up.bias[kept], weight))
