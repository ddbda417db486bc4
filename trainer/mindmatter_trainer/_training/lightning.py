"""What every training loop shares: Lightning's set-up, and a checkpoint that a kill cannot cut."""

import logging
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import RichProgressBar
from pytorch_lightning.plugins.environments import LightningEnvironment
from pytorch_lightning.plugins.io import TorchCheckpointIO

from mindmatter._io.files import replacing

from .._progress import STDERR, say, step_watcher
from .network import DEVICE, fast_bfloat16

logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
logging.getLogger("lightning_fabric").setLevel(logging.ERROR)

CHECKPOINT = "last.ckpt"


class _WholeCheckpoints(TorchCheckpointIO):
    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path), "wb") as file:
            torch.save(checkpoint, file)


class _TellSteps(pl.Callback):
    def on_train_batch_end(self, trainer: pl.Trainer, *_: Any) -> None:
        step_watcher.get()(trainer.global_step, int(trainer.num_training_batches) * (trainer.max_epochs or 1))


def warm_up_and_decay(step: int, total: int) -> float:
    """The share of the full learning rate: up for 6% of the steps, then down to nothing."""
    return min((step + 1) / (0.06 * total + 1), (total - step) / (0.94 * total))


def scheduled(optimizer: torch.optim.Optimizer, steps: int) -> dict[str, Any]:
    """What `configure_optimizers` returns, for rates that warm up and decay over `steps`."""
    rates = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda step: warm_up_and_decay(step, steps))
    return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rates, "interval": "step"}}


def run_epochs(module: pl.LightningModule, batches: Any, epochs: int, clip: float, folder: Path | None) -> None:
    """With a `folder`, each epoch is saved there, progress is shown, and an earlier run is resumed."""
    resume = folder / CHECKPOINT if folder and (folder / CHECKPOINT).exists() else None
    if resume:
        say(f"Resuming from {resume}")
    callbacks: list[pl.Callback] = [_TellSteps()]
    if folder:
        callbacks.append(pl.callbacks.ModelCheckpoint(folder, Path(CHECKPOINT).stem, enable_version_counter=False))
    shows_bar = folder is not None and STDERR.is_terminal
    if shows_bar:
        callbacks.append(RichProgressBar(console_kwargs={"stderr": True}))
    with warnings.catch_warnings(action="ignore"):
        pl.Trainer(
            accelerator=DEVICE,
            devices=1,
            precision="bf16-mixed" if fast_bfloat16() else "32-true",
            max_epochs=epochs,
            gradient_clip_val=clip,
            callbacks=callbacks,
            plugins=[LightningEnvironment(), _WholeCheckpoints()],  # one process, even inside a SLURM or MPI job
            logger=False,
            enable_checkpointing=folder is not None,
            enable_progress_bar=shows_bar,
            enable_model_summary=False,
        ).fit(module, batches, ckpt_path=resume, weights_only=True)
