// RUN: superopt-opt %s --split-input-file --verify-roundtrip | FileCheck %s

// CHECK-LABEL: @numerics
// CHECK: superopt.approx "ex2.approx.ftz.f32"(%arg0) : f32
// CHECK: superopt.candidates source %arg0 strict %arg0 relaxed [%0, %arg0] rtol 2.500000e-01 atol 5.000000e-01 assumed ["mine"] : f32
func.func @numerics(%x: f32) -> f32 {
  %e = superopt.approx "ex2.approx.ftz.f32"(%x) : f32
  %r = superopt.candidates source %x strict %x relaxed [%e, %x] rtol 0.25 atol 0.5 assumed ["mine"] : f32
  return %r : f32
}

// -----

// CHECK-LABEL: @host
// CHECK: superopt.require %arg0 else layout_mismatch
// CHECK: superopt.workspace : memref<?xi8>
// CHECK: superopt.parallel_for %arg1 grain 4096
// CHECK: superopt.kernel schedule<map, unroll = 2, width = 4>
func.func @host(%ok: i1, %count: i64, %x: f32, %out: memref<?xf32>) {
  superopt.require %ok else layout_mismatch
  %scratch = superopt.workspace : memref<?xi8>
  superopt.parallel_for %count grain 4096 {
  ^bb0(%begin: i64, %end: i64):
  }
  superopt.kernel schedule<map, width = 4, unroll = 2> {
    linalg.fill ins(%x : f32) outs(%out : memref<?xf32>)
  }
  return
}

// -----

memref.global constant @weights : memref<4xf16> = dense<1.0>

// CHECK-LABEL: @device
// CHECK: superopt.multiprocessors : i64
// CHECK: superopt.device_constant @weights : memref<4xf16>
// CHECK: superopt.tensor_map %arg0 of f16 {{.*}} box [64, 128] swizzle 128
// CHECK: superopt.cublas {{.*}} f16 to f32 then relu algorithm 1
func.func @device(%data: !llvm.ptr<1>, %n: i64) {
  %units = superopt.multiprocessors : i64
  %weights = superopt.device_constant @weights : memref<4xf16>
  %map = superopt.tensor_map %data of f16 sizes [%n, %n] strides [%n] box [64, 128] swizzle 128 : !llvm.ptr<1>
  %done = superopt.cublas sizes [%n, %n, %n, %n] lhs [%n, %n, %n, %n] rhs [%n, %n, %n, %n]
      out [%n, %n, %n, %n] bias %n workspace %n, %n f16 to f32 then relu algorithm 1
  return
}
