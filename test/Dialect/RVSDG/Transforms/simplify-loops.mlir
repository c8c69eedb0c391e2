// RUN: superopt-opt %s --convert-to-rvsdg --rvsdg-simplify-loops --rvsdg-prune \
// RUN:   --convert-rvsdg-to-scf | FileCheck %s

// %i and %j are twins, %same never changes, and %dead feeds only itself.
// CHECK-LABEL: @counted
// CHECK-NEXT: %[[R:.*]] = scf.for {{.*}} iter_args(%[[I:.*]] = %arg1) -> (i32) {
// CHECK-NEXT:   %[[NEXT:.*]] = arith.addi %[[I]], %arg2
// CHECK-NEXT:   scf.yield %[[NEXT]]
// CHECK:      return %[[R]], %[[R]], %arg2
func.func @counted(%n: index, %a: i32, %b: i32) -> (i32, i32, i32) {
  %r:4 = scf.for %k = %n to %n step %n iter_args(%i = %a, %j = %a, %same = %b, %dead = %b)
      -> (i32, i32, i32, i32) {
    %0 = arith.addi %i, %b : i32
    %1 = arith.addi %j, %same : i32
    %2 = arith.muli %dead, %i : i32
    scf.yield %0, %1, %same, %2 : i32, i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}

// They agree for two trips, until the third value tells them apart.
// CHECK-LABEL: @late_difference
// CHECK: -> (i32, i32, i32)
func.func @late_difference(%n: index, %a: i32, %b: i32) -> (i32, i32) {
  %r:3 = scf.for %k = %n to %n step %n iter_args(%i = %a, %j = %a, %l = %a) -> (i32, i32, i32) {
    scf.yield %j, %l, %b : i32, i32, i32
  }
  return %r#0, %r#1 : i32, i32
}

// CHECK-LABEL: @while
// CHECK-NEXT: %[[R:.*]] = scf.while (%{{[a-z0-9]*}} = %arg0) : (i32) -> i32 {
// CHECK:      return %[[R]], %[[R]], %arg1
func.func @while(%a: i32, %b: i32) -> (i32, i32, i32) {
  %r:3 = scf.while (%i = %a, %j = %a, %limit = %b) : (i32, i32, i32) -> (i32, i32, i32) {
    %more = arith.cmpi ult, %j, %limit : i32
    scf.condition(%more) %i, %j, %limit : i32, i32, i32
  } do {
  ^bb0(%i: i32, %j: i32, %limit: i32):
    %0 = arith.addi %i, %a : i32
    %1 = arith.addi %j, %a : i32
    scf.yield %0, %1, %limit : i32, i32, i32
  }
  return %r#0, %r#1, %r#2 : i32, i32, i32
}
