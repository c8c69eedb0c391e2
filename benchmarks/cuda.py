"""A CUDA GPU: its peers, and timing by the kernels' own durations."""

import json
import statistics
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from .capi import Context, Library
from .formulas import Array, Formula
from .machine import Call, xla_peer
from .trace import split_at_markers, sum_by_call

ROUNDS = 5
CALLS_PER_ROUND = 50
WARM_CALLS = 10


class Cuda:
    xp: Any = torch

    def __init__(self) -> None:
        # No workload complements bytes, so this kernel can delimit the others.
        self.marker = torch.zeros(1, dtype=torch.int8, device="cuda")
        self.mark()
        self.copy_bandwidth: float | None = None

    def describe(self) -> str:
        name = torch.cuda.get_device_name()
        return f"{name}, PyTorch {torch.__version__}; kernel time in us"

    def upload(self, array: NDArray[Any]) -> Array:
        return torch.from_numpy(array).cuda()

    def address(self, array: Array) -> int:
        return int(array.data_ptr())

    def widen(self, output: Array) -> Array:
        if not isinstance(output, torch.Tensor):
            output = self.upload(np.array(output))
        torch.cuda.synchronize()
        return output.double()

    def context(self, library: Library) -> Context:
        return Context(stream=torch.cuda.current_stream().cuda_stream)

    def peer(self, name: str, formula: Formula, inputs: Sequence[Array]) -> Call:
        arrays, fused = formula.arrays, formula.torch_fused
        if name == "torch eager":
            return lambda: arrays(torch, *inputs)
        if name == "torch fused" and fused:
            return lambda: fused(torch, *inputs)
        if name == "torch.compile":
            # Otherwise the rows would share one limit on recompilation.
            torch.compiler.reset()
            compiled = torch.compile(
                lambda *xs: arrays(torch, *xs), dynamic=False, fullgraph=True
            )
            return lambda: compiled(*inputs)
        if name == "XLA":
            return xla_peer(formula, [x.cpu().numpy() for x in inputs], "gpu")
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
                for _ in range(WARM_CALLS + CALLS_PER_ROUND):
                    call()
                    torch.cuda.synchronize()
                self.mark()
            time.sleep(margin)
        with tempfile.TemporaryDirectory() as directory:
            path = Path(directory) / "trace.json"
            profiler.export_chrome_trace(str(path))
            return json.loads(path.read_text(errors="replace"), strict=False)

    def time(self, calls: Mapping[str, Call]) -> dict[str, list[float]]:
        names = list(calls) * ROUNDS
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
