"""From a recipe to a trained linker, by way of a folder from which a killed run resumes."""

from itertools import chain
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch

from mindmatter._errors import InputError
from mindmatter._io.files import replacing
from mindmatter._lexicon.lexicon import load_lexicon
from mindmatter._text.candidates import Finder
from mindmatter._text.pieces import Pieces

from .._progress import say
from .._training.lightning import run_epochs, scheduled
from .._training.narrowing import narrow
from .._training.network import load_base
from . import sources
from .batches import Example, Rounds, only_marked, schedule, to_examples
from .frozen import with_states
from .glosses import gloss_vectors
from .network import LinkerNetwork, SenseVectors
from .recipe import LinkerRecipe, Stage
from .teaching import teacher_scores, with_answers

_STEPS_A_ROUND = 150


class _Module(pl.LightningModule):
    def __init__(self, network: LinkerNetwork, recipe: LinkerRecipe, stage: Stage, rounds: Rounds) -> None:
        super().__init__()
        self.network, self._recipe, self._stage, self._rounds = network, recipe, stage, rounds
        rounds.current = lambda: self.current_epoch

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(self._recipe.seed * 1000 + self.current_epoch)
        self.network.train()
        self._loss, self._words = 0.0, 0

    def training_step(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        loss, words = self.network.loss(batch, self._stage.taught), len(batch["places"])
        self._loss, self._words = self._loss + loss.item(), self._words + words
        return loss / self._recipe.batch_tokens  # not by the words, or a batch with few would count for too much

    def on_train_epoch_end(self) -> None:
        say(f"Round {self.current_epoch + 1} of {self._rounds.count}: loss {self._loss / self._words:.3f}")

    def configure_optimizers(self) -> Any:
        network, stage, total = self.network, self._stage, self._rounds.count * len(self._rounds)
        heads = [value for name, value in network.named_parameters() if not name.startswith(("encoder", "senses.own"))]
        groups = [
            {"params": network.encoder.encoder.parameters(), "lr": stage.learning_rate},
            {"params": heads, "lr": stage.head_rate},
            {"params": [network.senses.own], "lr": stage.sense_rate, "weight_decay": 0.1, "eps": 1e-5},
        ]
        optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
        return scheduled(optimizer, total)


def fit(recipe: LinkerRecipe, folder: Path) -> tuple[LinkerNetwork, str]:
    """The last stage's network, and its tokenizer's JSON."""
    networks, tokenizer_json = _networks(recipe, folder)
    examples = _examples(recipe, tokenizer_json)
    for number, stage in enumerate(recipe.stages, 1):
        say(f"Stage {number} of {len(recipe.stages)}: {stage.base}")
        network, its_folder = networks[stage.base], _claim(folder, recipe, number)
        used: dict[str, list[Example]] = {name: examples[name] for name in stage.passes}
        if stage.taught:
            teacher, teachers_folder = networks[recipe.stages[number - 2].base], _claim(folder, recipe, number - 1)
            for name, some in used.items():
                read = _as_read(teacher, some, teachers_folder, name)
                used[name] = with_answers(some, teacher_scores(teacher, read, its_folder / f"{name}.npy"))
        network.set_layers(stage.layers, stage.frozen_layers)
        if stage.feed_forward:
            narrow(network.encoder, stage.feed_forward, [one.ids for some in used.values() for one in some])
        used = {name: _as_read(network, some, its_folder, name) for name, some in used.items()}
        if not stage.taught:
            used = {name: only_marked(some) for name, some in used.items()}
        rounds = Rounds(schedule(used, recipe, stage), _STEPS_A_ROUND)
        run_epochs(_Module(network, recipe, stage, rounds), rounds, rounds.count, 0, its_folder)
    return network.eval(), tokenizer_json


def _as_read(network: LinkerNetwork, examples: list[Example], folder: Path, source: str) -> list[Example]:
    if not network.frozen_layers:
        return examples
    return with_states(network.encoder.cpu(), network.frozen_layers, examples, folder / f"{source}.states")


def _networks(recipe: LinkerRecipe, folder: Path) -> tuple[dict[str, LinkerNetwork], str]:
    """One for each base. They share the sense vectors and the tokenizer."""
    bases = {name: load_base(name) for name in dict.fromkeys(stage.base for stage in recipe.stages)}
    encoder, tokenizer = bases[recipe.stages[0].base]
    if any(other.get_vocab() != tokenizer.get_vocab() for _, other in bases.values()):
        raise InputError("The stages' encoders must have one vocabulary.")
    tokenizer_json = tokenizer.backend_tokenizer.to_str()
    glosses = gloss_vectors(encoder, tokenizer_json, _claim(folder, recipe, 1))
    torch.manual_seed(recipe.seed)
    senses = SenseVectors(glosses, recipe.width)
    return {name: LinkerNetwork(encoder, senses) for name, (encoder, _) in bases.items()}, tokenizer_json


def _examples(recipe: LinkerRecipe, tokenizer_json: str) -> dict[str, list[Example]]:
    wanted, finder = {source for stage in recipe.stages for source in stage.passes}, Finder(load_lexicon())
    hard_words = sources.read_hard_words(recipe.hard_words)
    documents = chain(
        sources.semcor() if wanted & {"semcor", "semcor_verbs"} else (),
        sources.examples(finder) if "examples" in wanted else (),
        sources.masc(hard_words) if "masc" in wanted else (),
        sources.written(hard_words),
        sources.labelled(recipe.reviews, "reviews"),
        sources.labelled(recipe.contrasts, "contrasts"),
    )
    examples = to_examples(documents, finder, Pieces(tokenizer_json))
    for source, some in examples.items():
        say(f"{source}: {sum(len(one.questions) for one in some):,} words in {len(some):,} windows")
    return examples


def _claim(folder: Path, recipe: LinkerRecipe, number: int) -> Path:
    """A stage's folder. A change to a later stage leaves it good."""
    record = folder / f"stage-{number}" / "recipe.txt"
    for_export = {"content_bias", "temperature"}
    so_far = recipe.model_copy(update={"stages": recipe.stages[:number]}).model_dump_json(exclude=for_export)
    content = f"{load_lexicon().synsets_fingerprint} {so_far}"
    if record.exists() and record.read_text("utf-8") != content:
        raise InputError(f"{record.parent} holds a run with another recipe or lexicon. Delete it and any later stage.")
    with replacing(record) as file:
        file.write(content)
    return record.parent
