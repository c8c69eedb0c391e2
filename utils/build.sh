#!/usr/bin/env bash
# Configures build/ if needed, and builds the given targets or else all.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

if [[ ! -f $build/build.ninja ]]; then
  options=(-C "$root/cmake/Defaults.cmake")
  if [[ -n ${CXX:-} ]]; then
    options+=(-DCMAKE_C_COMPILER="${CC:-cc}" -DCMAKE_CXX_COMPILER="$CXX")
  fi
  if [[ -n ${CI:-} ]]; then
    options+=(-DSUPEROPT_WERROR=ON)
  fi
  say "Configuring $build"
  cmake -G Ninja -S "$root" -B "$build" --log-level=WARNING "${options[@]}"
fi

# Without these, ccache cannot store what uses a precompiled header.
export CCACHE_DEPEND=1
export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
# Or else it hashes that header again for each source.
export CCACHE_INODECACHE=1
say "Building"
ninja -C "$build" -j "$(nproc)" "$@"
