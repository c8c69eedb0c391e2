"""What the pytest suites run on: the checkout, the tools, and perhaps a GPU."""

import ctypes
import functools
import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("SUPEROPT_BIN", ROOT / "build" / "bin"))


@functools.cache
def has_gpu():
    try:
        return ctypes.CDLL("libcuda.so.1").cuInit(0) == 0
    except OSError:
        return False
