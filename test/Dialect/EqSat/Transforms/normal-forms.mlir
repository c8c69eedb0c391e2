// RUN: python3 %S/Inputs/long.py i32 | superopt-opt --superopt | FileCheck %s --check-prefixes=LONG,INTEGER
// RUN: python3 %S/Inputs/long.py f32 > %t.mlir
// RUN: superopt-opt %t.mlir --convert-to-rvsdg --convert-rvsdg-to-eqsat=fp=relaxed --eqsat-saturate \
// RUN:   --eqsat-extract --remarks-filter-analyse=superopt -o %t.out 2>&1 | FileCheck %s --check-prefix=REAL
// RUN: superopt-opt %t.mlir --superopt | FileCheck %s --check-prefix=STRICT
// RUN: superopt-opt %s --superopt=fp=relaxed | FileCheck %s

// LONG-LABEL:       @constants
// LONG-NEXT:        arith.constant 120
// INTEGER-COUNT-15: arith.addi
// LONG-NEXT:        return
// LONG-LABEL:       @product
// LONG-NEXT:        arith.constant 5040
// INTEGER-COUNT-6:  arith.muli
// LONG-NEXT:        return
// LONG-LABEL:       @common
// INTEGER-COUNT-3:  arith.muli
// INTEGER-NOT:      arith.muli
// LONG-LABEL:       @shared
// INTEGER-COUNT-11: arith.muli
// INTEGER-NOT:      arith.muli

// STRICT-COUNT-29: arith.addf
// STRICT-NEXT:     return
// STRICT-COUNT-11: arith.mulf
// STRICT-NEXT:     return

// The sources cost 29, 11, over 70 and 23 additions.
// REAL: Function=constants | Candidate=0, Cost={{15|1.5.*e\+01}}
// REAL: Function=product | Candidate=0, Cost=6
// REAL: Function=common | Candidate=0, Cost={{[12][0-9][.,]|[12]\..*e\+01}}
// REAL: Function=shared | Candidate=0, Cost={{12|1.2.*e\+01}}

// CHECK-LABEL: @reordered
// CHECK:       return %[[S:.*]], %[[S]] :
func.func @reordered(%a: i32, %b: i32, %c: i32) -> (i32, i32) {
  %0 = arith.addi %a, %b : i32
  %1 = arith.subi %0, %c : i32
  %2 = arith.subi %b, %c : i32
  %3 = arith.addi %2, %a : i32
  return %1, %3 : i32, i32
}

// CHECK-LABEL: @bitwise
// CHECK-NEXT:  %[[C:.*]] = arith.constant 6
// CHECK-NEXT:  arith.xori %arg1, %[[C]]
// CHECK-NEXT:  return
func.func @bitwise(%a: i32, %b: i32) -> i32 {
  %c3 = arith.constant 3 : i32
  %c5 = arith.constant 5 : i32
  %0 = arith.xori %a, %c3 : i32
  %1 = arith.xori %0, %b : i32
  %2 = arith.xori %1, %c5 : i32
  %3 = arith.xori %2, %a : i32
  return %3 : i32
}

// The ranges rule out NaN and infinity.
// CHECK-LABEL: @cancels({{.*}}) -> f32
// CHECK-NOT:   %arg0
// CHECK:       return
func.func @cancels(%x: f32 {superopt.range = [-1.0, 1.0]}, %y: f32, %z: f32) -> f32 {
  %0 = arith.addf %x, %y : f32
  %1 = arith.addf %0, %z : f32
  %2 = arith.addf %1, %y : f32
  %3 = arith.subf %2, %x : f32
  return %3 : f32
}

// Here x stays, and the form that keeps it still has its constants gathered.
// CHECK-LABEL: @keeps_nan
// CHECK:       arith.constant 1.200000e+01
// CHECK:       %arg0
func.func @keeps_nan(%x: f32, %y: f32 {superopt.range = [1.0, 2.0]}) -> f32 {
  %c = arith.constant 4.0 : f32
  %0 = arith.addf %x, %c : f32
  %1 = arith.addf %0, %y : f32
  %2 = arith.addf %1, %c : f32
  %3 = arith.subf %2, %x : f32
  %4 = arith.addf %3, %c : f32
  return %4 : f32
}
