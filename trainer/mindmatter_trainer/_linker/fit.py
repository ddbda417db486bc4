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
from .._training.lightning import run_epochs, warm_up_and_decay
from .._training.network import freeze_layers, load_base
from . import sources
from .batches import Rounds, schedule, to_examples
from .glosses import gloss_vectors
from .network import LinkerNetwork
from .recipe import LinkerRecipe

_STEPS_A_ROUND = 150


class _Module(pl.LightningModule):
    def __init__(self, network: LinkerNetwork, recipe: LinkerRecipe, rounds: Rounds) -> None:
        super().__init__()
        self.network, self._recipe, self._rounds = network, recipe, rounds
        rounds.current = lambda: self.current_epoch

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(self._recipe.seed * 1000 + self.current_epoch)
        self.network.train()
        self._loss, self._words = 0.0, 0

    def training_step(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        loss, words = self.network.loss(batch), len(batch["places"])
        self._loss, self._words = self._loss + loss.item(), self._words + words
        return loss / self._recipe.batch_tokens  # not by the words, or a batch with few would count for too much

    def on_train_epoch_end(self) -> None:
        say(f"Round {self.current_epoch + 1} of {self._rounds.count}: loss {self._loss / self._words:.3f}")

    def configure_optimizers(self) -> Any:
        network, recipe, total = self.network, self._recipe, self._rounds.count * len(self._rounds)
        heads = [value for name, value in network.named_parameters() if not name.startswith(("encoder", "senses.own"))]
        groups = [
            {"params": network.encoder.encoder.parameters(), "lr": recipe.learning_rate},
            {"params": heads, "lr": recipe.head_rate},
            {"params": [network.senses.own], "lr": recipe.sense_rate, "weight_decay": 0.1, "eps": 1e-5},
        ]
        optimizer = torch.optim.AdamW(groups, weight_decay=0.01, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: warm_up_and_decay(step, total))
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rates, "interval": "step"}}


def fit(recipe: LinkerRecipe, folder: Path) -> tuple[LinkerNetwork, str]:
    """The network and its tokenizer's JSON."""
    _claim(folder, recipe)
    encoder, tokenizer = load_base(recipe.base)
    tokenizer_json, finder = tokenizer.backend_tokenizer.to_str(), Finder(load_lexicon())
    freeze_layers(encoder, recipe.frozen_layers)
    torch.manual_seed(recipe.seed)
    network = LinkerNetwork(encoder, gloss_vectors(encoder, tokenizer_json, folder), recipe.width)
    documents = chain(
        sources.semcor() if "semcor" in recipe.passes else (),
        sources.examples(finder) if "examples" in recipe.passes else (),
        sources.labelled(recipe.reviews, "reviews"),
        sources.labelled(recipe.contrasts, "contrasts"),
    )
    examples = to_examples(documents, finder, Pieces(tokenizer_json))
    for source, some in examples.items():
        say(f"{source}: {sum(len(one.questions) for one in some):,} words in {len(some):,} windows")
    rounds = Rounds(schedule(examples, recipe), _STEPS_A_ROUND)
    run_epochs(_Module(network, recipe, rounds), rounds, rounds.count, 0, folder)
    return network.eval(), tokenizer_json


def _claim(folder: Path, recipe: LinkerRecipe) -> None:
    record = folder / "recipe.txt"
    content = f"{load_lexicon().synsets_fingerprint} {recipe.model_dump_json(exclude={'content_bias'})}"
    if record.exists() and record.read_text("utf-8") != content:
        raise InputError(f"{folder} holds a run with another recipe or lexicon. Choose another folder, or delete it.")
    with replacing(record) as file:
        file.write(content)
