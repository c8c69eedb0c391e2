#!/usr/bin/env bash
# Sets up, builds, and runs every test and linter.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
cd "$root"

utils/setup.sh --tests
utils/build.sh

failed=()
step() {
  say "$1"
  "${@:2}" || failed+=("$1")
}

sources() { find cmake examples include lib python test tools unittests -regex '.*\.\(c\|cpp\|h\)'; }

step "lit and unit tests" "$(llvm_tool lit)" -sv --show-unsupported "$build/test" "$build/test/Unit"
step "end-to-end tests" "$venv/bin/pytest" -q -n "$(nproc)"
step "install tree" utils/test_install.sh
step wheel utils/test_wheel.sh
step clang-format "$(llvm_tool clang-format)" --dry-run -Werror $(sources)
step clang-tidy "$venv/bin/python" utils/tidy.py "$(llvm_tool clang-tidy)" "$build"
step "ruff check" "$venv/bin/ruff" check -q
step "ruff format" "$venv/bin/ruff" format -q --check
step mypy "$venv/bin/mypy"

((${#failed[@]} == 0)) || die "failed: $(IFS=, && echo "${failed[*]}")"
say "All passed"
