#!/usr/bin/env bash
# Sets up, builds, and superoptimizes a GELU for the GPU, or else for the CPU.
# With SUPEROPT_BIN set, the tools in that folder are used as they are.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

bin=${SUPEROPT_BIN:-$build/bin}
if [[ -z ${SUPEROPT_BIN:-} ]]; then
  "$root/utils/setup.sh"
  "$root/utils/build.sh" superopt-opt superopt-run SuperoptPlugin
fi
for tool in superopt-opt superopt-run; do
  [[ -x $bin/$tool ]] || die "there is no $tool in '$bin'"
done

program=$root/examples/gelu_ufunc.mlir
rtol=1e-6 atol=1e-6 length=300000

run() {
  "$bin/superopt-run" "$program" --input=${length}xf32 --input=${length}xf32 "$@"
}

# Prints the median time of a run with these options, in nanoseconds.
median_ns() {
  [[ $(run --benchmark "$@") =~ median\ ([0-9]+)\.([0-9]{3})\ us ]] || die "superopt-run gave no time"
  echo $((10#${BASH_REMATCH[1]}${BASH_REMATCH[2]}))
}

# Prints the median of the program as upstream's passes lower it, in nanoseconds.
stock_median_ns() {
  local times
  times=$(cat "$program" "$root/utils/time_gelu.mlir" |
    "$mlir_opt" --inline --convert-linalg-to-loops --convert-scf-to-cf \
      --convert-to-llvm --reconcile-unrealized-casts |
    "$mlir_runner" -O3 -e time -entry-point-result=void -shared-libs="$runner_utils" |
    sort -n) || return
  mapfile -t times <<<"$times"
  echo "${times[${#times[@]} / 2]}"
}

# show NAME NANOSECONDS
show() {
  local ratio=$((($2 * 100 + after / 2) / after))
  printf '%-50s %7d.%02d us %5d.%02dx\n' "$1" \
    $(($2 / 1000)) $(($2 % 1000 / 10)) $((ratio / 100)) $((ratio % 100))
}

target=cuda
if ! probe=$(run --target=cuda --optimize=false 2>&1); then
  [[ $probe == *"no GPU is available"* ]] || die "$probe"
  target=cpu
fi

say "The program"
cat "$program"

say "After superopt-opt --superopt='target=$target rtol=$rtol atol=$atol'"
"$bin/superopt-opt" --superopt="target=$target rtol=$rtol atol=$atol" "$program"

say "Running $length elements with superopt-run --target=$target --check"
run --target=$target --rtol=$rtol --atol=$atol --check

# The two take turns, since a busy machine can slow down a whole run.
say "Time (the best of 5 medians), and the optimized program's speed-up over each"
after= before=
for _ in {1..5}; do
  ns=$(median_ns --target=$target --rtol=$rtol --atol=$atol)
  after=$((ns < ${after:-ns} ? ns : ${after:-ns}))
  ns=$(median_ns --target=$target --optimize=false)
  before=$((ns < ${before:-ns} ? ns : ${before:-ns}))
done
show "optimized" "$after"
show "unoptimized, with the same back end" "$before"

mlir_opt=$(llvm_tool mlir-opt)
mlir_runner=$(llvm_tool mlir-runner)
runner_utils=${mlir_dir%/cmake/mlir*}/libmlir_c_runner_utils.so
if [[ $target == cpu && -n $mlir_opt && -n $mlir_runner && -f $runner_utils ]]; then
  stock=$(stock_median_ns)
  show "stock MLIR (one thread, scalar libm; one median)" "$stock"
fi
