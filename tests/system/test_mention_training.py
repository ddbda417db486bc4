"""The encoder of `make mentions`, on one real layer."""

import itertools

import onnx
import pytest
import spacy

from mindmatter._text.linker import load_linker
from mindmatter_trainer._mention_trainer import fit_encoder as fitting
from mindmatter_trainer._mention_trainer.marked import Marked
from mindmatter_trainer._mentions import encoder
from mindmatter_trainer._training import lightning
from mindmatter_trainer._training.bert_graph import read_bert


@pytest.fixture(autouse=True)
def one_layer(monkeypatch):
    base = read_bert(onnx.load(load_linker().graphs.exact))
    base.encoder.layer, base.config.num_hidden_layers = base.encoder.layer[:1], 1
    monkeypatch.setattr(fitting, "load_base", lambda _: (base, None))


def test_the_encoder_trains_in_bfloat16(tmp_path, monkeypatch):
    monkeypatch.setattr(lightning, "fast_bfloat16", lambda: True)
    fitting.fit_encoder([Marked(text="stale bun", words=[(0, -1, [6])])], tmp_path / "run", tmp_path / "mentions.onnx")
    assert [output.name for output in onnx.load(tmp_path / "mentions.onnx").graph.output] == ["pieces"]


def test_an_exported_encoder_finds_the_opinion_and_its_thing(tmp_path, monkeypatch):
    marked = [
        Marked(text=f"{other} and {word} {thing}", words=[(8, sign, [len(word) + 9])])
        for other, thing in itertools.permutations(["tea", "ham", "pie", "jam", "rum"], 2)
        for word, sign in (("stale", -1), ("lovely", 1))
    ]
    fitting.fit_encoder(marked * 40, tmp_path / "run", tmp_path / "mentions.onnx")

    monkeypatch.setattr(encoder, "PATH", tmp_path / "mentions.onnx")
    monkeypatch.setattr(encoder, "load_encoder", encoder.load_encoder.__wrapped__)
    sentence = spacy.blank("en")("Well. egg and stale bun")[2:]
    egg, _, stale, bun = sentence
    encoded = encoder.encode(sentence)
    assert [encoded.of_word(one).argmax() for one in sentence] == [0, 0, 3, 0]
    assert encoded.of_pair(stale, bun) > 0.5 > encoded.of_pair(stale, egg)
