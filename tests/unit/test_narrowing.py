"""Narrowing an encoder's feed-forward layers."""

import torch
from transformers import BertModel

from mindmatter_trainer._training.narrowing import narrow


@torch.no_grad()
def test_units_that_repeat_others_go_without_loss(tiny_base):
    torch.manual_seed(0)
    encoder, ids = BertModel.from_pretrained(tiny_base), torch.randint(5, 40, (60, 12))
    [layer] = encoder.encoder.layer
    layer.intermediate.dense.weight.normal_()[1::2] = layer.intermediate.dense.weight[::2]
    layer.output.dense.weight.normal_()
    before = encoder(ids[50:])[0]
    narrow(encoder, 16, ids[:50].tolist())
    assert layer.output.dense.weight.shape == (32, 16)
    assert (encoder(ids[50:])[0] - before).norm() < 0.01 * before.norm()  # the fit is damped
