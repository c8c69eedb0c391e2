#!/usr/bin/env bash
# Tests and measures on a GPU machine that has no MLIR.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

usage() {
  cat <<'END'
Usage: utils/gpu_check.sh PREFIX RESULTS STEP...

PREFIX holds the unpacked archive of utils/package.sh, and gets the Python
package. Each step writes RESULTS/STEP.log, and a scoreboard also STEP.json.

  build            The Python extension. The steps that need it build it too.
  tests            The GPU's tests in test/EndToEnd.
  python-tests     The GPU's tests in test/Python.
  tuned-maps, tuned-reductions, tuned-products
                   Tunes a third of the rows each, into RESULTS/databases.
  scoreboard       Every row beside its peers, and tuned if it is there.
  search           Tuning against an enumeration, and on two products.
  compile          The time to a first result, and from the cache.
  python-calls     The time of a call from Python.

It needs g++, CMake, and a Python with NumPy 2, nanobind, pytest, Hypothesis,
mpmath, ml_dtypes, PyTorch, JAX and CuPy. The environment may set:

  PYTHON=python3   TRIALS=64 (for each row)   JOBS=8 (tests at once)
  TURNS=2          The runs in each median of `search` and `compile`.
  LIMIT=570        The seconds after which a step is stopped and has failed.
  TARGET=cuda      With cpu, it tries the steps out on a machine with no GPU.
END
}

[[ ${1-} != --help ]] || { usage && exit; }
(($# >= 3)) || { usage >&2 && exit 2; }
[[ -x $1/bin/superopt-run ]] || die "$1 is not an unpacked superopt.tar.xz"
mkdir -p "$2"
prefix=$(realpath "$1") results=$(realpath "$2") script=$root/utils/gpu_check.sh
shift 2
python=$(command -v "${PYTHON:-python3}") || die "there is no ${PYTHON:-python3}"
target=${TARGET:-cuda}
cd "$root"

export SUPEROPT_BIN=$prefix/bin PYTHONUNBUFFERED=1
export PYTHONPATH=$prefix/python${PYTHONPATH:+:$PYTHONPATH}
# NVIDIA's wheels, with cuBLASLt and libdevice, are looked for there.
VIRTUAL_ENV=$("$python" -c 'import sys; print(sys.prefix)')
export VIRTUAL_ENV

build_extension() {
  cmake -S python -B "$prefix/extension" -DSUPEROPT_PREFIX="$prefix" \
    -DPython_EXECUTABLE="$python"
  cmake --build "$prefix/extension" --parallel "$(nproc)"
  ln -sfn extension/python "$prefix/python"
  "$python" -c 'import superopt'
}

run_tests() {
  local flags=(-q -rfEs --durations=5 -p no:cacheprovider)
  if "$python" -c 'import xdist' 2>/dev/null; then flags+=(-n "${JOBS:-8}"); fi
  if "$python" -c 'import pytest_timeout' 2>/dev/null; then
    flags+=(--timeout=120 --timeout-method=thread)
  fi
  "$python" -m pytest "${flags[@]}" -k 'cuda or gpu' "$1"
}

# scoreboard STEP OPTION...
scoreboard() {
  "$python" -m benchmarks --library "$prefix/lib/libSuperopt.so" --rounds 3 \
    --target "$target" --json "$results/$1.json" \
    --databases "$results/databases" "${@:2}"
}

# tuned STEP PATTERN...
tuned() {
  local patterns=("${@:2}")
  scoreboard "$1" --no-peers --tune "${TRIALS:-64}" "${patterns[@]/#/--row=}"
}

tuning() {
  "$python" -m benchmarks.tuning "$1" --tool "$prefix/bin/superopt-run" \
    --target "$target" --turns "${TURNS:-2}"
}

search() {
  tuning search
  time "$prefix/bin/superopt-run" benchmarks/workloads/matmul_512_f16.mlir \
    --target="$target" --tune --trials=320 --trials-per-round=32
  "$prefix/bin/superopt-run" benchmarks/workloads/shifted_bmm_2x1024_f32.mlir \
    --target="$target" --tune --trials="${TRIALS:-64}"
}

run_step() {
  case $1 in
  build) build_extension ;;
  tests) run_tests test/EndToEnd ;;
  python-tests)
    build_extension
    run_tests test/Python
    ;;
  scoreboard) scoreboard "$1" ;;
  tuned-maps) tuned "$1" 'gelu_*' 'mish_*' 'rsqrt_[0-9]*' 'black_*' 'haversine_*' ;;
  tuned-reductions) tuned "$1" 'softmax_*' '*norm_[0-9]*' 'chain_*' 'rowsum_*' ;;
  tuned-products) tuned "$1" 'matmul_*' 'shifted_*' '*linear_*' 'lora_*' ;;
  search) search ;;
  compile) tuning compile ;;
  python-calls)
    build_extension
    "$python" -m benchmarks.python_calls
    ;;
  *) die "there is no step '$1'; see --help" ;;
  esac
}

# `timeout` needs a process, so each step is this script again.
if [[ $1 == --step ]]; then
  run_step "$2"
  exit
fi

# Without a GPU its tests would be skipped, and seem to pass.
[[ $target != cuda ]] ||
  "$python" -c 'import ctypes, sys; sys.exit(ctypes.CDLL("libcuda.so.1").cuInit(0))' \
    2>/dev/null || die "no GPU is available"

failed=()
for step; do
  [[ $step =~ ^[a-z-]+$ ]] || die "there is no step '$step'; see --help"
  SECONDS=0 status=0
  timeout --verbose --kill-after=10 "${LIMIT:-570}" \
    "$script" "$prefix" "$results" --step "$step" </dev/null 2>&1 |
    tee "$results/$step.log" || status=$?
  say "$step: status $status after $SECONDS s" | tee -a "$results/$step.log"
  ((status == 0)) || failed+=("$step")
done
((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
