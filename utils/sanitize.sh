#!/usr/bin/env bash
# Runs the compiler under sanitizers, in builds of their own under build/.
#
#   utils/sanitize.sh tests [PROGRAMS]             lit and the program fuzzers
#   utils/sanitize.sh fuzz [SECONDS [HARNESS...]]  libFuzzer on our formats
#   utils/sanitize.sh threads                      passes that run in parallel
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"
shopt -s nullglob

# prepare <folder> <compiler flags> <target>...
prepare() {
  out=$build/$1
  local clang
  clang=$(llvm_tool clang++)
  [[ -n $clang && -n $(find "$("$clang" -print-resource-dir)/lib/" -name 'libclang_rt.asan*' -print -quit) ]] ||
    die "this needs clang 22 and its sanitizers: install libclang-rt-22-dev"
  # This type of build adds no flags, so assertions are on.
  [[ -f $out/build.ninja ]] ||
    cmake -G Ninja -S "$root" -B "$out" --log-level=WARNING \
      -DMLIR_DIR="$mlir_dir" -DCMAKE_BUILD_TYPE=None -DSUPEROPT_BUILD_FUZZER=ON \
      -DCMAKE_C_COMPILER="$(llvm_tool clang)" -DCMAKE_CXX_COMPILER="$clang" \
      -DCMAKE_{C,CXX}_FLAGS="-O1 -g1 $2 ${CXXFLAGS:-}"
  ninja -C "$out" "${@:3}"
}

# MLIR is not instrumented, so it would not lift the poison that our copies of
# its allocators lay.
export ASAN_OPTIONS=allow_user_poisoning=0
export TSAN_OPTIONS=
export UBSAN_OPTIONS=print_stacktrace=1:halt_on_error=1
address="-fsanitize=address,undefined -fno-sanitize=vptr,function"

# A test that expects a failure would hide a report, so reports go to files.
with_reports() {
  local reports=$out/reports log status=0
  rm -rf "$reports" && mkdir "$reports"
  log=":log_path='$reports/report'"
  ASAN_OPTIONS+=$log TSAN_OPTIONS+=$log UBSAN_OPTIONS+=$log "$@" || status=$?
  [[ -z $(ls "$reports") ]] || die "the sanitizers have left reports in $reports"
  return $status
}

run_tests() {
  local count=${1:-200} python=$venv/bin/python
  prepare address "$address" superopt-{opt,run,egraph,verify-rules,lsp-server} MockCuda
  # The others need our shared libraries, which uninstrumented tools load.
  with_reports "$(llvm_tool lit)" -sv "$out/test" \
    --filter-out 'AheadOfTime|CAPI|Runner|plugin|reproducer|transform.mlir|wrapper'
  with_reports "$python" -m utils.fuzz --tools "$out/bin" --count "$count"
  with_reports "$python" -m utils.tensor_fuzz --tools "$out/bin" --count "$count"
  with_reports "$python" -m utils.tensor_fuzz --tools "$out/bin" --count "$count" --target sm_90a
}

run_fuzzer() {
  local seconds=${1:-60} harnesses=("${@:2}") seeds=$root/unittests/Fuzz/Corpus
  prepare address "$address" superopt-fuzzer
  ((${#harnesses[@]})) || mapfile -t harnesses < <(ls "$seeds")
  for harness in "${harnesses[@]}"; do
    say "Fuzzing $harness"
    mkdir -p "$out/corpus/$harness"
    "$out/bin/superopt-fuzzer" --harness="$harness" -max_total_time="$seconds" \
      -max_len=1024 -timeout=60 -dict="$seeds/../words.dict" \
      -artifact_prefix="$out/$harness-" "$out/corpus/$harness" "$seeds/$harness"
  done
}

run_threads() {
  prepare thread -fsanitize=thread superopt-opt
  # MLIR publishes its uniquer's locks through atomics that TSan cannot see. The
  # option ignore_noninstrumented_modules would hide our own races as well.
  echo 'race_top:pthread_rwlock_*lock' >"$out/suppressions"
  TSAN_OPTIONS="suppressions='$out/suppressions'"
  # Every workload twice in one module, so that threads meet on the same code.
  local count=0 file pipeline
  for file in benchmarks/workloads/*.mlir; do
    for _ in 1 2; do
      count=$((count + 1))
      "$(llvm_tool mlir-opt)" --mlir-print-local-scope "$file" |
        sed -E "/^(module|\})/d; s/@\w+/&_$count/g"
    done
  done >"$out/many.mlir"
  for pipeline in --superopt=extractor=exact --superopt-to-{llvm,nvvm}=rtol=1e-3; do
    say "$pipeline"
    with_reports "$out/bin/superopt-opt" "$out/many.mlir" "$pipeline" -o /dev/null \
      --remarks-filter=superopt --remark-format=yaml --remarks-output-file="$out/remarks.yaml"
  done
}

case ${1:-} in
  tests) run_tests "${@:2}" ;;
  fuzz) run_fuzzer "${@:2}" ;;
  threads) run_threads ;;
  *) die "expected 'tests', 'fuzz' or 'threads'" ;;
esac
say "Nothing found"
