#!/usr/bin/env bash
# Installs build/, and uses it as other projects would.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

work=$build/install-test
prefix=$work/prefix

cached() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
quietly() { "$@" >"$work/log" 2>&1 || { cat "$work/log" && die "failed: $*"; }; }

# make_project <source> <name> <option>... builds it in $work/<name>.
make_project() {
  quietly cmake -G Ninja -S "$1" -B "$work/$2" -DCMAKE_PREFIX_PATH="$prefix" \
    -DCMAKE_C_COMPILER="$(cached CMAKE_C_COMPILER)" \
    -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" \
    -DCMAKE_EXE_LINKER_FLAGS="$(cached CMAKE_EXE_LINKER_FLAGS)" "${@:3}"
  quietly cmake --build "$work/$2"
}

rm -rf "$work"
mkdir -p "$work"
# Nothing may depend on where the tree was first put.
quietly cmake --install "$build" --prefix "$work/elsewhere"
mv "$work/elsewhere" "$prefix"

say "The tools"
quietly "$prefix/bin/superopt-run" "$root/examples/gelu_ufunc.mlir" \
  --input=100xf32 --input=100xf32 --check

say "The C API, and each header alone"
make_project "$root/test/Install" c -DCMAKE_DISABLE_FIND_PACKAGE_MLIR=ON \
  -DMLIR_INCLUDE_DIR="$(cached MLIR_DIR)/../../../include"
quietly "$work/c/entry"

for shared in ON OFF; do
  say "examples/dsp, with MLIR_LINK_MLIR_DYLIB=$shared"
  make_project "$root/examples/dsp" dsp -DMLIR_LINK_MLIR_DYLIB=$shared
  quietly "$(llvm_tool lit)" -v "$work/dsp/test"
  needed=$(readelf -d "$work/dsp/dsp-opt" | grep NEEDED)
  ! grep -iE 'cuda|cublas|sqlite|z3|cbc' <<<"$needed" || die "the compiler links too much"
  [[ $needed == *libMLIR* ]] && linked=ON || linked=OFF
  [[ $linked == "$shared" ]] || die "the compiler links the wrong MLIR"
done
if nm -u "$prefix"/lib*/libSuperoptCompiler.a | grep 4llvm3orc; then
  die "the compiler needs the JIT"
fi

say "add_subdirectory"
quietly cmake -G Ninja -S "$root/test/Install/Parent" -B "$work/parent" \
  -DCMAKE_C_COMPILER="$(cached CMAKE_C_COMPILER)" \
  -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" -DMLIR_DIR="$(cached MLIR_DIR)"
quietly cmake --build "$work/parent"
[[ -z $(find "$work/parent/superopt" -name '*.o') ]] || die "the parent built what it does not link"
quietly cmake --install "$work/parent" --prefix "$work/empty"
[[ ! -e $work/empty ]] || die "the parent installed superopt"
rm -rf "$work"
