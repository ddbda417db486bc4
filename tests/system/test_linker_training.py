"""`make linker`, on tiny real BERTs."""

import json
import shutil

import numpy as np
import pytest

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

    student = shutil.copytree(tiny_base, tmp_path / "student")
    rates = {"learning_rate": 0.003, "head_rate": 0.03, "sense_rate": 0.03}
    recipe = LinkerRecipe(
        width=8,
        batch_tokens=40,
        reviews=marked("a.jsonl", lambda text: [{"start": len(text) - 4, "end": len(text), "synset": SENSES[text]}]),
        contrasts=marked("b.jsonl", lambda text: []),
        stages=[
            {"base": str(tiny_base), "passes": {"reviews": 20}, **rates},
            {"base": str(student), "passes": {"contrasts": 20}, "taught": 1, **rates},
        ],
    )
    lexicon, first = load_lexicon(), tmp_path / "run/stage-1"
    first.mkdir(parents=True)
    np.save(
        first / "glosses.npy", np.random.default_rng(0).normal(0, 0.1, (lexicon.row_count - lexicon.entry_count, 32))
    )
    export_linker(*fit(recipe, tmp_path / "run"), tmp_path / "linker", 0, {})

    linker = Linker(tmp_path / "linker")
    engine = Engine(linker.graphs, "cpu")
    for text, synset in SENSES.items():
        links = run_plan(linker.link(list(windows(text))), lambda work: engine.run(work.inputs))
        assert lexicon.synset(links.words[-1].sense).name == synset
    with pytest.raises(InputError, match="another recipe"):
        fit(recipe.model_copy(update={"seed": 1}), tmp_path / "run")
