#!/usr/bin/env bash
# Makes build/superopt.tar.xz: the tools, the C API and its headers, for a
# machine that has no MLIR or LLVM.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

archive=$build/superopt.tar.xz
max_mib=55
# What every glibc system with a C++ runtime has.
system='ld-linux-x86-64|libc|libdl|libgcc_s|libm|libmvec|libpthread|libstdc\+\+|libz|libzstd'

"$root/utils/build.sh" self-contained

stage=$(mktemp -d)
trap 'rm -rf "$stage" "$archive.tmp"' EXIT
cmake --install "$build" --component self-contained --prefix "$stage" >/dev/null

say "Checking that the package stands alone"
for file in "$stage"/bin/* "$stage"/lib/*; do
  for needed in $(readelf -d "$file" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'); do
    [[ -f $stage/lib/$needed || $needed =~ ^($system)\.so ]] ||
      die "${file#"$stage"/} needs $needed, which is not in the package"
  done
done
"$stage/bin/superopt-opt" --superopt "$root/examples/gelu_ufunc.mlir" >/dev/null
"$stage/bin/superopt-run" "$root/examples/gelu_ufunc.mlir" \
  --input=100xf32 --input=100xf32 --check >/dev/null

say "Compressing"
tar -C "$stage" --sort=name --owner=0 --group=0 -c bin include lib |
  xz -T2 --x86 --lzma2=preset=2 >"$archive.tmp"
mib=$(($(stat -c %s "$archive.tmp") / 1024 / 1024))
((mib < max_mib)) || die "the package takes $mib MiB, and the limit is $max_mib"
mv "$archive.tmp" "$archive"
say "Wrote $archive ($mib MiB)"
