"""Calls from Python: GELU on the host, and the host's time for a small array.

Run `python -m benchmarks.python_calls` from the repository's root, with the package
installed or with PYTHONPATH=build/python. Peers that are missing are left out.
"""

import argparse
import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import superopt

from .cpu import wait_until_idle

LARGE, SMALL = 300_000, 1024
RTOL = 1e-6
#: A batch of launches is short enough for the driver's queue, so none waits.
MAX_BATCH, BATCH_SECONDS = 200, 0.02

Calls = Mapping[str, Callable[[], Any]]


def gelu(a: Any) -> Any:
    dt = np.float32
    inner = np.sqrt(dt(2) / dt(np.pi)) * (a + dt(0.044715) * a**3)
    return dt(0.5) * a * (dt(1) + np.tanh(inner))


def rsqrt(a: Any) -> Any:
    return np.float32(1) / np.sqrt(a)


def find(module: str) -> Any:
    return importlib.import_module(module) if importlib.util.find_spec(module) else None


def seconds_a_call(call: Callable[[], Any], count: int) -> float:
    start = time.perf_counter()
    for _ in range(count):
        call()
    return (time.perf_counter() - start) / count


def compare(
    title: str,
    calls: Calls,
    expected: Any,
    rounds: int,
    wait: Callable[[], None] = wait_until_idle,
) -> None:
    """Checks each call, then prints its median over rounds that take turns."""
    counts, inaccurate = {}, set()
    for name, call in calls.items():
        result = call()
        values = result.cpu().numpy() if hasattr(result, "cpu") else result
        if not np.allclose(values, expected, rtol=RTOL, atol=0):
            if name.startswith("superopt"):
                sys.exit(f"python_calls: error: {name} is wrong for {title}")
            inaccurate.add(name)
        counts[name] = min(int(BATCH_SECONDS / seconds_a_call(call, 3)) + 1, MAX_BATCH)
        # The next call with this `out` must not pass on these values.
        result[...] = np.nan

    samples: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(rounds):
        for name, call in calls.items():
            wait()
            samples[name].append(seconds_a_call(call, counts[name]))
    print(title)
    for name, seconds in samples.items():
        median = statistics.median(seconds) * 1e6
        note = " (inaccurate)" if name in inaccurate else ""
        print(f"  {name:<28}{median:>10.2f} us{note}", flush=True)


def compare_gelu(has_gpu: bool, rounds: int) -> None:
    x = np.random.default_rng(0).random(LARGE, np.float32)
    out = np.empty_like(x)

    def into_out(ufunc: Any) -> Callable[[], Any]:
        return lambda: ufunc(x, out=out)

    def budgeted(target: str) -> Any:
        return superopt.vectorize(gelu, target=target, rtol=RTOL, ranges={"a": (0, 1)})

    calls = {
        "superopt": into_out(budgeted("cpu")),
        "superopt, strict": into_out(superopt.vectorize(gelu)),
    }
    if has_gpu:
        calls["superopt, copied to the GPU"] = into_out(budgeted("cuda"))
    calls["NumPy"] = lambda: gelu(x)
    if numba := find("numba"):
        for target in ("cpu", "parallel"):
            peer = numba.vectorize(["f4(f4)"], target=target, fastmath=True)(gelu)
            calls[f"Numba, {target}"] = into_out(peer)
    compare(f"GELU of {LARGE} host elements", calls, gelu(x.astype(float)), rounds)


def compare_small(torch: Any, has_gpu: bool, rounds: int) -> None:
    x = np.linspace(1, 2, SMALL, dtype=np.float32)
    expected = rsqrt(x.astype(float))
    ours = superopt.vectorize(rtol=RTOL)(rsqrt)

    few, out = x[:16], np.empty(16, np.float32)
    calls = {
        "superopt": lambda: ours(few),
        "superopt, out": lambda: ours(few, out=out),
        "NumPy": lambda: rsqrt(few),
    }
    if numba := find("numba"):
        peer = numba.vectorize(["f4(f4)"])(rsqrt)
        calls["Numba"] = lambda: peer(few)
    if torch:
        host = torch.from_numpy(few)
        calls["superopt, a tensor"] = lambda: ours(host)
        calls["torch.rsqrt"] = lambda: torch.rsqrt(host)
    compare(f"rsqrt of {few.size} host elements", calls, expected[:16], rounds)
    if not has_gpu:
        return

    tensor = torch.from_numpy(x).cuda()
    result = torch.empty_like(tensor)
    compiled = torch.compile(lambda a: torch.rsqrt(a))
    calls = {
        "superopt": lambda: ours(tensor),
        "superopt, out": lambda: ours(tensor, out=result),
        "torch.rsqrt": lambda: torch.rsqrt(tensor),
        "torch.compile": lambda: compiled(tensor),
    }
    title = f"rsqrt of {SMALL} GPU elements, host time"
    compare(title, calls, expected, rounds, torch.cuda.synchronize)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=25)
    rounds = max(parser.parse_args().rounds, 1)
    torch = find("torch")
    has_gpu = bool(torch and torch.cuda.is_available())
    compare_small(torch, has_gpu, rounds)
    compare_gelu(has_gpu, rounds)


if __name__ == "__main__":
    main()
