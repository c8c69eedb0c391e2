"""Configuration of the lit tests."""

import ctypes
import os
import shutil
import sys

import lit.formats

config.name = "superopt"
config.test_format = lit.formats.ShTest()
config.suffixes = [".mlir", ".test"]
config.excludes = ["Inputs", "EndToEnd", "Install", "Unit"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_dir, "test")

config.environment["SUPEROPT_CACHE_DIR"] = ""
config.environment["PATH"] = os.pathsep.join(
    [os.path.join(config.build_dir, "bin"), config.llvm_tools_dir, os.environ["PATH"]]
)
if "CUDA_HOME" in os.environ:
    config.environment["CUDA_HOME"] = os.environ["CUDA_HOME"]

runner_libraries = [
    os.path.join(config.llvm_lib_dir, "libmlir_c_runner_utils.so"),
    os.path.join(config.llvm_lib_dir, "libmlir_runner_utils.so"),
    "%lib/libSuperoptRuntime.so",
]
config.substitutions += [
    ("%mock", "env LD_LIBRARY_PATH=%lib/mock"),
    (
        "%runner",
        "mlir-runner -shared-libs=" + ",".join(runner_libraries),
    ),
    ("%with_runtime", "-I%root/include -L%lib -Wl,-rpath,%lib -lSuperoptRuntime -lm"),
    ("%plugin", os.path.join(config.build_dir, "lib", "SuperoptPlugin.so")),
    ("%llvm_lib", config.llvm_lib_dir),
    ("%lib", os.path.join(config.build_dir, "lib")),
    ("%mlir_includes", " ".join(config.mlir_include_dirs)),
    ("%python", sys.executable),
    ("%root", config.source_dir),
]

if config.has_plugin:
    config.available_features.add("plugin")
if shutil.which("ptxas"):
    config.available_features.add("ptxas")

try:
    if ctypes.CDLL("libcuda.so.1").cuInit(0) == 0:
        config.available_features.add("cuda")
except OSError:
    pass
