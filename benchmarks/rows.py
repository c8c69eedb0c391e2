"""What is measured, beside whom, and against which target."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from . import formulas as f
from .formulas import Formula

WORKLOADS = Path(__file__).parent / "workloads"


@dataclass(frozen=True)
class TimesPeer:
    """At least `factor` times as fast as the fastest peer."""

    factor: float

    def __str__(self) -> str:
        return f"{self.factor:g}x peer"


@dataclass(frozen=True)
class NearFloor:
    """At most `percent` slower than the compulsory traffic takes."""

    percent: float

    def __str__(self) -> str:
        return f"within {self.percent:g}% of floor"


@dataclass(frozen=True)
class Operand:
    shape: tuple[int, ...]
    # As MLIR spells it.
    element: str
    bounds: tuple[float, float] | None


@dataclass(frozen=True)
class Row:
    machine: str
    workload: str
    formula: Formula
    peers: tuple[str, ...]
    target: TimesPeer | NearFloor | None
    # The value of a dynamic size, or of `replaced_length` in the workload's types.
    length: int | None = None
    replaced_length: int | None = None
    # Which of the header's settings, where it has several.
    setting: int = 0
    # What tells the row from another of its workload, and its further options.
    suffix: str = ""
    options: tuple[str, ...] = ()
    # Peers that are shown, but keep other numerics and so set no target.
    asides: tuple[str, ...] = ()
    # A file to compile in place of the workload.
    path: Path | None = None

    @property
    def name(self) -> str:
        if self.replaced_length is None:
            return self.workload + self.suffix
        return self.workload.replace(str(self.replaced_length), f"sweep_{self.length}")

    def source(self) -> str:
        text = (self.path or WORKLOADS / f"{self.workload}.mlir").read_text()
        if self.replaced_length is None:
            return text
        return text.replace(f"<{self.replaced_length}x", f"<{self.length}x")

    def numerics(self) -> dict[str, str]:
        """The options in the workload's header."""
        header = re.search(r"^// Numerics: (.+)$", self.source(), re.MULTILINE)
        if not header:
            raise ValueError(f"{self.workload} has no '// Numerics:' line")
        setting = header[1].split(", and ")[self.setting]
        return dict(option.split("=") for option in setting.split())

    def operands(self) -> list[Operand]:
        """The inputs of `main` and then its output: a result or the last memref."""
        signature = re.search(r"func\.func @main(.*)", self.source())
        pattern = r"<((?:[\d?]+x)*)(\w+)>(?: \{superopt.range = \[(.*?), (.*?)\])?"
        return [
            Operand(
                tuple(map(int, sizes.replace("?", str(self.length)).split("x")[:-1])),
                element,
                (float(low), float(high)) if low else None,
            )
            for sizes, element, low, high in re.findall(
                pattern, signature[1] if signature else ""
            )
        ]


def cpu(workload: str, formula: Formula, factor: float) -> Row:
    return Row("cpu", workload, formula, ("NumPy", "XLA"), TimesPeer(factor))


def gpu(workload: str, formula: Formula, target: TimesPeer | NearFloor) -> Row:
    fused = ("torch fused",) if formula.torch_fused else ()
    peers = ("torch eager", *fused, "torch.compile", "XLA")
    asides = ("torch TF32",) if formula.weights and "f32" in workload else ()
    return Row("cuda", workload, formula, peers, target, asides=asides)


NUMBA = ("NumPy", "XLA", "Numba", "Numba parallel")
SWEEP = ("torch fused", "Triton 1/sqrt", "Triton rsqrt")
NO_LIBRARY = (
    "schedule-rules=inline,cross-thread,rfactor,tile,cache,online,"
    "parallelize,vectorize,unroll,tensor-core",
)

ROWS = [
    replace(cpu("gelu_ufunc", f.GELU, 3), length=300_000, peers=NUMBA),
    cpu("mish_300k_f32", f.MISH, 3),
    cpu("haversine_1024_f32", f.HAVERSINE, 10),
    cpu("softmax_256x256_f32", f.SOFTMAX, 3),
    cpu("norm_1x512x512_f32", f.NORM, 4),
    cpu("matmul_4x4x512_f32", f.MATMUL, 2),
    cpu("chain_1024_f32", f.CHAIN, 20),
    replace(
        cpu("matmul_1024_f32", f.MATMUL, 0.8), peers=("NumPy",), options=NO_LIBRARY
    ),
    replace(gpu("gelu_ufunc", f.GELU, TimesPeer(1)), length=300_000),
    gpu("gelu_64m_f32", f.GELU, NearFloor(3)),
    gpu("gelu_128m_bf16", f.GELU, NearFloor(5)),
    gpu("mish_128m_bf16", f.MISH, NearFloor(5)),
    gpu("rsqrt_7680_f32", f.RSQRT, TimesPeer(1)),
    gpu("rsqrt_64m_f32", f.RSQRT, NearFloor(3)),
    gpu("black_scholes_32m_f32", f.BLACK_SCHOLES, NearFloor(8)),
    gpu("black_scholes_16m_f64", f.BLACK_SCHOLES, TimesPeer(1.4)),
    gpu("haversine_8192_f32", f.HAVERSINE, TimesPeer(3)),
    gpu("softmax_256x256_f32", f.SOFTMAX, TimesPeer(1)),
    gpu("softmax_16384x4096_f32", f.SOFTMAX, NearFloor(7)),
    gpu("softmax_1024x131072_bf16", f.SOFTMAX, TimesPeer(1.6)),
    gpu("layernorm_32768x4096_bf16", f.LAYER_NORM, NearFloor(10)),
    gpu("norm_1x512x512_f32", f.NORM, TimesPeer(1)),
    gpu("norm_1x8192x8192_f32", f.NORM, NearFloor(3)),
    gpu("matmul_4x4x8m_f32", f.MATMUL, TimesPeer(3)),
    gpu("matmul_512_f16", f.MATMUL, TimesPeer(1)),
    gpu("matmul_4096_f16", f.MATMUL, TimesPeer(1)),
    replace(
        gpu("matmul_4096_f16", f.MATMUL, TimesPeer(0.9)),
        suffix="_own",
        options=NO_LIBRARY,
        peers=("torch eager", "XLA"),
    ),
    gpu("shifted_bmm_2x1024_f32", f.SHIFTED_BMM, TimesPeer(1)),
    replace(
        gpu("shifted_bmm_2x1024_f32", f.SHIFTED_BMM, TimesPeer(2.5)),
        setting=1,
        suffix="_budget",
    ),
    gpu("linear_gelu_8192x1024x4096_f16", f.LINEAR_GELU, TimesPeer(1.15)),
    gpu("chain_4096_f32", f.CHAIN, TimesPeer(50)),
    gpu("rowsum_4096_f32", f.ROW_SUM, TimesPeer(50)),
    gpu("lora_16x4096_f16", f.LORA, TimesPeer(2.5)),
    gpu("rmsnorm_linear_16x4096_f16", f.RMS_NORM_LINEAR, TimesPeer(1.1)),
    *(
        Row("cuda", "rsqrt_7680_f32", f.RSQRT, SWEEP, None, n, replaced_length=7680)
        for n in range(256, 7680 + 1, 256)
    ),
]
