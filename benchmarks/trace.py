"""Reads kernel times from a trace of PyTorch's profiler."""

import itertools
from collections.abc import Sequence
from typing import Any

DEVICE_WORK = {"kernel", "gpu_memcpy", "gpu_memset"}


def split_at_markers(trace: Any) -> list[list[float]]:
    """The durations of the device's work between one marker and the next.

    The first kernel is a marker, and so is every other of its name.
    """
    work = [e for e in trace["traceEvents"] if e.get("cat") in DEVICE_WORK]
    work.sort(key=lambda event: float(event["ts"]))
    markers = [i for i, event in enumerate(work) if event["name"] == work[0]["name"]]
    return [
        [float(event["dur"]) for event in work[before + 1 : after]]
        for before, after in itertools.pairwise(markers)
    ]


def sum_by_call(durations: Sequence[float], calls: int) -> list[float]:
    """Each call's total, or nothing unless all calls have equally many kernels."""
    each, rest = divmod(len(durations), calls)
    if each == 0 or rest:
        return []
    return [sum(durations[i : i + each]) for i in range(0, len(durations), each)]
