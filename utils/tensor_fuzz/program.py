"""The program of a seed, and whether a run of it is right."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from . import arithmetic, layout
from .builder import Builder, Dim, Tensor
from .reference import Array, Reference

STEPS: dict[Callable[[Builder, Tensor], Tensor | None], int] = {
    arithmetic.product: 10,
    arithmetic.binary: 7,
    arithmetic.reduce: 5,
    arithmetic.with_constant: 3,
    arithmetic.function: 2,
    arithmetic.cast: 2,
    arithmetic.softmax: 1,
    layout.transpose: 3,
    layout.broadcast: 2,
    layout.collapse: 2,
    layout.expand: 2,
    layout.extract_slice: 2,
    layout.concat: 2,
}
RTOL, ATOL = 2e-3, 1e-6
NUMERICS = (("--fp=strict",), ("--fp=relaxed",), (f"--rtol={RTOL}", f"--atol={ATOL}"))
# Far below the largest f16, so that no order of the ops overflows.
MAX_MAGNITUDE = 200


class Program(NamedTuple):
    text: str
    inputs: list[Array]
    numerics: tuple[str, ...]
    results: list[Reference]

    def tolerance(self, result: Reference) -> Array:
        allowed = 4 * result.error
        if self.numerics is NUMERICS[-1] and result.value.size:
            rows = np.atleast_1d(result.value.squeeze())
            rms = np.sqrt(np.mean(rows**2, -1, keepdims=True))
            budget = ATOL + RTOL * (np.abs(rows) + 8 * rms)
            allowed = allowed + budget.reshape(result.value.shape)
        return np.asarray(allowed)


def generate(seed: int) -> Program:
    b = Builder(seed)
    shape: tuple[Dim, ...] = ()
    for _ in range(b.random.choice((1, 2, 2, 2, 3))):
        shape += (b.new_dim(shape),)
    x = b.argument(shape, b.narrow)
    computed: list[Tensor] = []
    length = b.random.choice((2, 3, 4, 6, 9, 14))
    detours = 0.15
    if seed % 50 == 49:
        # Long enough to be cut into parts.
        length, detours = 60, 0
    while len(computed) < length:
        (step,) = b.random.choices(list(STEPS), list(STEPS.values()))
        if y := step(b, b.random.choice(b.tensors) if b.chance(detours) else x):
            is_large = np.any(y.reference.magnitude > MAX_MAGNITUDE)
            x = arithmetic.function(b, y) if is_large else y
            computed.append(x)
    results = [x, *b.random.sample(computed, b.random.choice((0, 0, 1, 2)))]
    return Program(
        b.finish(results),
        [data for _, data in b.arguments],
        NUMERICS[seed % len(NUMERICS)],
        [result.reference for result in results],
    )


def compare(program: Program, outputs: list[Array]) -> str | None:
    for index, (out, result) in enumerate(zip(outputs, program.results, strict=True)):
        if out.shape != result.value.shape:
            return f"result {index} has the shape {out.shape}, not {result.value.shape}"
        wrong = ~(np.abs(out - result.value) <= program.tolerance(result))
        if wrong.any():
            at = tuple(np.argwhere(wrong)[0].tolist())
            return f"result {index} at {at} is {out[at]}, not {result.value[at]}"
    return None


def assemble(tools: Path, chip: str, seed: int) -> str | None:
    """Only compiles for a GPU, which need not be there."""
    program = generate(seed)
    options = " ".join(flag.removeprefix("--") for flag in program.numerics)
    command = [
        str(tools / "superopt-opt"),
        f"--superopt-to-nvvm=target={chip} {options}",
    ]
    process = subprocess.run(
        command, input=program.text, capture_output=True, text=True
    )
    return process.stderr.strip()[:400] or "it crashes" if process.returncode else None


def run(tools: Path, target: str, seed: int) -> str | None:
    """What went wrong, if anything. A false alarm of --check counts."""
    program = generate(seed)
    with tempfile.TemporaryDirectory() as name:
        source = Path(name, "program.mlir")
        source.write_text(program.text)
        command = [str(tools / "superopt-run"), str(source), f"--target={target}"]
        command += [*program.numerics, "--check", "--json"]
        for index, data in enumerate(program.inputs):
            np.save(f"{name}/in{index}.npy", data)
            command.append(f"--input={name}/in{index}.npy")
        paths = [Path(name, f"out{index}.npy") for index in range(len(program.results))]
        command += [f"--output={path}" for path in paths]
        try:
            process = subprocess.run(
                command, capture_output=True, text=True, timeout=60
            )
        except subprocess.TimeoutExpired:
            return "it takes more than a minute"
        if not process.stdout:
            return f"status {process.returncode}: {process.stderr.strip()[:400]}"
        if failure := compare(program, [np.load(path) for path in paths]):
            return failure
    verdict = json.loads(process.stdout)["check"]
    return None if verdict["passed"] else f"--check fails: {verdict['worst']}"
