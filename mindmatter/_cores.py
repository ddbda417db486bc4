"""How many cores this process may use."""

import math
import os
from pathlib import Path


def usable_cores() -> int:
    """Within its CPU affinity and, in a container, its CPU limit."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
    except (OSError, ValueError):  # no cgroup, or the quota "max"
        return cores
    return min(cores, math.ceil(quota / period))
