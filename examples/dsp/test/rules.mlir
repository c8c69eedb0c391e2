// The dialect's rules and costs.
// RUN: dsp-opt %s --split-input-file --superopt | FileCheck %s

// Nothing proves those rules.
// RUN: dsp-opt %s --split-input-file --superopt=evidence=proved | FileCheck %s --check-prefix=PROVED
// PROVED-LABEL: @fused
// PROVED-NOT: dsp.mac
// PROVED: return

// A costs file goes before the dialect.
// RUN: printf 'superopt-costs 1\ndsp.mac 100\n' > %t.costs
// RUN: dsp-opt %s --split-input-file --superopt=costs=%t.costs | FileCheck %s --implicit-check-not=dsp.mac --check-prefix=DEAR
// DEAR: @fused

// CHECK-LABEL: @fused
// CHECK-SAME: assumed = ["dsp.fuse"]
// CHECK-NEXT: %[[R:.*]] = dsp.mac %arg0, %arg1, %arg2 : i32
// CHECK-NEXT: return %[[R]]
func.func @fused(%a: i32, %b: i32, %c: i32) -> i32 {
  %p = arith.muli %a, %b : i32
  %r = arith.addi %c, %p : i32
  return %r : i32
}

// -----

// CHECK-LABEL: @too_wide
// CHECK-NEXT: arith.muli
// CHECK-NEXT: arith.addi
// CHECK-NEXT: return
func.func @too_wide(%a: i64, %b: i64, %c: i64) -> i64 {
  %r = dsp.mac %a, %b, %c : i64
  return %r : i64
}

// -----

// The built-in rules carry on from the dialect's.
// CHECK-LABEL: @cancelled
// CHECK-NEXT: return %arg1
func.func @cancelled(%a: i32, %c: i32) -> i32 {
  %one = arith.constant 1 : i32
  %sum = dsp.mac %a, %one, %c : i32
  %r = arith.subi %sum, %a : i32
  return %r : i32
}
