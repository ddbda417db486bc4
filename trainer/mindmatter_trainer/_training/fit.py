"""Fine-tuning on Lightning, with the best epoch chosen on dev and a checkpoint to resume from."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch

from mindmatter._bundle.tasks import heads_of

from .._progress import say
from .batches import Batches
from .examples import Examples
from .lightning import run_epochs, warm_up_and_decay
from .network import Network


def dev_scores(network: Network, dev: Examples) -> dict[str, float]:
    """Cross entropy and accuracy over every label that dev has."""
    probabilities = network.probabilities([network.recipe.input.text(*one) for one in dev.inputs])
    right = []
    for head in heads_of(network.tasks).values():
        truth = dev.targets[:, head.columns]
        right += list((truth.argmax(1) == probabilities[:, head.columns].argmax(1))[truth.any(1)])
    loss = -(dev.targets * np.log(probabilities + 1e-9)).sum() / dev.targets.sum()
    return {"loss": round(float(loss), 5), "accuracy": round(float(np.mean(right)), 5)}


def merit(scores: dict[str, float], select: str) -> tuple[float, float]:
    """Higher is better. Loss breaks the ties that a small dev set gives in accuracy."""
    return (scores["accuracy"] if select == "accuracy" else 0, -scores["loss"])


class _Module(pl.LightningModule):
    def __init__(self, network: Network, dev: Examples, seed: int, epochs: int, steps: int, quiet: bool) -> None:
        super().__init__()
        self.network = network
        self._dev, self._seed, self._epochs, self._steps, self._quiet = dev, seed, epochs, steps, quiet
        self.best: dict[str, Any] = {}

    def on_train_epoch_start(self) -> None:
        torch.manual_seed(self._seed * 1000 + self.current_epoch)
        self.network.train()

    def training_step(self, batch: dict[str, torch.Tensor]) -> torch.Tensor:
        targets = batch.pop("targets")
        return -(targets * self.network(**batch)).sum() / len(targets)

    def on_train_epoch_end(self) -> None:
        scores, select = dev_scores(self.network, self._dev), self.network.recipe.select
        if not self.best or merit(scores, select) > merit(self.best["scores"], select):
            weights = {name: value.detach().cpu().clone() for name, value in self.network.state_dict().items()}
            self.best = {"scores": {**scores, "epoch": self.current_epoch + 1}, "weights": weights}
        if not self._quiet:
            epoch = f"Epoch {self.current_epoch + 1} of {self._epochs}"
            say(f"{epoch}: dev loss {scores['loss']:.4f}, accuracy {scores['accuracy']:.3f}")

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"] = self.best

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best = checkpoint["best"]

    def configure_optimizers(self) -> Any:
        recipe, total = self.network.recipe, self._epochs * self._steps
        weights = list(self.network.encoder.named_parameters())
        embedding_rate = recipe.learning_rate * recipe.embedding_rate_factor
        groups: list[dict[str, Any]] = [
            {"params": [value for name, value in weights if "word_embeddings" not in name]},
            {"params": [value for name, value in weights if "word_embeddings" in name], "lr": embedding_rate},
            {"params": self.network.heads.parameters(), "lr": recipe.learning_rate * recipe.head_rate_factor},
        ]
        if recipe.embedding_rate_factor == 1:  # two groups, as in the checkpoints of runs that set no such factor
            groups[:2] = [{"params": self.network.encoder.parameters()}]
        kind = torch.optim.Adam if recipe.optimizer == "adam" else torch.optim.AdamW
        fastest: Any = {"foreach" if recipe.clip else "fused": True}  # Lightning will not clip for a fused one
        optimizer = kind(groups, lr=recipe.learning_rate, weight_decay=recipe.weight_decay, **fastest)

        def factor(step: int) -> float:
            if recipe.schedule == "step":
                return 1 if step < math.ceil(self._epochs / 2) * self._steps else 0.1
            return warm_up_and_decay(step, total)

        schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, factor)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": schedule, "interval": "step"}}


def fit(network: Network, train: Examples, dev: Examples, seed: int, folder: Path | None) -> dict[str, float]:
    """Leave the best epoch's weights in `network` and return its dev scores.

    With a `folder`, each epoch is saved there and progress is shown.
    """
    recipe = network.recipe
    batches = Batches(network, train, seed, lambda: module.current_epoch)
    epochs = max(recipe.epochs, math.ceil(recipe.min_steps / len(batches)))
    module: _Module = _Module(network, dev, seed, epochs, len(batches), quiet=folder is None)
    run_epochs(module, batches, epochs, recipe.clip, folder)
    network.load_state_dict(module.best["weights"])
    return module.best["scores"]
