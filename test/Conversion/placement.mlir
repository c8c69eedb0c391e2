// RUN: superopt-opt %s --superopt | FileCheck %s

// CHECK-LABEL: @invariant_leaves_the_loop
// CHECK:      math.exp
// CHECK-NEXT: scf.for
// CHECK-NEXT:   arith.addf
func.func @invariant_leaves_the_loop(%x: f32, %n: index, %one: index) -> f32 {
  %r = scf.for %i = %one to %n step %one iter_args(%acc = %x) -> f32 {
    %e = math.exp %x : f32
    %sum = arith.addf %acc, %e : f32
    scf.yield %sum : f32
  }
  return %r : f32
}

// CHECK-LABEL: @trap_stays_in_the_loop
// CHECK:      math.absi
// CHECK-NEXT: scf.for
// CHECK-NEXT:   arith.remsi
func.func @trap_stays_in_the_loop(%a: i32, %b: i32, %n: index, %one: index) -> i32 {
  %r = scf.for %i = %one to %n step %one iter_args(%acc = %a) -> i32 {
    %abs = math.absi %a : i32
    %rest = arith.remsi %abs, %b : i32
    %sum = arith.addi %acc, %rest : i32
    scf.yield %sum : i32
  }
  return %r : i32
}

// CHECK-LABEL: @common_work_and_work_of_one_arm
// CHECK-NEXT: math.exp
// CHECK-NEXT: scf.if
// CHECK-NEXT:   math.log
// CHECK-NOT:  math.exp
func.func @common_work_and_work_of_one_arm(%x: f32, %p: i1) -> f32 {
  %log = math.log %x : f32
  %r = scf.if %p -> f32 {
    %e = math.exp %x : f32
    %sum = arith.addf %e, %log : f32
    scf.yield %sum : f32
  } else {
    %e = math.exp %x : f32
    %product = arith.mulf %e, %x : f32
    scf.yield %product : f32
  }
  return %r : f32
}

// CHECK-LABEL: @tuples_merge
// CHECK-NEXT: %[[SUM:.*]], %[[CARRY:.*]] = arith.addui_extended
// CHECK-NEXT: return %[[SUM]], %[[CARRY]]
func.func @tuples_merge(%a: i32, %b: i32) -> (i32, i1) {
  %sum, %0 = arith.addui_extended %a, %b : i32, i1
  %1, %carry = arith.addui_extended %a, %b : i32, i1
  return %sum, %carry : i32, i1
}

// CHECK-LABEL: @loads_and_attributes_do_not_merge
// CHECK-COUNT-2: memref.load
// CHECK: math.exp %arg1 {a}
// CHECK: math.exp %arg1 {b}
// CHECK: math.exp %arg1 :
// CHECK-NOT: math.exp
func.func @loads_and_attributes_do_not_merge(%m: memref<f32>, %x: f32, %other: memref<f32>) -> (f32, f32, f32, f32, f32, f32) {
  %0 = memref.load %m[] : memref<f32>
  memref.store %x, %other[] : memref<f32>
  %1 = memref.load %m[] : memref<f32>
  %2 = math.exp %x {a} : f32
  %3 = math.exp %x {b} : f32
  %4 = math.exp %x : f32
  %5 = math.exp %x : f32
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, f32
}

// A negative power of zero divides by it.
// CHECK-LABEL: @integer_power
// CHECK: math.ipowi %arg0, %c3
// CHECK: scf.for
// CHECK: math.ipowi %arg0, %arg1
func.func @integer_power(%x: i32, %y: i32, %m: memref<i32>) {
  %three = arith.constant 3 : i32
  scf.for %i = %x to %y step %three : i32 {
    %safe = math.ipowi %x, %three : i32
    memref.store %safe, %m[] : memref<i32>
    %unsafe = math.ipowi %x, %y : i32
    memref.store %unsafe, %m[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @stored_in_one_arm
// CHECK-NEXT: math.log
// CHECK-NEXT: scf.if
// CHECK-NEXT:   math.exp
// CHECK-NEXT:   math.sin
// CHECK-NEXT:   memref.store
func.func @stored_in_one_arm(%x: f32, %m: memref<f32>, %p: i1) -> f32 {
  %e = math.exp %x : f32
  %only = math.sin %e : f32
  %also_returned = math.log %x : f32
  scf.if %p {
    memref.store %only, %m[] : memref<f32>
    memref.store %also_returned, %m[] : memref<f32>
  }
  return %also_returned : f32
}
