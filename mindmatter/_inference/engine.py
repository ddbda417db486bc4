"""The live path: token ids to a model's output on ONNX Runtime, on CUDA when that really works."""

import logging
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
import onnxruntime as ort

from .._bundle.assets import Graphs
from .._cores import usable_cores
from .._errors import DeviceError
from .plans import Outputs

Device = Literal["auto", "cuda", "cpu"]

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
BATCH_TOKENS = {CPU: 256, CUDA: 32768}
_TOKENS_A_CALL = 24  # what a call costs a CPU, apart from its inputs
_OUT_OF_MEMORY = ("out of memory", "failed to allocate", "alloc_failed", "available memory")
_WARM_UP = [[2, 4, 1, 3], [2, 1, 4, 4, 1, 4, 3], [2, 3]]  # ids that any vocabulary has

log = logging.getLogger("mindmatter")


@cache
def _share_one_arena() -> None:
    """Or each model would keep the memory of its largest batch."""
    memory = ort.OrtMemoryInfo("Cpu", ort.OrtAllocatorType.ORT_ARENA_ALLOCATOR, 0, ort.OrtMemType.DEFAULT)
    ort.create_and_register_allocator(memory, ort.OrtArenaCfg(0, -1, -1, -1))


def open_session(model: Path, provider: str) -> Any:
    options = ort.SessionOptions()
    options.intra_op_num_threads = (
        1  # cores that share a batch wait for each other at every node, so each takes its own
    )
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # no two batches have the same shape
    _share_one_arena()
    options.add_session_config_entry("session.use_env_allocators", "1")
    # Expand stored int8 weights once. ONNX Runtime would otherwise quantize activations with one scale for a batch.
    options.add_session_config_entry("session.disable_quant_qdq", "1")
    if provider == CUDA:
        if CUDA not in ort.get_available_providers():
            raise DeviceError("ONNX Runtime has no CUDA provider")
        with redirect_stdout(sys.stderr):  # its notes would land in the user's CSV or JSON
            ort.preload_dlls()
        providers: list[Any] = [(CUDA, {"use_tf32": 0}), CPU]
    else:
        providers = [CPU]
    session = ort.InferenceSession(model, options, providers=providers)
    session.disable_fallback()  # ONNX Runtime's own would be silent
    return session


class Engine:
    """Runs one model. Threads may share it."""

    def __init__(
        self, graphs: Graphs, device: Device = "auto", threads: int = 0, on_fallback: Callable[[], None] = lambda: None
    ) -> None:
        self._graphs, self._threads, self._on_fallback = graphs, threads or usable_cores(), on_fallback
        self._cpu = self._session = open_session(graphs.fast, CPU)
        self.provider = CPU
        self._call(self._cpu, _WARM_UP)
        if device == "cpu":
            return
        try:
            self._session, self.provider = self._checked_cuda_session(), CUDA
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            if device == "cuda":
                raise DeviceError(
                    f"CUDA is not usable: {error}. See docs/gpu.md, or use the device auto or cpu."
                ) from error
            log.info("Using the CPU, because CUDA is not usable: %s", error)

    @property
    def lanes(self) -> int:
        """How many batches to run at once."""
        return self._threads if self.provider == CPU else 1

    @property
    def padding_slack(self) -> int:
        """Padding worth adding to a batch to spare another call. Our 8-bit graphs pad only for attention."""
        is_cheap = self.provider == CUDA or self._graphs.fast != self._graphs.exact
        return BATCH_TOKENS[self.provider] if is_cheap else _TOKENS_A_CALL

    def _checked_cuda_session(self) -> Any:
        exact = self._graphs.exact
        session = open_session(exact, CUDA)
        # A missing CUDA library only warns, so ask the session what it got.
        if CUDA not in session.get_providers():
            raise DeviceError("ONNX Runtime has no working CUDA provider")
        reference = self._cpu if exact == self._graphs.fast else open_session(exact, CPU)
        found, expected = (np.vstack(self._call(one, _WARM_UP)) for one in (session, reference))
        if not (gap := np.abs(found - expected).max() / max(1, np.abs(expected).max())) <= 1e-4:
            raise DeviceError(f"its warm-up scores differ from the CPU's by {gap:.2g}")
        return session

    def _call(self, session: Any, batch: Sequence[list[int]]) -> Outputs:
        output = np.hstack(session.run(None, pad(batch))[: self._graphs.outputs])
        return (
            np.split(output, np.cumsum([len(ids) for ids in batch[:-1]], dtype=int))
            if self._graphs.per_token
            else list(output)
        )

    def run(self, batch: Sequence[list[int]]) -> Outputs:
        """One batch of token ids. If the GPU fails, this and all later batches go to the CPU."""
        session = self._session
        try:
            return self._call(session, batch)
        except Exception as error:
            if session is self._cpu:
                raise
            if len(batch) > 1 and any(sign in str(error).lower() for sign in _OUT_OF_MEMORY):
                half = len(batch) // 2
                return self.run(batch[:half]) + self.run(batch[half:])
            log.warning("The GPU failed, so the CPU takes over: %s", error)
            self._session, self.provider = self._cpu, CPU
            self._on_fallback()
            return self.run_sorted(batch)

    def run_sorted(self, inputs: Sequence[list[int]]) -> Outputs:
        """Any number of inputs, in batches of similar length."""
        batches = list(length_batches([len(ids) for ids in inputs], BATCH_TOKENS[self.provider]))
        with ThreadPoolExecutor(self.lanes) as lanes:
            each = lanes.map if min(self.lanes, len(batches)) > 1 else map
            found = each(self.run, [[inputs[index] for index in batch] for batch in batches])
            outputs = dict(zip(chain.from_iterable(batches), chain.from_iterable(found), strict=True))
        return [outputs[index] for index in range(len(inputs))]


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
