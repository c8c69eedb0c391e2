"""What is measured, beside whom, and against which target."""

import re
from dataclasses import dataclass
from pathlib import Path

from .formulas import GELU, RSQRT, Formula

WORKLOADS = Path(__file__).parent / "workloads"


@dataclass(frozen=True)
class TimesPeer:
    """At least `factor` times as fast as the fastest peer."""

    factor: float

    def __str__(self) -> str:
        return f"{self.factor:.1f}x peer"


@dataclass(frozen=True)
class NearFloor:
    """At most `percent` slower than the compulsory traffic takes."""

    percent: float

    def __str__(self) -> str:
        return f"within {self.percent:g}% of floor"


@dataclass(frozen=True)
class Row:
    machine: str
    workload: str
    formula: Formula
    length: int
    peers: tuple[str, ...]
    target: TimesPeer | NearFloor | None
    # The length in the workload's types, if this row replaces it.
    replaced_length: int | None = None

    @property
    def name(self) -> str:
        if self.replaced_length is None:
            return self.workload
        return self.workload.replace(str(self.replaced_length), f"sweep_{self.length}")

    def source(self) -> str:
        text = (WORKLOADS / f"{self.workload}.mlir").read_text()
        if self.replaced_length is None:
            return text
        return text.replace(f"<{self.replaced_length}x", f"<{self.length}x")

    def numerics(self) -> dict[str, str]:
        """The options in the workload's header."""
        header = re.search(r"^// Numerics: (.+)$", self.source(), re.MULTILINE)
        if not header:
            raise ValueError(f"{self.workload} has no '// Numerics:' line")
        return dict(option.split("=") for option in header[1].split())


CPU = ("NumPy", "XLA", "Numba", "Numba parallel")
GPU = ("torch eager", "torch fused", "torch.compile", "XLA")
SWEEP = ("torch fused", "Triton 1/sqrt", "Triton rsqrt")

ROWS = [
    Row("cpu", "gelu_ufunc", GELU, 300_000, CPU, TimesPeer(3)),
    Row("cuda", "gelu_ufunc", GELU, 300_000, GPU, TimesPeer(1)),
    Row("cuda", "gelu_64m_f32", GELU, 64 << 20, GPU, NearFloor(3)),
    Row("cuda", "rsqrt_7680_f32", RSQRT, 7680, GPU, TimesPeer(1)),
    Row("cuda", "rsqrt_64m_f32", RSQRT, 64 << 20, GPU, NearFloor(3)),
    *(
        Row("cuda", "rsqrt_7680_f32", RSQRT, n, SWEEP, None, replaced_length=7680)
        for n in range(256, 7680 + 1, 256)
    ),
]
