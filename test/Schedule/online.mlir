// RUN: superopt-opt %s --superopt-list-schedules="target=sm_80 optimize=false fp=relaxed" | FileCheck %s
// RUN: superopt-opt %s --superopt-list-schedules="target=sm_80 optimize=false" \
// RUN:   | FileCheck %s --check-prefix=NEVER
// RUN: superopt-opt %s --superopt-list-schedules="target=sm_80 optimize=false fp=relaxed evidence=proved" \
// RUN:   | FileCheck %s --check-prefix=NEVER
// NEVER-NOT: row_online

!row = tensor<4096xf32>
!one = tensor<f32>
#all = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>
#sum = {indexing_maps = [#all, #all, #none, #none], iterator_types = ["reduction"]}

// The maximum and the sum can share a pass.
// CHECK: kernel {{[0-9]+}} has
// CHECK: sketch row_online
func.func @plain(%x: !row, %y: !row, %low: !one, %zero: !one) -> !one {
  %max = linalg.reduce { arith.maximumf } ins(%x : !row) outs(%low : !one) dimensions = [0]
  %sum = linalg.generic #sum ins(%x, %y, %max : !row, !row, !one) outs(%zero : !one) {
  ^bb0(%a: f32, %b: f32, %m: f32, %s: f32):
    %d = arith.subf %a, %m : f32
    %e = math.exp %d : f32
    %r = arith.addf %s, %e : f32
    linalg.yield %r : f32
  } -> !one
  return %sum : !one
}

// So they can with another base.
// CHECK: kernel {{[0-9]+}} has
// CHECK: sketch row_online
func.func @scaled(%x: !row, %y: !row, %low: !one, %zero: !one) -> !one {
  %max = linalg.reduce { arith.maximumf } ins(%x : !row) outs(%low : !one) dimensions = [0]
  %sum = linalg.generic #sum ins(%x, %y, %max : !row, !row, !one) outs(%zero : !one) {
  ^bb0(%a: f32, %b: f32, %m: f32, %s: f32):
    %k = arith.constant 1.442695 : f32
    %d = arith.subf %a, %m : f32
    %t = arith.mulf %k, %d : f32
    %e = superopt.approx "ex2.approx.ftz.f32"(%t) : f32
    %r = arith.addf %s, %e : f32
    linalg.yield %r : f32
  } -> !one
  return %sum : !one
}

// These terms grow with the maximum.
// CHECK: kernel {{[0-9]+}} has
// CHECK-NOT: sketch row_online
func.func @negative(%x: !row, %y: !row, %low: !one, %zero: !one) -> !one {
  %max = linalg.reduce { arith.maximumf } ins(%x : !row) outs(%low : !one) dimensions = [0]
  %sum = linalg.generic #sum ins(%x, %y, %max : !row, !row, !one) outs(%zero : !one) {
  ^bb0(%a: f32, %b: f32, %m: f32, %s: f32):
    %k = arith.constant -1.0 : f32
    %d = arith.subf %a, %m : f32
    %t = arith.mulf %k, %d : f32
    %e = superopt.approx "ex2.approx.ftz.f32"(%t) : f32
    %r = arith.addf %s, %e : f32
    linalg.yield %r : f32
  } -> !one
  return %sum : !one
}

// The maximum so far does not bound this row.
// CHECK: kernel {{[0-9]+}} has
// CHECK-NOT: sketch row_online
func.func @other_row(%x: !row, %y: !row, %low: !one, %zero: !one) -> !one {
  %max = linalg.reduce { arith.maximumf } ins(%x : !row) outs(%low : !one) dimensions = [0]
  %sum = linalg.generic #sum ins(%x, %y, %max : !row, !row, !one) outs(%zero : !one) {
  ^bb0(%a: f32, %b: f32, %m: f32, %s: f32):
    %d = arith.subf %b, %m : f32
    %e = math.exp %d : f32
    %r = arith.addf %s, %e : f32
    linalg.yield %r : f32
  } -> !one
  return %sum : !one
}

// The attribute wins over the option.
// CHECK: kernel {{[0-9]+}} has
// CHECK-NOT: sketch row_online
func.func @strict(%x: !row, %y: !row, %low: !one, %zero: !one) -> !one
    attributes {superopt.numerics = {fp = "strict"}} {
  %max = linalg.reduce { arith.maximumf } ins(%x : !row) outs(%low : !one) dimensions = [0]
  %sum = linalg.generic #sum ins(%x, %y, %max : !row, !row, !one) outs(%zero : !one) {
  ^bb0(%a: f32, %b: f32, %m: f32, %s: f32):
    %d = arith.subf %a, %m : f32
    %e = math.exp %d : f32
    %r = arith.addf %s, %e : f32
    linalg.yield %r : f32
  } -> !one
  return %sum : !one
}

// The callee is still strict once it is inlined.
// CHECK: kernel {{[0-9]+}} has
// CHECK-NOT: sketch row_online
func.func @caller(%x: !row, %low: !one, %zero: !one) -> !one {
  %sum = call @strict(%x, %x, %low, %zero) : (!row, !row, !one, !one) -> !one
  return %sum : !one
}
