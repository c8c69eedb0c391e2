"""The fixtures that both pytest suites use."""

import os

import pytest
from machine import ROOT, has_gpu

# Only the tests of the compile cache use one.
os.environ["SUPEROPT_CACHE_DIR"] = ""


@pytest.fixture(scope="session")
def gpu():
    if not has_gpu():
        pytest.skip("unsupported: no GPU")


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def target(request):
    if request.param == "cuda":
        request.getfixturevalue("gpu")
    return request.param


@pytest.fixture(scope="session")
def root():
    return ROOT
