"""Runs FILE.egg for N iterations in egglog, and prints its node counts as JSON.

Only egglog's extension module is loaded: its Python layer would add its own imports
to the time and the memory of the process.
"""

import importlib.machinery
import importlib.util
import json
import os
import sys
from typing import Any


def load_bindings() -> Any:
    package = importlib.util.find_spec("egglog")
    if package is None:
        sys.exit("egglog is not installed: pip install egglog")
    spec = importlib.machinery.PathFinder.find_spec(
        "bindings", package.submodule_search_locations
    )
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def main(path: str, iterations: str, mode: str) -> None:
    os.environ["RAYON_NUM_THREADS"] = "1"
    graph = load_bindings().EGraph(seminaive=mode == "seminaive")
    with open(path) as file:
        program = (
            file.read() + "(print-size)" + "(run 1) (print-size)" * int(iterations)
        )
    nodes = [
        sum(size for _, size in output.sizes)
        for output in graph.run_program(*graph.parse_program(program))
        if hasattr(output, "sizes")
    ]
    print(json.dumps({"nodes": nodes}), flush=True)
    # Freeing the graph is no part of the job.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
