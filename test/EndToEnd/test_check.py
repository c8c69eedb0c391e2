"""--check passes every workload, shrunk, with the numerics in its header."""

import json
import re

import pytest
from conftest import ROOT

WORKLOADS = sorted((ROOT / "benchmarks" / "workloads").glob("*.mlir"))


def shrink(source):
    """Gives each size above 16 in a type a small stand-in of its own."""
    stand_ins = {}

    def replace(match):
        if int(match[0]) <= 16:
            return match[0]
        return str(stand_ins.setdefault(match[0], 20 + len(stand_ins)))

    return re.sub(r"(?<=[<x])\d+(?=x)", replace, source).replace("<?x", "<20x")


@pytest.mark.parametrize("path", WORKLOADS, ids=lambda path: path.stem)
def test_workload(tool, target, tmp_path, path):
    source = path.read_text()
    header = re.search(r"// Numerics: ([^,\n]+)", source)[1]
    (tmp_path / path.name).write_text(shrink(source))
    process = tool(
        "superopt-run",
        tmp_path / path.name,
        f"--target={target}",
        *(f"--{option}" for option in header.split()),
        "--check",
        "--json",
    )
    if target == "cuda" and re.search(r'"reduction"|matmul|matvec', source):
        assert process.returncode == 1
        assert "cannot run on a GPU: reductions and contractions" in process.stderr
        return
    assert process.returncode == 0, process.stdout + process.stderr
    verdict = json.loads(process.stdout)["check"]
    assert verdict["checked"] > 0
    assert verdict["undetermined"] == 0
