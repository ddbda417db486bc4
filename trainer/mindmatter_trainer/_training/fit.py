"""Fine-tuning on Lightning, with the best epoch chosen on dev and a checkpoint to resume from."""

import logging
import math
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import RichProgressBar
from pytorch_lightning.plugins.environments import LightningEnvironment

from mindmatter._bundle.tasks import heads_of

from .._progress import STDERR, say
from .batches import Batches
from .examples import Examples
from .network import DEVICE, Network, fast_bfloat16

logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
logging.getLogger("lightning_fabric").setLevel(logging.ERROR)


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
        groups = [
            {"params": self.network.encoder.parameters()},
            {"params": self.network.heads.parameters(), "lr": recipe.learning_rate * recipe.head_rate_factor},
        ]
        kind = torch.optim.Adam if recipe.optimizer == "adam" else torch.optim.AdamW
        optimizer = kind(groups, lr=recipe.learning_rate, weight_decay=recipe.weight_decay, foreach=True)

        def factor(step: int) -> float:
            if recipe.schedule == "step":
                return 1 if step < math.ceil(self._epochs / 2) * self._steps else 0.1
            return min((step + 1) / (0.06 * total + 1), (total - step) / (0.94 * total))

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
    checkpoint = folder / "last.ckpt" if folder else None
    resume = checkpoint if checkpoint and checkpoint.exists() else None
    if resume:
        say(f"Resuming from {resume}")
    callbacks: list[pl.Callback] = []
    if folder:
        callbacks.append(pl.callbacks.ModelCheckpoint(folder, "last", enable_version_counter=False))
        if STDERR.is_terminal:
            callbacks.append(RichProgressBar(console_kwargs={"stderr": True}))
    with warnings.catch_warnings(action="ignore"):
        pl.Trainer(
            accelerator=DEVICE,
            devices=1,
            precision="bf16-mixed" if fast_bfloat16() else "32-true",
            max_epochs=epochs,
            gradient_clip_val=recipe.clip,
            callbacks=callbacks,
            plugins=[LightningEnvironment()],  # one process, even inside a SLURM or MPI job
            logger=False,
            enable_checkpointing=folder is not None,
            enable_progress_bar=len(callbacks) > 1,
            enable_model_summary=False,
        ).fit(module, batches, ckpt_path=resume, weights_only=True)
    network.load_state_dict(module.best["weights"])
    return module.best["scores"]
