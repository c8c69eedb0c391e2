"""Finds the package that the build leaves beside the tools, or beside SUPEROPT_BIN.

If there is none, the installed one is tested.
"""

import ctypes
import functools
import os
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("SUPEROPT_BIN", ROOT / "build" / "bin")).parent
PACKAGES = str(BUILD / "python")

sys.path.insert(0, PACKAGES)
# For the processes that tests start.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [PACKAGES, os.environ.get("PYTHONPATH")])
)
# Only the tests of the compile cache use one.
os.environ["SUPEROPT_CACHE_DIR"] = ""
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@functools.cache
def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False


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


@pytest.fixture(scope="session")
def build():
    return BUILD
