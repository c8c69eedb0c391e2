"""Sets the environment, which the libraries read as they load, and then runs."""

import os
import sys

# Every contender gets its own best code, and a thread for each processor in the
# affinity mask.
for variable in (
    "OPENBLAS_CORETYPE",
    "OPENBLAS_L2_SIZE",
    "OPENBLAS_NUM_THREADS",
    "OMP_NUM_THREADS",
    "NUMBA_NUM_THREADS",
    "SUPEROPT_NUM_THREADS",
):
    os.environ.pop(variable, None)
# JAX would take most of the GPU's memory.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
# For a few kernels, starting PyTorch's compile workers takes longer than they save.
os.environ.setdefault("TORCHINDUCTOR_COMPILE_THREADS", "1")

from .cli import main  # noqa: E402

status = main()
if "torch" in sys.modules:
    # At exit, CUDA may hand a buffer to PyTorch's profiler after that has been
    # destroyed, which aborts the process.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
sys.exit(status)
