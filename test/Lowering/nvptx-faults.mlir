// What LLVM's NVPTX back end gets wrong when it is left alone.
// DEFINE: %{entry} =
// DEFINE: %{ptx} = superopt-opt %s --superopt-to-nvvm="target=sm_90a optimize=false entry=%{entry}" \
// DEFINE:   | sed 's/\\0A/\n/g; s/\\09/ /g' | FileCheck %s --check-prefix=%{entry}

// REDEFINE: %{entry} = guarded
// RUN: %{ptx}
// guarded: setp.lt.u64 %[[FITS:p[0-9]+]], %rd{{[0-9]+}}, 64;
// guarded: selp.b64 {{.*}}, 0, %[[FITS]];
func.func @guarded(%x: tensor<1xi64>, %n: tensor<1xi64>) -> tensor<1xi64> {
  %width = arith.constant dense<64> : tensor<1xi64>
  %zero = arith.constant dense<0> : tensor<1xi64>
  %shifted = arith.shli %x, %n : tensor<1xi64>
  %fits = arith.cmpi ult, %n, %width : tensor<1xi64>
  %r = arith.select %fits, %shifted, %zero : tensor<1xi1>, tensor<1xi64>
  return %r : tensor<1xi64>
}

// REDEFINE: %{entry} = sign
// RUN: %{ptx} --implicit-check-not=-2147483648
// sign: shl.b32 {{.*}}, 31;
func.func @sign(%x: tensor<1xi32>) -> tensor<1xi64> {
  %last = arith.constant dense<31> : tensor<1xi32>
  %shifted = arith.shli %x, %last overflow<nsw> : tensor<1xi32>
  %r = arith.extsi %shifted : tensor<1xi32> to tensor<1xi64>
  return %r : tensor<1xi64>
}

// Another constant shift is left as it is.
// REDEFINE: %{entry} = lower
// RUN: %{ptx}
// lower: mul.wide.s32 {{.*}}, 8;
func.func @lower(%x: tensor<1xi32>) -> tensor<1xi64> {
  %three = arith.constant dense<3> : tensor<1xi32>
  %shifted = arith.shli %x, %three overflow<nsw> : tensor<1xi32>
  %r = arith.extsi %shifted : tensor<1xi32> to tensor<1xi64>
  return %r : tensor<1xi64>
}

// REDEFINE: %{entry} = bit
// RUN: %{ptx}
// bit: cvt.rzi.u32.f32
func.func @bit(%x: tensor<1xf32>) -> tensor<1xi1> {
  %r = arith.fptoui %x : tensor<1xf32> to tensor<1xi1>
  return %r : tensor<1xi1>
}

// REDEFINE: %{entry} = atomic
// RUN: %{ptx} --implicit-check-not=atom.global.add.f32
// atomic: atom{{.*}}.cas.b32
func.func @atomic(%m: memref<8xf32>, %sum: memref<f32>) {
  linalg.map outs(%m : memref<8xf32>) (%x: f32) {
    %y = memref.atomic_rmw addf %x, %sum[] : (f32, memref<f32>) -> f32
    linalg.yield %y : f32
  }
  return
}
