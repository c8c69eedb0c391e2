"""What torch-mlir exports gives what PyTorch gave. See utils/export_models.py."""

import gzip

import numpy as np
import pytest
from machine import ROOT

MODELS = ROOT / "benchmarks" / "workloads" / "models"
NUMERICS = {
    "strict": ("--fp=strict", 2e-6),
    "relaxed": ("--fp=relaxed", 2e-6),
    "budget": ("--rtol=1e-3", 1e-3),
}


def assert_matches(run, target, name, source, numerics, *flags):
    option, tolerance = NUMERICS[numerics]
    recorded = np.load(MODELS / f"{name}.npz")
    out = run(source, [recorded["input"]], f"--target={target}", option, *flags)
    expected = recorded["output"]
    assert out.shape == expected.shape
    assert np.linalg.norm(out - expected) <= tolerance * np.linalg.norm(expected)


@pytest.mark.parametrize("numerics", ["strict", "budget"])
@pytest.mark.parametrize("name", ["mlp", "cnn", "transformer_1"])
def test_model(run, target, name, numerics):
    assert_matches(run, target, name, MODELS / f"{name}.mlir", numerics, "--check")


def test_twelve_blocks(run, target):
    source = gzip.decompress((MODELS / "transformer_12.mlir.gz").read_bytes()).decode()
    assert_matches(run, target, "transformer_12", source, "relaxed")
