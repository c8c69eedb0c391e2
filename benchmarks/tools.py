"""Finds the library and `superopt-run`, and runs a row's workload through that."""

import argparse
import json
import re
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from .rows import Row


def add_library_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--library",
        type=Path,
        default=Path(__file__).parents[1] / "build/lib/libSuperopt.so",
        help="the path of libSuperopt.so (default: the one in build/lib)",
    )


def find_runner(library: Path) -> Path:
    return library.resolve().parents[1] / "bin" / "superopt-run"


def run_row(
    runner: Path, row: Row, *flags: str, environment: Mapping[str, str] | None = None
) -> Any:
    """The JSON report, with the row's numerics and options."""
    options = [f"{key}={value}" for key, value in row.numerics().items()]
    command = [str(runner), "-", "--json", f"--target={row.machine}", *flags]
    command += [f"--{option}" for option in (*options, *row.options)]
    source = row.source()
    operands = row.operands()
    # The output is an argument too if it is a memref.
    for each in operands if re.search(r"@main\([^)]*memref", source) else operands[:-1]:
        command.append(f"--input={'x'.join([*map(str, each.shape), each.element])}")
    process = subprocess.run(
        command, input=source, capture_output=True, text=True, env=environment
    )
    if process.returncode:
        raise RuntimeError(f"{row.name}: {process.stderr.strip()}")
    return json.loads(process.stdout)
