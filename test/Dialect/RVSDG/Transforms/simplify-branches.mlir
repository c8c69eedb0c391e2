// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-simplify-branches --rvsdg-prune \
// RUN:   --convert-rvsdg-to-scf | FileCheck %s

// CHECK-LABEL: @constant
// CHECK-NEXT: memref.store %arg2
// CHECK-NEXT: return %arg1
func.func @constant(%m: memref<i32>, %a: i32, %b: i32) -> i32 {
  %false = arith.constant false
  %c9 = arith.constant 9 : index
  scf.if %false {
    memref.store %a, %m[] : memref<i32>
  } else {
    memref.store %b, %m[] : memref<i32>
  }
  %r = scf.index_switch %c9 -> i32
  case 1 {
    scf.yield %b : i32
  }
  default {
    scf.yield %a : i32
  }
  return %r : i32
}

// CHECK-LABEL: @tested_before
// CHECK-NEXT: scf.if
// CHECK-NEXT: } else {
// CHECK-NEXT:   memref.store %arg3
// CHECK-NEXT: }
func.func @tested_before(%p: i1, %m: memref<i32>, %a: i32, %b: i32) {
  scf.if %p {
  } else {
    scf.if %p {
      memref.store %a, %m[] : memref<i32>
    } else {
      memref.store %b, %m[] : memref<i32>
    }
  }
  return
}

// CHECK-LABEL: @cheap
// CHECK-NEXT: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: %[[R:.*]] = arith.select %arg0, %[[SUM]], %arg2
// CHECK-NEXT: return %[[R]], %arg1
func.func @cheap(%p: i1, %a: i32, %b: i32) -> (i32, i32) {
  %r:2 = scf.if %p -> (i32, i32) {
    %sum = arith.addi %a, %b : i32
    scf.yield %sum, %a : i32, i32
  } else {
    scf.yield %b, %a : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @dear_or_trapping_or_tagged
// CHECK-COUNT-3: scf.if
// CHECK-NOT: arith.select
func.func @dear_or_trapping_or_tagged(%p: i1, %x: f32, %a: i32, %b: i32) -> (f32, i32, i32) {
  %0 = scf.if %p -> f32 {
    %power = math.powf %x, %x : f32
    scf.yield %power : f32
  } else {
    scf.yield %x : f32
  }
  %1 = scf.if %p -> i32 {
    %rest = arith.remui %a, %b : i32
    scf.yield %rest : i32
  } else {
    scf.yield %a : i32
  }
  %2 = scf.if %p -> i32 {
    scf.yield %a : i32
  } else {
    scf.yield %b : i32
  } {tag}
  return %0, %1, %2 : f32, i32, i32
}
