"""Calls of generated programs: under stock MLIR, and through superopt-run."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import stock
from .builder import SIZE
from .memory import FLOATS, INTS, SHIFTED_INTS
from .program import NUM_CALLS, NUM_WORDS, RECORD, RESULTS, SCALARS, SIGNATURE, Program

WORDS, ARENA = f"memref<{NUM_WORDS}xi64>", f"memref<{2 * SIZE}xi32>"
BYTES = f"memref<{RECORD.size}xi8>"
# Where the parts of a record start.
ARENA_START, FLOATS_START = 8 * NUM_WORDS, RECORD.size - 4 * SIZE
NAN_BITS = 0x7FC00000


def write_call(call: str) -> Iterator[str]:
    """Ops that apply `call` to the record in %words, %arena and %floats."""
    for i, type in enumerate([*SCALARS, "index"]):
        yield f"%at{i} = arith.constant {i} : index"
        yield f"%word{i} = memref.load %words[%at{i}] : {WORDS}"
        value, source = f"%word{i}", "i64"
        if type == "f32":
            yield f"%bits{i} = arith.trunci {value} : i64 to i32"
            value, source = f"%bits{i}", "i32"
        same_width = "bitcast" if type[1:] == source[1:] else "trunci"
        cast = "index_cast" if type == "index" else same_width
        yield f"%x{i} = arith.{cast} {value} : {source} to {type}"
    first = f"memref<{SIZE}xi32, strided<[1]>>"
    window = f"[{SIZE}] [1] : {ARENA} to"
    yield f"%first = memref.subview %arena[0] {window} {first}"
    yield f"%a = memref.cast %first : {first} to {INTS}"
    yield f"%b = memref.subview %arena[%x{len(SCALARS)}] {window} {SHIFTED_INTS}"
    scalars = ", ".join(f"%x{i}" for i in range(len(SCALARS)))
    yield f"%r:{len(RESULTS)} = {call}({scalars}, %a, %b, %floats) : {SIGNATURE}"
    for i, type in enumerate(RESULTS):
        bits = f"i{type[1:]}"
        yield f"%raw{i} = arith.bitcast %r#{i} : {type} to {bits}"
        value = f"%raw{i}"
        if type.startswith("f"):
            yield f"%nan{i} = arith.constant {NAN_BITS} : {bits}"
            yield f"%is{i} = arith.cmpf uno, %r#{i}, %r#{i} : {type}"
            yield f"%plain{i} = arith.select %is{i}, %nan{i}, {value} : {bits}"
            value = f"%plain{i}"
        if bits != "i64":
            yield f"%wide{i} = arith.extui {value} : {bits} to i64"
            value = f"%wide{i}"
        yield f"memref.store {value}, %words[%at{i}] : {WORDS}"


def write_driver(programs: Sequence[Program]) -> Iterator[str]:
    """A @main that reads records, calls the programs, and writes the records."""
    yield f"""
llvm.func @read(i32, !llvm.ptr, i64) -> i64
llvm.func @write(i32, !llvm.ptr, i64) -> i64
func.func @serve(%program: {SIGNATURE}) {{
  %record = memref.alloca() {{alignment = 16}} : {BYTES}
  %index = memref.extract_aligned_pointer_as_index %record : {BYTES} -> index
  %address = arith.index_cast %index : index to i64
  %pointer = llvm.inttoptr %address : i64 to !llvm.ptr
  %size = arith.constant {RECORD.size} : i64
  %stdin = arith.constant 0 : i32
  %stdout = arith.constant 1 : i32"""
    parts = (0, ARENA_START, FLOATS_START), ("words", "arena", "floats")
    for start, name, type in zip(*parts, (WORDS, ARENA, FLOATS), strict=True):
        yield f"%{name}_start = arith.constant {start} : index"
        yield f"%{name} = memref.view %record[%{name}_start][] : {BYTES} to {type}"
    signature = "(i32, !llvm.ptr, i64) -> i64"
    yield f"affine.for %call = 0 to {NUM_CALLS} {{"
    yield f"llvm.call @read(%stdin, %pointer, %size) : {signature}"
    yield from write_call("func.call_indirect %program")
    yield f"llvm.call @write(%stdout, %pointer, %size) : {signature}"
    yield "}\nreturn\n}\nfunc.func @main() {"
    for program in programs:
        yield f"%{program.name} = func.constant @{program.name} : {SIGNATURE}"
        yield f"func.call @serve(%{program.name}) : ({SIGNATURE}) -> ()"
    yield "return\n}\n"


def without_payloads(record: bytes) -> bytes:
    floats = np.frombuffer(record, np.uint32, offset=FLOATS_START)
    is_nan = floats & 0x7FFFFFFF > 0x7F800000
    return record[:FLOATS_START] + np.where(is_nan, NAN_BITS, floats).tobytes()


def call_with_stock(module: str, programs: Sequence[Program]) -> list[list[bytes]]:
    """The records that each program's calls leave, as `module` defines it."""
    module = stock.add_functions(module, "\n".join(write_driver(programs)))
    inputs = b"".join(record for program in programs for record in program.inputs)
    output = stock.run(module, inputs)
    if len(output) != len(inputs):
        raise stock.ToolError("mlir-runner stopped early")
    records = [
        without_payloads(output[start : start + RECORD.size])
        for start in range(0, len(output), RECORD.size)
    ]
    return [records[i : i + NUM_CALLS] for i in range(0, len(records), NUM_CALLS)]


def call_with_superopt(
    tool: Path, program: Program, record: bytes, options: Sequence[str]
) -> bytes:
    """The record that one call through superopt-run leaves."""
    lines = [
        f"func.func @main(%words: {WORDS}, %arena: {ARENA}, %floats: {FLOATS}) {{",
        *write_call(f"func.call @{program.name}"),
    ]
    # Only a buffer that may be written is an output.
    for name, type in (("arena", ARENA), ("floats", FLOATS)):
        lines.append(f"%{name}_first = memref.load %{name}[%at0] : {type}")
        lines.append(f"memref.store %{name}_first, %{name}[%at0] : {type}")
    lines.append("return\n}\n")
    arrays: tuple[NDArray[Any], ...] = (
        np.frombuffer(record[:ARENA_START], np.int64),
        np.frombuffer(record[ARENA_START:FLOATS_START], np.int32),
        np.frombuffer(record[FLOATS_START:], np.float32),
    )
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "program.mlir").write_text(program.text + "\n".join(lines))
        command = [tool, folder / "program.mlir", "--threads=1", *options]
        for i, array in enumerate(arrays):
            np.save(folder / f"in{i}.npy", array)
            command += [f"--input={folder}/in{i}.npy", f"--output={folder}/out{i}.npy"]
        stock.run_tool(command)
        outputs = [np.load(folder / f"out{i}.npy").tobytes() for i in range(3)]
    return without_payloads(b"".join(outputs))
