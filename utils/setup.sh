#!/usr/bin/env bash
# Installs what is missing for building superopt, and with --tests also for
# testing and linting it. With MLIR_DIR set, that MLIR 22 is used.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

packages=(cmake ninja-build ccache g++ xz-utils
  coinor-libcbc-dev libgtest-dev libmpfr-dev libsqlite3-dev libz3-dev
  libzstd-dev python3-dev python3-venv zlib1g-dev)
llvm_packages=()
if [[ -z ${MLIR_DIR:-} ]]; then
  llvm_packages+=(libmlir-22-dev mlir-22-tools llvm-22-dev llvm-22-tools
    libpolly-22-dev clang-22 lld-22)
elif [[ ! -f $MLIR_DIR/MLIRConfig.cmake ]]; then
  die "MLIR_DIR is '$MLIR_DIR', which has no MLIRConfig.cmake"
fi
if [[ ${1:-} == --tests ]]; then
  packages+=(git)
  for tool in clang-format clang-tidy; do
    [[ -n $(llvm_tool $tool) ]] || llvm_packages+=("$tool-22")
  done
fi

as_root() {
  if [[ $EUID == 0 ]]; then
    "$@"
  elif command -v sudo >/dev/null; then
    sudo "$@"
  else
    die "this needs root, and there is no sudo: $*"
  fi
}

apt_get() {
  as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq \
    -o DPkg::Lock::Timeout=300 "$@" >/dev/null
}

# Releases that do not package LLVM 22 get it from the LLVM project.
add_llvm_repository() {
  local codename key=/usr/share/keyrings/llvm-22.asc
  codename=$(source /etc/os-release && echo "${UBUNTU_CODENAME:-$VERSION_CODENAME}")
  say "This release has no LLVM 22: adding the LLVM project's apt repository"
  apt_get install -y ca-certificates curl
  as_root curl -fsSL -o $key https://apt.llvm.org/llvm-snapshot.gpg.key
  echo "deb [signed-by=$key] https://apt.llvm.org/$codename/ llvm-toolchain-$codename-22 main" |
    as_root tee /etc/apt/sources.list.d/llvm-22.list >/dev/null
  apt_get update
}

install_packages() {
  local package missing=()
  for package in "${packages[@]}" "${llvm_packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  apt_get update
  if ((${#llvm_packages[@]})) && ! apt-cache show "${llvm_packages[0]}" &>/dev/null; then
    add_llvm_repository
  fi
  apt_get install -y --no-install-recommends "${missing[@]}"
}

if command -v apt-get >/dev/null; then
  install_packages
elif [[ -z ${MLIR_DIR:-} ]]; then
  die "without apt, set MLIR_DIR to an MLIR 22 and install the like of: ${packages[*]}"
fi

if [[ ${1:-} == --tests ]]; then
  requirements=$root/utils/requirements.txt
  if ! cmp -s "$requirements" "$venv/requirements.txt"; then
    say "Installing $(xargs <"$requirements") into $venv"
    python3 -m venv "$venv"
    "$venv/bin/pip" install -q -r "$requirements"
    cp "$requirements" "$venv/"
  fi
fi
