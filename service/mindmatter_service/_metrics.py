"""Prometheus metrics, summed over all workers."""

import os
from functools import cache
from pathlib import Path

import psutil
from prometheus_client import REGISTRY, CollectorRegistry, Counter, Gauge, Histogram, generate_latest, multiprocess

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)

latency = cache(
    Histogram("mindmatter_request_seconds", "Time to answer", ["transport", "method"], buckets=_SECONDS).labels
)
words = cache(Counter("mindmatter_words", "Words answered, by source", ["source"]).labels)
refusals = cache(Counter("mindmatter_refusals", "Requests refused, by error type", ["transport", "type"]).labels)
batch_size = Histogram("mindmatter_batch_size", "Inputs in a batch", buckets=[2**n for n in range(13)])
queue_depth = Gauge("mindmatter_queue_depth", "Inputs waiting for the model", multiprocess_mode="livesum")
fallbacks = Counter("mindmatter_fallbacks", "Times that a worker left the GPU for the CPU")


def exposition() -> bytes:
    folder = os.environ.get("PROMETHEUS_MULTIPROC_DIR")
    if not folder:
        return generate_latest(REGISTRY)
    for path in Path(folder).glob("gauge_live*.db"):  # a killed worker cannot clear its own queue depth
        if not psutil.pid_exists(pid := int(path.stem.rsplit("_", 1)[1])):
            multiprocess.mark_process_dead(pid)
    registry = CollectorRegistry()
    multiprocess.MultiProcessCollector(registry)
    return generate_latest(registry)
