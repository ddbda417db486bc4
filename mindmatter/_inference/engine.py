"""The live path: text to probabilities on ONNX Runtime, on CUDA when that really works."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime as ort

from .._bundle.bundle import MODEL
from .._errors import DeviceError
from .tokens import Tokens

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
BATCH_TOKENS = {CPU: 768, CUDA: 32768}
# Padding worth adding to a batch to spare another call. A CPU call costs about as much as this many tokens.
PADDING_SLACK = {CPU: 24, CUDA: BATCH_TOKENS[CUDA]}
_OUT_OF_MEMORY = ("out of memory", "failed to allocate", "alloc_failed", "available memory")
_WARM_UP = ["calm: not agitated", "damp: slightly wet; a little moist to the touch", "ponder"]

log = logging.getLogger("mindmatter")


def open_session(model: Path, provider: str, threads: int) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Expand int8 weights once and compute in fp32. Int8 activations would make a score
    # depend on the other inputs of its batch, by as much as 0.14.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    # Spinning after a call would take the cores from request handling and from other workers.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    if provider == CUDA and CUDA in ort.get_available_providers():
        ort.preload_dlls()
        providers: list[Any] = [(CUDA, {"use_tf32": 0}), CPU]
    else:
        providers = [CPU]
    session = ort.InferenceSession(model, options, providers=providers)
    session.disable_fallback()  # ONNX Runtime's own would be silent
    return session


class Engine:
    def __init__(
        self,
        folder: Path,
        tokens: Tokens,
        device: Literal["auto", "cuda", "cpu"] = "auto",
        threads: int = 0,
        on_fallback: Callable[[], None] = lambda: None,
    ) -> None:
        self.tokens = tokens
        self._on_fallback = on_fallback
        self._cpu = self._session = open_session(folder / MODEL, CPU, threads)
        self.provider = CPU
        warm_up, _ = tokens.encode(_WARM_UP)
        expected = _call(self._cpu, warm_up)
        self.width: int = expected.shape[1]
        if device == "cpu":
            return
        try:
            session = open_session(folder / MODEL, CUDA, threads)
            # A missing CUDA library only warns, so ask the session what it got.
            if CUDA not in session.get_providers():
                raise DeviceError("ONNX Runtime has no working CUDA provider")
            if not (gap := np.abs(_call(session, warm_up) - expected).max()) <= 1e-4:
                raise DeviceError(f"its warm-up scores differ from the CPU's by {gap:.2g}")
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            if device == "cuda":
                raise DeviceError(
                    f"CUDA is not usable: {error}. See docs/gpu.md, or use the device auto or cpu."
                ) from error
            log.info("Using the CPU, because CUDA is not usable: %s", error)
        else:
            self._session, self.provider = session, CUDA

    def run(self, batch: Sequence[list[int]]) -> np.ndarray:
        """Score one batch of token ids. If the GPU fails, this and all later batches go to the CPU."""
        session = self._session
        try:
            return _call(session, batch)
        except Exception as error:
            if session is self._cpu:
                raise
            if len(batch) > 1 and any(sign in str(error).lower() for sign in _OUT_OF_MEMORY):
                half = len(batch) // 2
                return np.vstack([self.run(batch[:half]), self.run(batch[half:])])
            log.warning("The GPU failed, so the CPU takes over: %s", error)
            self._session, self.provider = self._cpu, CPU
            self._on_fallback()
            return self.run_sorted(batch)

    def run_sorted(self, inputs: Sequence[list[int]]) -> np.ndarray:
        """Score any number of inputs, in batches of similar length."""
        scores = np.empty((len(inputs), self.width), np.float32)
        for batch in length_batches([len(ids) for ids in inputs], BATCH_TOKENS[self.provider]):
            scores[batch] = self.run([inputs[index] for index in batch])
        return scores

    def score(self, texts: Sequence[str]) -> np.ndarray:
        return self.run_sorted(self.tokens.encode(texts)[0])


def length_batches(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indices, longest first, in batches of at most `budget` padded tokens."""
    order = sorted(range(len(lengths)), key=lambda index: -lengths[index])
    start = 0
    while start < len(order):
        size = max(1, budget // lengths[order[start]])
        yield order[start : start + size]
        start += size


def pad(batch: Sequence[list[int]]) -> dict[str, np.ndarray]:
    """The model's inputs. The mask hides padding, so its token id does not matter."""
    ids = np.zeros((len(batch), max(map(len, batch))), np.int64)
    mask = np.zeros_like(ids)
    for row, tokens in enumerate(batch):
        ids[row, : len(tokens)] = tokens
        mask[row, : len(tokens)] = 1
    return {"input_ids": ids, "attention_mask": mask}


def _call(session: Any, batch: Sequence[list[int]]) -> np.ndarray:
    return session.run(None, pad(batch))[0]
