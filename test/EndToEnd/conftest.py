"""Runs programs through superopt-run, on the CPU and on a GPU if there is one.

These tests need neither lit nor MLIR, so they also run against the
self-contained build: point SUPEROPT_BIN at its `bin` folder.
"""

import functools
import re
import subprocess

import numpy as np
import pytest
from entries import Entry
from machine import BIN
from tuning import Tuner

from benchmarks import capi


@pytest.fixture
def tool():
    """tool(name, *arguments) runs one of the tools and returns the process."""

    def call(name, *arguments):
        command = [BIN / name, *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    return call


@pytest.fixture
def opt(tool, tmp_path):
    """opt(program, *flags) returns what superopt-opt makes of a path or MLIR text."""

    def call(program, *flags):
        if isinstance(program, str):
            (tmp_path / "source.mlir").write_text(program)
            program = tmp_path / "source.mlir"
        process = tool("superopt-opt", program, *flags)
        assert process.returncode == 0, process.stderr
        return process.stdout

    return call


@pytest.fixture
def run(tool, tmp_path):
    """run(program, inputs, *flags) returns the output, or a list if `outputs` > 1.

    `program` is a path or MLIR text.
    """

    def call(program, inputs, *flags, outputs=1):
        if isinstance(program, str):
            (tmp_path / "program.mlir").write_text(program)
            program = tmp_path / "program.mlir"
        arguments = [program, *flags]
        for index, array in enumerate(inputs):
            np.save(tmp_path / f"in{index}.npy", array)
            arguments.append(f"--input={tmp_path / f'in{index}.npy'}")
        paths = [tmp_path / f"out{index}.npy" for index in range(outputs)]
        process = tool("superopt-run", *arguments, *(f"--output={p}" for p in paths))
        assert process.returncode == 0, process.stdout + process.stderr
        results = [np.load(path) for path in paths]
        return results[0] if outputs == 1 else results

    return call


@pytest.fixture
def tuner(tool, tmp_path):
    return Tuner(tool, tmp_path)


@pytest.fixture
def schedules(opt, target):
    """schedules(program, *options) lists values for `sketch=`.

    They are each sketch's heuristic schedule and `samples` random ones. `kernel`
    is the position of a kernel in a program that has several.
    """

    def call(program, *options, samples=1, seed=0, kernel=0):
        words = [f"target={target}", f"samples={samples}", f"seed={seed}", *options]
        flag = f"--superopt-list-schedules={' '.join(words)}"
        listing = opt(program, flag).split("// kernel ")[1 + kernel]
        found = re.findall(r"// +(?:heuristic|sample): (?!none,)(\S+)", listing)
        assert found, listing
        return list(dict.fromkeys(found))

    return call


@pytest.fixture(scope="session")
def library():
    return capi.Library(BIN.parent / "lib" / "libSuperopt.so")


class Memory:
    """A copy of a dense array in the target's memory."""

    def __init__(self, target, array):
        if target == "cpu":
            self.data = array.copy()
            self.address = self.data.ctypes.data
        else:
            torch = pytest.importorskip("torch")
            self.data = torch.from_numpy(array).cuda()
            self.address = self.data.data_ptr()

    def read(self):
        return (
            self.data if isinstance(self.data, np.ndarray) else self.data.cpu().numpy()
        )


@pytest.fixture
def place(target):
    """place(array) copies it to where the C API needs it."""
    return functools.partial(Memory, target)


@pytest.fixture
def entry(library, target):
    """entry(source, *options) compiles `main` for calls through the C API."""

    def compile(source, *options):
        return Entry(library, source, target, options)

    return compile
