"""A CUDA GPU: its peers, and timing by the kernels' own durations."""

import collections
import json
import statistics
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from numpy.typing import NDArray

from .capi import Context, Library
from .formulas import Formula
from .machine import Call, xla_peer
from .ops import Array, Ops
from .trace import split_at_markers, sum_by_call

CALLS_PER_ROUND = 50
WARM_CALLS = 10
MAX_REST_SECONDS = 0.1
DTYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}


def with_tf32(call: Call) -> Array:
    torch.set_float32_matmul_precision("high")
    try:
        return call()
    finally:
        torch.set_float32_matmul_precision("highest")


class Cuda:
    xp: Any = torch

    def __init__(self, rounds: int | None = None) -> None:
        self.rounds = rounds or 5
        # No workload complements bytes, so this kernel can delimit the others.
        self.marker = torch.zeros(1, dtype=torch.int8, device="cuda")
        self.mark()
        self.copy_bandwidth: float | None = None

    def describe(self) -> str:
        name = torch.cuda.get_device_name()
        return f"{name}, PyTorch {torch.__version__}; kernel time in us"

    def upload(self, array: NDArray[Any]) -> Array:
        return torch.from_numpy(array).cuda()

    def draw(
        self, shape: tuple[int, ...], bounds: tuple[float, float] | None, seed: int
    ) -> Array:
        torch.manual_seed(seed)
        values = torch.empty(shape, dtype=torch.float64, device="cuda")
        return values.uniform_(*bounds) if bounds else values.normal_()

    def narrow(self, values: Array, element: str) -> Array:
        return values.to(DTYPES[element])

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def widen(self, output: Array) -> Array:
        if not isinstance(output, torch.Tensor):
            output = torch.utils.dlpack.from_dlpack(output)
        torch.cuda.synchronize()
        return output.double()

    def context(self, library: Library) -> Context:
        return Context(stream=torch.cuda.current_stream().cuda_stream)

    def peer(self, name: str, formula: Formula, inputs: Sequence[Array]) -> Call:
        arrays, fused, ops = formula.arrays, formula.torch_fused, Ops(torch)
        if name == "torch eager":
            return lambda: arrays(ops, *inputs)
        if name == "torch TF32":
            return lambda: with_tf32(lambda: arrays(ops, *inputs))
        if name == "torch fused" and fused:
            return lambda: fused(torch, *inputs)
        if name == "torch.compile":
            # Otherwise the rows would share one limit on recompilation.
            torch.compiler.reset()
            compiled = torch.compile(
                lambda *xs: arrays(ops, *xs), dynamic=False, fullgraph=True
            )
            return lambda: compiled(*inputs)
        if name == "XLA":
            torch.cuda.synchronize()
            return xla_peer(formula, inputs)
        from . import triton_kernels

        return triton_kernels.bind(name, *inputs)

    def mark(self) -> None:
        self.marker.bitwise_not_()
        torch.cuda.synchronize()

    def profile(self, turns: Sequence[Call], margin: float) -> Any:
        """The trace of all turns, with a marker before and after each."""
        activities = [torch.profiler.ProfilerActivity.CUDA]
        with torch.profiler.profile(activities=activities) as profiler:
            time.sleep(margin)
            self.mark()
            for call in turns:
                start = time.perf_counter()
                for _ in range(WARM_CALLS + CALLS_PER_ROUND):
                    call()
                    torch.cuda.synchronize()
                self.mark()
                # A busy GPU lowers its clock, which the next turn must not pay for.
                time.sleep(min(4 * (time.perf_counter() - start), MAX_REST_SECONDS))
            time.sleep(margin)
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "trace.json"
            profiler.export_chrome_trace(str(path))
            return json.loads(path.read_text(errors="replace"), strict=False)

    def time(self, calls: Mapping[str, Call]) -> dict[str, list[float]]:
        order = collections.deque(calls)
        names: list[str] = []
        for _ in range(self.rounds):
            names += order
            order.rotate()
        torch.cuda.synchronize()
        # The profiler drops what seems to lie outside its window, and the
        # GPU's clock drifts from the host's.
        for margin in (0.05, 0.3, 2):
            trace = self.profile([calls[name] for name in names], margin)
            turns = split_at_markers(trace)
            if len(turns) == len(names):
                break
        else:
            raise RuntimeError(f"the profiler saw {len(turns)} of {len(names)} turns")
        times: dict[str, list[float]] = {name: [] for name in calls}
        for name, durations in zip(names, turns, strict=True):
            sums = sum_by_call(durations, WARM_CALLS + CALLS_PER_ROUND)
            times[name] += sums[WARM_CALLS:]
        return times

    def bandwidth(self) -> float:
        if self.copy_bandwidth is None:
            source = torch.randn(1 << 28, device="cuda")
            target = torch.neg(source)
            times = self.time(
                {
                    "copy": lambda: target.copy_(source),
                    "kernel": lambda: torch.neg(source, out=target),
                }
            )
            best = min(statistics.median(each) for each in times.values() if each)
            self.copy_bandwidth = 2 * source.numel() * source.element_size() / best
        return self.copy_bandwidth
