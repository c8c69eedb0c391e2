"""Object files, which are linked into a library here and then called."""

import ctypes
import subprocess

import numpy as np
from machine import BIN
from tuning import MAP

from benchmarks.capi import Functions

# Two kernels, and a temporary between them.
LAYER = """!x = tensor<?x64xf64>
func.func @main(%x: !x, %w: tensor<64x64xf64>) -> !x {
  %product = linalg.matmul ins(%x, %w : !x, tensor<64x64xf64>) outs(%x : !x) -> !x
  %again = linalg.matmul ins(%product, %w : !x, tensor<64x64xf64>) outs(%x : !x) -> !x
  %r = math.absf %again : !x
  return %r : !x
}"""


def link(objects, path):
    lib = BIN.parent / "lib"
    flags = ["-shared", "-Wl,-z,defs", f"-L{lib}", f"-Wl,-rpath,{lib}"]
    command = ["cc", *flags, objects, "-lSuperoptRuntime", "-lm", "-o", path]
    subprocess.run(command, check=True)
    return ctypes.CDLL(str(path))


def test_an_object_computes_what_numpy_does(tool, target, entry, tmp_path):
    (tmp_path / "layer.mlir").write_text(LAYER)
    flags = [f"--target={target}", f"--emit-object={tmp_path / 'layer.o'}"]
    process = tool("superopt-run", tmp_path / "layer.mlir", *flags)
    assert process.returncode == 0, process.stderr
    library = link(tmp_path / "layer.o", tmp_path / "layer.so")

    # The compiled twin gives only the signature.
    call = entry(LAYER, "optimize=false")
    call.program.functions = Functions(
        *(kind((f"superopt_{role}_main", library)) for role, kind in Functions._fields_)
    )
    random = np.random.default_rng(0)
    x, w = (random.integers(-9, 9, (n, 64)).astype(np.float64) for n in (70, 64))
    call.check([x, w], abs(x + (x + x @ w) @ w))
    library.superopt_unload_main()


def test_an_object_has_the_schedule_of_the_database(tuner, tool, tmp_path):
    def emit(*flags):
        path = tmp_path / "map.o"
        process = tool(
            "superopt-run", tuner.write(MAP), f"--emit-object={path}", *flags
        )
        assert process.returncode == 0, process.stderr
        return path.read_bytes()

    database = f"--db={tuner.db}"
    assert emit("--tune", "--trials=1", "--input=100xf32", database)[:4] == b"\x7fELF"
    tuner.set_winner("map{threads=96,unroll=1,width=1}", target="sm_90a")
    assert b".maxntid 96" in emit("--target=sm_90a", database)
    assert b".maxntid 96" not in emit("--target=sm_90a")
