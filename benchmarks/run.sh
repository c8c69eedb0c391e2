#!/usr/bin/env bash
# Sets up, builds, and runs the workloads beside their peers. See --help.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/../utils/common.sh"

install() {
  local requirements=$root/benchmarks/$1 stamp=$venv/benchmarks-$1
  cmp -s "$requirements" "$stamp" && return
  say "Installing $(xargs <"$requirements") into $venv"
  "$venv/bin/pip" install -q -r "$requirements"
  cp "$requirements" "$stamp"
}

# Standard output is for the results alone.
{
  "$root/utils/setup.sh" --tests
  "$root/utils/build.sh"
  install requirements.txt
  if [[ $* != *--target[\ =]cpu* ]] && nvidia-smi -L &>/dev/null; then
    install requirements-cuda.txt
  fi
} >&2

PYTHONPATH=$root exec "$venv/bin/python" -m benchmarks "$@"
