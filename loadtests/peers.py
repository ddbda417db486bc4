"""The servers that ours is compared with."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from pathlib import Path

from mindmatter._bundle.bundle import open_bundle
from mindmatter_trainer._data.definitions import load_recipe

from .processes import Server, free_ports, running

ROOT = Path(__file__).resolve().parent.parent


@contextmanager
def bare_uvicorn(folder: Path, body: str) -> Iterator[Server]:
    [port], log = free_ports(1), folder / "bare.log"
    options = ["--host", "127.0.0.1", "--port", port, "--no-access-log", "--lifespan", "off"]
    arguments = [sys.executable, "-m", "uvicorn", "loadtests.bare:app", *options]
    with running(arguments, log, cwd=ROOT, env=os.environ | {"BARE_BODY": body}) as process:
        yield Server(process, log, port)


@contextmanager
def infinity(folder: Path, engine: str, layers: int) -> Iterator[Server]:
    """Infinity with that many of MiniLM's layers, and our token limit. Its head is untrained, which costs the same."""
    [port], log = free_ports(1), folder / f"infinity-{engine}-{layers}.log"
    options = [
        "--engine",
        engine,
        "--device",
        "cpu",
        "--no-bettertransformer",
        "--no-model-warmup",
        "--log-level",
        "warning",
    ]
    # Its ONNX engine finds a local model only in its working folder.
    where = ["--model-id", ".", "--served-model-name", "peer", "--host", "127.0.0.1", "--port", port]
    arguments = [ROOT / ".venv-peer/bin/infinity_emb", "v2", *options, *where]
    with running(arguments, log, cwd=_encoder(folder, layers), env=os.environ | {"DO_NOT_TRACK": "1"}) as process:
        yield Server(process, log, port, probe="/health")


@cache
def _encoder(folder: Path, layers: int) -> Path:
    """For both of Infinity's engines."""
    from optimum.exporters.onnx import main_export
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    manifest, model, base = open_bundle().manifest, folder / f"encoder-{layers}", load_recipe("default").base
    labels = dict(enumerate(manifest.tasks[0].labels))
    network = AutoModelForSequenceClassification.from_pretrained(base, id2label=labels, num_hidden_layers=layers)
    network.save_pretrained(model)
    AutoTokenizer.from_pretrained(base, model_max_length=manifest.input.max_tokens).save_pretrained(model)
    with redirect_stdout(sys.stderr):
        main_export(str(model), model, task="text-classification", do_validation=False)
    return model
