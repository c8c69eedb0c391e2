// RUN: superopt-opt %s --split-input-file --verify-diagnostics | superopt-opt --split-input-file | FileCheck %s

// CHECK-LABEL: @round_trip
// CHECK: superopt.require %{{.*}} else shape_mismatch
// CHECK: superopt.workspace : memref<?xi8>
// CHECK: superopt.kernel schedule<map, threads = 64, width = 4> {
// CHECK: superopt.kernel {
// CHECK: superopt.parallel_for %{{.*}} grain 128 {
func.func @round_trip(%x: memref<8xf32>, %ok: i1, %n: i64) {
  superopt.require %ok else shape_mismatch
  %scratch = superopt.workspace : memref<?xi8>
  superopt.kernel schedule<map, width = 4, threads = 64> {
    linalg.negf ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  }
  superopt.kernel {
    linalg.negf ins(%x : memref<8xf32>) outs(%x : memref<8xf32>)
  }
  superopt.parallel_for %n grain 128 {
  ^bb0(%begin: i64, %end: i64):
  }
  return
}

// -----

// expected-error @+1 {{decision 'width' must be a positive integer}}
#zero = #superopt.schedule<map, width = 0>

// -----

// expected-error @+1 {{decision 'width' is made twice}}
#twice = #superopt.schedule<map, width = 2, width = 4>

// -----

func.func @not_linalg() {
  // expected-error @+1 {{must hold only linalg ops on memrefs, not 'arith.constant'}}
  superopt.kernel {
    %one = arith.constant 1 : i32
  }
  return
}

// -----

func.func @no_range(%n: i64) {
  // expected-error @+1 {{must have a region with two i64 arguments}}
  superopt.parallel_for %n grain 1 {
  ^bb0(%begin: i64):
  }
  return
}
