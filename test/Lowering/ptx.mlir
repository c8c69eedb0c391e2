// DEFINE: %{entry} =
// DEFINE: %{ptx} = env CUDA_HOME=%t.absent superopt-opt %s --superopt-to-nvvm="target=sm_90a optimize=false entry=%{entry}" \
// DEFINE:   | sed 's/\\0A/\n/g; s/\\09/ /g' | FileCheck %s --check-prefix=%{entry}

// REDEFINE: %{entry} = exact
// RUN: %{ptx} --implicit-check-not=fma.rn --implicit-check-not=approx
// exact: llvm.call @superoptLaunch(%arg0,
// exact: .entry map(
// exact: ld.global.v4.b32
// exact: mul.rn.f32
// exact: add.rn.f32
// exact: sqrt.rn.f32
// exact: div.rn.f32
// exact: st.global.v4.b32
// exact: ld.global.b32
// exact: .entry map_strided(
func.func @exact(%x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %p = arith.mulf %x, %y : tensor<?xf32>
  %s = arith.addf %p, %x : tensor<?xf32>
  %r = math.sqrt %s : tensor<?xf32>
  %q = arith.divf %r, %y : tensor<?xf32>
  return %q : tensor<?xf32>
}

// Sizes that divide need no test, and two pointers are all the parameters.
// REDEFINE: %{entry} = minimal
// RUN: %{ptx}
// minimal: .entry map(
// minimal-NEXT: map_param_0,
// minimal-NEXT: map_param_1{{$}}
// minimal-NOT: {{bra|div|rem}}
// minimal: mul.wide.{{[su]}}32
// minimal: ld.global.v4.b32
// minimal-NOT: {{bra|ld.global}}
// minimal: st.global.v4.b32
// minimal-NEXT: ret;
func.func @minimal(%x: tensor<4096x1024xbf16>) -> tensor<4096x1024xbf16> {
  %r = arith.mulf %x, %x : tensor<4096x1024xbf16>
  return %r : tensor<4096x1024xbf16>
}

// REDEFINE: %{entry} = huge
// RUN: %{ptx}
// huge: .entry map(
// huge: %[[BLOCK:r[0-9]+]], %ctaid.x
// huge: mul.wide.u32 %rd{{[0-9]+}}, %[[BLOCK]], 4096
// huge: ld.global.v4.b32
func.func @huge(%x: tensor<4294967296xf32>) -> tensor<4294967296xf32> {
  %r = arith.mulf %x, %x : tensor<4294967296xf32>
  return %r : tensor<4294967296xf32>
}

// REDEFINE: %{entry} = empty
// RUN: %{ptx} --implicit-check-not=superoptLaunch
// empty: llvm.func @superopt_entry_empty
func.func @empty(%x: tensor<4x0xf32>) -> tensor<4x0xf32> {
  %r = arith.mulf %x, %x : tensor<4x0xf32>
  return %r : tensor<4x0xf32>
}

// Ops that have instructions call no library.
// REDEFINE: %{entry} = instructions
// RUN: %{ptx} --implicit-check-not=__nv_
// instructions: cvt.rmi.f32.f32
// instructions: fma.rn.f32
// instructions: max.f32
func.func @instructions(%x: tensor<f32>, %y: tensor<f32>) -> tensor<f32> {
  %a = math.floor %x : tensor<f32>
  %b = math.fma %a, %x, %y : tensor<f32>
  %c = arith.maxnumf %b, %y : tensor<f32>
  %d = math.absf %c : tensor<f32>
  return %d : tensor<f32>
}
