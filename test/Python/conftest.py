"""Finds the package that the build leaves beside the tools, or beside SUPEROPT_BIN.

If there is none, the installed one is tested.
"""

import os
import sys

import pytest
from machine import BIN

PACKAGES = str(BIN.parent / "python")

sys.path.insert(0, PACKAGES)
# For the processes that tests start.
os.environ["PYTHONPATH"] = os.pathsep.join(
    filter(None, [PACKAGES, os.environ.get("PYTHONPATH")])
)
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")


@pytest.fixture(scope="session")
def build():
    return BIN.parent
