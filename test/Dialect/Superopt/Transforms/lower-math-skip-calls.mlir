// RUN: superopt-opt %s --superopt-lower-math=target=x86-64-v3 | FileCheck %s
// RUN: superopt-opt %s --superopt-lower-math=target=x86-64 | FileCheck %s --check-prefix=SSE
// RUN: superopt-opt %s --superopt-lower-math=target=sm_80 | FileCheck %s --check-prefix=GPU

// GPU-NOT: scf.if

// CHECK-LABEL: func @both_arms(
// CHECK-SAME: %[[C:.*]]: vector<8xi1>
// CHECK:      %[[SHARED:.*]] = arith.mulf
// CHECK-NEXT: %[[FROZEN:.*]] = llvm.freeze %[[C]]
// CHECK-NEXT: %[[ANY:.*]] = vector.reduction <or>, %[[FROZEN]]
// CHECK-NEXT: %[[THEN:.*]]:2 = scf.if %[[ANY]]
// CHECK-NEXT:   llvm.call @_ZGVdN8v_sinf(%[[SHARED]])
// CHECK-NEXT:   arith.negf
// CHECK:      %[[ALL:.*]] = vector.reduction <and>
// CHECK:      %[[NOT_ALL:.*]] = arith.xori %[[ALL]]
// CHECK-NEXT: %[[ELSE:.*]] = scf.if %[[NOT_ALL]]
// CHECK-NEXT:   llvm.call @_ZGVdN8v_cosf(%[[SHARED]])
// CHECK:      arith.select %[[C]], %[[THEN]]#0, %[[ELSE]]
// CHECK-NEXT: arith.select %[[C]], %[[THEN]]#1,
func.func @both_arms(%c: vector<8xi1>, %x: vector<8xf32>) -> (vector<8xf32>, vector<8xf32>) {
  %shared = arith.mulf %x, %x : vector<8xf32>
  %sin = math.sin %shared : vector<8xf32>
  %negated = arith.negf %sin : vector<8xf32>
  %cos = math.cos %shared : vector<8xf32>
  %0 = arith.select %c, %sin, %cos : vector<8xi1>, vector<8xf32>
  %1 = arith.select %c, %negated, %x : vector<8xi1>, vector<8xf32>
  return %0, %1 : vector<8xf32>, vector<8xf32>
}

// CHECK-LABEL: func @needed_anyway(
// CHECK-NOT: scf.if
// CHECK: return
func.func @needed_anyway(%c: i1, %d: i1, %x: f32) -> (f32, f32, f32) {
  %sin = math.sin %x : f32
  %0 = arith.select %c, %sin, %x : f32
  %1 = arith.select %d, %sin, %x : f32
  %cos = math.cos %x : f32
  %positive = arith.cmpf ogt, %cos, %x : f32
  %2 = arith.select %positive, %cos, %x : f32
  return %0, %1, %2 : f32, f32, f32
}

// CHECK-LABEL: func @effects(
// CHECK-NOT: scf.if
// CHECK: return
func.func @effects(%c: i1, %x: f32, %n: index, %log: memref<f32>) -> f32 {
  %last = scf.for %i = %n to %n step %n iter_args(%y = %x) -> f32 {
    %sin = math.sin %y : f32
    memref.store %sin, %log[] : memref<f32>
    scf.yield %sin : f32
  }
  %0 = arith.select %c, %last, %x : f32
  return %0 : f32
}

// CHECK-LABEL: func @remainder(
// CHECK:      math.fma
// CHECK:      scf.if
// CHECK-NEXT:   arith.remf
// SSE-LABEL: func @remainder(
// SSE-NEXT: arith.remf
// SSE-NEXT: return
func.func @remainder(%x: vector<4xf64>, %y: vector<4xf64>) -> vector<4xf64> {
  %0 = arith.remf %x, %y : vector<4xf64>
  return %0 : vector<4xf64>
}
