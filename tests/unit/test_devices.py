"""Device choice and fallback. Faults are injected at the ONNX session, around the real model."""

import numpy as np
import onnxruntime
import pytest

from mindmatter import DeviceError
from mindmatter._inference import engine as _engine
from mindmatter._inference.engine import CPU, CUDA, Engine

INPUTS = [[101, *range(2000, 2000 + 2 * n), 102] for n in range(9)]


class FaultyGpu:
    def __init__(self, session):
        self.session, self.providers, self.sizes = session, [CUDA, CPU], []
        self.fault, self.fits, self.drift = None, 1000, 0

    def get_providers(self):
        return self.providers

    def run(self, names, inputs):
        if self.fault:
            raise RuntimeError(self.fault)
        if len(inputs["input_ids"]) > self.fits:
            raise RuntimeError("BFCArena: Failed to allocate memory for requested buffer")
        self.sizes.append(len(inputs["input_ids"]))
        return [self.session.run(names, inputs)[0] + self.drift]


@pytest.fixture(scope="module")
def graphs(classifier):
    """With the exact graph on both devices, their scores are equal."""
    return classifier._scorer.wordnet_graphs


@pytest.fixture(scope="module")
def cpu(graphs):
    return _engine.open_session(graphs.exact, CPU)


@pytest.fixture
def gpu(monkeypatch, cpu):
    gpu = FaultyGpu(cpu)
    monkeypatch.setattr(_engine, "open_session", lambda model, provider: gpu if provider == CUDA else cpu)
    return gpu


@pytest.fixture
def open_engine(graphs):
    return lambda device, **options: Engine(graphs, device, **options)


@pytest.mark.parametrize(
    ("name", "value"), [("providers", [CPU]), ("fault", "no kernel image"), ("drift", 0.01), ("drift", np.nan)]
)
def test_cuda_counts_only_if_the_warm_up_really_runs(gpu, open_engine, name, value):
    assert open_engine("auto").provider == CUDA
    setattr(gpu, name, value)
    assert open_engine("auto").provider == CPU
    with pytest.raises(DeviceError, match="CUDA is not usable"):
        open_engine("cuda")


def test_out_of_memory_splits_the_batch_first(gpu, open_engine):
    engine = open_engine("auto")
    gpu.fits, gpu.sizes = 3, []
    np.testing.assert_allclose(engine.run_sorted(INPUTS), open_engine("cpu").run_sorted(INPUTS), atol=1e-5)
    assert (engine.provider, sum(gpu.sizes)) == (CUDA, len(INPUTS))


@pytest.mark.parametrize(("name", "value"), [("fault", "illegal memory access"), ("fits", 0)])
def test_a_failed_gpu_hands_over_and_loses_nothing(gpu, open_engine, name, value):
    fallbacks = []
    engine = open_engine("cuda", threads=3, on_fallback=lambda: fallbacks.append(1))
    assert engine.lanes == 1
    setattr(gpu, name, value)
    np.testing.assert_allclose(engine.run_sorted(INPUTS), open_engine("cpu").run_sorted(INPUTS), atol=1e-5)
    assert (engine.provider, engine.lanes, fallbacks) == (CPU, 3, [1])


def test_lanes_keep_the_inputs_order(open_engine):
    engine = open_engine("cpu", threads=3)
    np.testing.assert_allclose(engine.run_sorted(INPUTS * 20), [engine.run([ids])[0] for ids in INPUTS] * 20, atol=1e-5)


@pytest.mark.gpu
@pytest.mark.skipif(CUDA not in onnxruntime.get_available_providers(), reason="needs onnxruntime-gpu and a GPU")
def test_a_real_gpu_agrees_with_the_cpu(open_engine):
    engine = open_engine("cuda")
    scores = engine.run_sorted(INPUTS)
    np.testing.assert_allclose(scores, open_engine("cpu").run_sorted(INPUTS), atol=1e-4)
    np.testing.assert_allclose(scores, np.vstack([engine.run([ids]) for ids in INPUTS]), atol=1e-5)
    assert engine.provider == CUDA
