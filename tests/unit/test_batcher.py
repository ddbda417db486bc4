"""The batcher, over an engine that the test lets through one batch at a time."""

import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mindmatter._inference.engine import CPU
from mindmatter._inference.plans import Work
from mindmatter_service._batcher import Batcher

POISON = -1


class GatedEngine:
    provider, padding_slack, lanes = CPU, 24, 1

    def __init__(self):
        self.batches, self.entered, self.gate = [], threading.Event(), threading.Event()

    def run(self, batch):
        self.entered.set()
        self.gate.wait()
        if any(POISON in ids for ids in batch):
            raise RuntimeError("poisoned")
        self.batches.append([ids[0] for ids in batch])
        self.padded = max(getattr(self, "padded", 0), len(batch) * max(map(len, batch)) * (len(batch) > 1))
        return [[ids[0]] for ids in batch]


def run_together(jobs, max_tokens, cancel=(), lanes=1):
    """Queue all the jobs while the engine is busy, then let it go. There are threads to spare, as beside a GPU."""
    engine = GatedEngine()
    engine.lanes = lanes
    batcher = Batcher(lambda graphs: engine, ["model"], max_tokens, threads=4)
    batcher.submit(Work("model", [[0]]))
    engine.entered.wait()
    futures = [batcher.submit(job if isinstance(job, Work) else Work("model", job)) for job in jobs]
    for number in cancel:
        futures[number].cancel()
    engine.gate.set()
    batcher.close()
    return futures, engine.batches[1:], engine.padded


@given(
    st.lists(st.lists(st.integers(1, 60), min_size=1, max_size=12), max_size=8), st.integers(1, 200), st.integers(1, 4)
)
def test_each_job_gets_its_own_scores_within_the_budget(lengths, budget, lanes):
    jobs = [[[100 * n + k] * length for k, length in enumerate(job)] for n, job in enumerate(lengths)]
    futures, _, padded = run_together(jobs, budget, lanes=lanes)
    assert [future.result() for future in futures] == [[ids[:1] for ids in job] for job in jobs]
    assert padded <= budget


def test_requests_merge_by_length():
    assert run_together([[[1] * 5], [[2] * 90], [[3] * 6], [[4] * 88]], 500)[1] in ([[1, 3], [2, 4]], [[1, 3], [4, 2]])


def test_a_batch_takes_like_lengths_from_anywhere_in_a_request():
    _, batches, _ = run_together([[[1] * 20], [[2] * 90, [3] * 20, [4] * 3], [[5] * 3, [6] * 3]], 60)
    assert batches[0][:2] == [1, 3]


def test_abandoned_work_is_dropped():
    assert run_together([[[1]], [[2]], [[3]]], 500, cancel=[1])[1] == [[1, 3]]


def test_a_huge_request_does_not_starve_a_small_one():
    _, batches, _ = run_together([[[1] * 50] * 1000, [[2] * 5]], 100)
    assert [2] in batches[:2]


def test_only_the_request_at_fault_fails():
    (good, bad), _, _ = run_together([[[1]], [[POISON]]], 500)
    assert good.result() == [[1]]
    with pytest.raises(RuntimeError, match="poisoned"):
        bad.result()


def test_two_models_share_the_queue_and_never_a_batch():
    _, batches, _ = run_together([[[1]], Work("linker", [[2]]), [[3]]], 500)
    assert sorted(batches) == [[1, 3], [2]]


def test_lanes_share_a_request_and_it_waits_for_the_slowest():
    engine = GatedEngine()

    def run(batch):
        if batch == [[2]]:
            engine.entered.set()
            engine.gate.wait()
        return batch

    engine.run, engine.lanes = run, 2
    batcher = Batcher(lambda graphs: engine, ["model"], 1, threads=2)
    shared = batcher.submit(Work("model", [[1], [2]]))
    engine.entered.wait()
    batcher.submit(Work("model", [[3], [3]])).result(5)
    assert not shared.done()
    engine.gate.set()
    assert shared.result() == [[1], [2]]
    batcher.close()
