# Shared by the scripts in this folder.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build
venv=$build/venv
mlir_dir=${MLIR_DIR:-/usr/lib/llvm-22/lib/cmake/mlir}

say() { printf '==> %s\n' "$*"; }

die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}

# Prints the path of an LLVM 22 tool, or nothing if there is none.
llvm_tool() {
  command -v "${mlir_dir%/lib*/cmake/mlir*}/bin/$1" || command -v "$1-22" || true
}
