"""`make linker`, on tiny real BERTs."""

import json
import shutil

import numpy as np
import pytest
from transformers import BertModel

from mindmatter import InputError
from mindmatter._inference.engine import Engine
from mindmatter._inference.plans import run_plan
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._text.linker import Linker
from mindmatter._text.words import windows
from mindmatter_trainer._linker.export import export_linker
from mindmatter_trainer._linker.fit import fit
from mindmatter_trainer._linker.recipe import LinkerRecipe

SENSES = {"blue cold": "cold.a.01", "angry cold": "cold.a.02"}


def test_a_student_learns_unmarked_words_from_its_teacher(tmp_path, tiny_base):
    def marked(name, words_of):
        lines = (json.dumps({"text": text, "words": words_of(text)}) + "\n" for text in [*SENSES] * 20)
        (tmp_path / name).write_text("".join(lines))
        return [tmp_path / name]

    teacher = shutil.copytree(tiny_base, tmp_path / "teacher")
    BertModel.from_pretrained(tiny_base, num_hidden_layers=3).save_pretrained(teacher)
    rates = {"learning_rate": 0.003, "head_rate": 0.03, "sense_rate": 0.03}
    recipe = LinkerRecipe(
        width=8,
        batch_tokens=40,
        hard_words=marked("a.jsonl", lambda text: [[len(text) - 4, SENSES[text]]]),
        contrasts=marked("b.jsonl", lambda text: []),
        stages=[
            {"base": str(teacher), "layers": 2, "frozen_layers": 1, "passes": {"written": 20}, **rates},
            {"base": str(tiny_base), "feed_forward": 16, "passes": {"contrasts": 20}, "taught": 1, **rates},
        ],
    )
    lexicon, first = load_lexicon(), tmp_path / "run/stage-1"
    first.mkdir(parents=True)
    np.save(
        first / "glosses.npy", np.random.default_rng(0).normal(0, 0.1, (lexicon.row_count - lexicon.entry_count, 32))
    )
    export_linker(*fit(recipe, tmp_path / "run"), recipe, tmp_path / "linker")

    linker = Linker(tmp_path / "linker")
    engine = Engine(linker.graphs, "cpu")
    for text, synset in SENSES.items():
        links = run_plan(linker.link(list(windows(text))), lambda work: engine.run(work.inputs))
        assert lexicon.synset(links.words[-1].sense).name == synset
    with pytest.raises(InputError, match="another recipe"):
        fit(recipe.model_copy(update={"seed": 1}), tmp_path / "run")
