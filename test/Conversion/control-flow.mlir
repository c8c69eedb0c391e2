// RUN: superopt-opt %s --convert-to-rvsdg | FileCheck %s

// The export gives back the very same ops.
// RUN: superopt-opt %s --mlir-print-debuginfo --mlir-print-local-scope -o %t.before
// RUN: superopt-opt %s --mlir-print-debuginfo --mlir-print-local-scope -o %t.after \
// RUN:   --convert-to-rvsdg --convert-rvsdg-to-scf
// RUN: diff %t.before %t.after

// CHECK-LABEL: @branch_in_loop
// CHECK:      rvsdg.for %{{.*}} carry(%arg3 : f32) -> f32 {
// CHECK-NEXT: ^bb0(%[[S0:.*]]: !rvsdg.state, %{{.*}}: index, %{{.*}}: f32):
// CHECK-NEXT:   %[[S1:.*]], %{{.*}} = rvsdg.effect %[[S0]] -> f32 {
// CHECK-NEXT:     memref.load
// CHECK:        %[[S2:.*]] = rvsdg.gamma %[[S1]], %arg2 : i1 {
// CHECK:            memref.store
// CHECK:        } {tag = "if"}
// CHECK-NEXT:   %[[SUM:.*]] = arith.addf
// CHECK-NEXT:   rvsdg.yield %[[S2]], %[[SUM]]
func.func @branch_in_loop(%m: memref<?xf32>, %n: index, %p: i1, %x: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%sum = %x) -> f32 {
    %v = memref.load %m[%i] : memref<?xf32>
    scf.if %p {
      memref.store %sum, %m[%i] : memref<?xf32>
    } {tag = "if"}
    %next = arith.addf %sum, %v : f32
    scf.yield %next : f32
  } {tag = "for"}
  return %r : f32
}

// CHECK-LABEL: @switch
// CHECK: rvsdg.gamma %{{.*}}, %arg0 cases [7] : index -> i32
// CHECK:   rvsdg.yield %{{.*}}, %arg1
// CHECK:   rvsdg.yield %{{.*}}, %arg2
func.func @switch(%i: index, %a: i32, %b: i32) -> i32 {
  %r = scf.index_switch %i -> i32
  case 7 {
    scf.yield %a : i32
  }
  default {
    scf.yield %b : i32
  }
  return %r : i32
}

// A loop that may not end stays, although nothing uses it.
// CHECK-LABEL: @endless
// CHECK: rvsdg.theta
func.func @endless(%p: i1) {
  scf.while : () -> () {
    scf.condition(%p)
  } do {
    scf.yield
  }
  return
}

// CHECK-LABEL: @traps
// CHECK:      arith.constant 3
// CHECK-NEXT: arith.remsi
// CHECK-NEXT: rvsdg.effect
// CHECK-NEXT:   arith.remsi %{{.*}}, %arg1
func.func @traps(%a: i32, %b: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %safe = arith.remsi %a, %c3 : i32
  %unsafe = arith.remsi %safe, %b : i32
  return %unsafe : i32
}

// CHECK-LABEL: @affine
// CHECK:      %[[BOUND:.*]] = affine.min
// CHECK:      rvsdg.for affine %{{.*}} to %[[BOUND]]
// CHECK:        rvsdg.effect
// CHECK-NEXT:     affine.store
func.func @affine(%m: memref<?xf32>, %n: index, %x: f32) {
  %k = arith.muli %n, %n : index
  affine.for %i = 0 to %k {
    affine.store %x, %m[%i + symbol(%k)] : memref<?xf32>
  }
  return
}

// Blocks that cannot be structured get a lambda each.
// CHECK-LABEL: @marked_switch
// CHECK:      rvsdg.lambda -> i64
// CHECK:      cf.switch
// CHECK:      rvsdg.lambda
func.func @marked_switch(%i: i64) {
  cf.switch %i : i64, [default: ^exit, 1: ^exit] {user.likely}
^exit:
  return
}
