#!/usr/bin/env bash
# Makes the wheel from build/, installs it in a new environment outside the
# checkout, and runs the README's example and the tools there.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

work=$(mktemp -d)
# The build tree must not go on taking itself for a wheel's.
cp "$build/CMakeCache.txt" "$work"
restore() {
  cd "$root"
  cp "$work/CMakeCache.txt" "$build"
  rm -rf "$work"
  cmake "$build" >/dev/null
}
trap restore EXIT

"$venv/bin/pip" wheel -q --no-build-isolation --no-deps -w "$work" \
  -C build-dir="$build" "$root"
python3 -m venv --without-pip "$work/env"
"$venv/bin/pip" --python "$work/env/bin/python" install -q --no-compile "$work"/superopt-*.whl

cd "$work"
source env/bin/activate
if ldd env/lib/python3*/site-packages/superopt/{_native*.so,bin/*} | grep -E "libMLIR|libLLVM|$root/"; then
  die "the wheel does not stand alone"
fi
sed -n '/^```python/,/^```$/{/^```/!p}' "$root/README.md" >example.py
python example.py | grep 'evidence' >/dev/null
superopt-opt --superopt=rtol=1e-4 "$root/examples/sigmoid.mlir" | grep math.fma >/dev/null
superopt-run "$root/examples/sigmoid.mlir" --input=100xf32 --check | grep passed >/dev/null
