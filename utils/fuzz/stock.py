"""Lowering and running with MLIR's own tools."""

import functools
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

TIMEOUT_SECONDS = 60
SCRIPT = Path(__file__).with_name("lowering.mlir")

# No pass here optimizes, although upstream's conversions do fold as they go.
LOWERING = (
    "--convert-elementwise-to-linalg",
    "--one-shot-bufferize=copy-before-write allow-return-allocs-from-loops",
    f"--transform-preload-library=transform-library-paths={{{SCRIPT}}}",
    "--transform-interpreter=disable-expensive-checks",
    "--lower-affine",
    "--convert-scf-to-cf",
    "--convert-to-llvm",
    "--reconcile-unrealized-casts",
)
# mlir-runner's --O0 does not reach the code generator.
UNOPTIMIZED = (
    "--O0",
    "--opt-bisect-limit=0",
    "--opt-bisect-verbose=false",
    "--fast-isel",
    "--regalloc=fast",
    "--optimize-regalloc=false",
)


class ToolError(Exception):
    pass


@functools.cache
def find_tool(name: str) -> str | None:
    return shutil.which(f"{name}-22") or shutil.which(name)


def is_available() -> bool:
    return all(map(find_tool, ("mlir-opt", "mlir-runner")))


def run_tool(command: Sequence[object], stdin: bytes = b"") -> tuple[bytes, str]:
    """Returns the output and the messages. The input comes from a file, whose
    reads are never short."""
    words = list(map(str, command))
    name = Path(words[0]).name
    with tempfile.TemporaryFile() as file:
        file.write(stdin)
        file.seek(0)
        try:
            process = subprocess.run(
                words, stdin=file, capture_output=True, timeout=TIMEOUT_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise ToolError(f"{name} did not end") from None
    messages = process.stderr.decode(errors="replace")
    if process.returncode:
        errors = [line for line in messages.splitlines() if "error:" in line]
        cause = (errors or messages.splitlines() or [""])[0]
        raise ToolError(f"{name} ended with {process.returncode}: {cause[:300]}")
    return process.stdout, messages


def add_functions(module: str, functions: str) -> str:
    """`module` is a list of functions, or a module as the tools print it."""
    is_printed = re.search(r'^(module |"builtin.module")', module, re.MULTILINE)
    end = module.rindex("}") if is_printed else len(module)
    return module[:end] + functions + module[end:]


def run(module: str, stdin: bytes = b"") -> bytes:
    """Calls `@main`, which takes and returns nothing, and gives its output."""
    lower = [find_tool("mlir-opt"), *LOWERING, "--mlir-disable-threading"]
    lowered, _ = run_tool(
        [*lower, "--verify-each=false", "--emit-bytecode"], module.encode()
    )
    with tempfile.NamedTemporaryFile(suffix=".mlirbc") as file:
        file.write(lowered)
        file.flush()
        runner = [find_tool("mlir-runner"), *UNOPTIMIZED, "--entry-point-result=void"]
        return run_tool([*runner, file.name], stdin)[0]
