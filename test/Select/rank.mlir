// RUN: superopt-opt %s --superopt-select | FileCheck %s --check-prefixes=CHECK,FIRST
// RUN: superopt-opt %s --superopt-select=rank=1 | FileCheck %s --check-prefixes=CHECK,LAST
// RUN: superopt-opt %s --superopt-select=rank=7 | FileCheck %s --check-prefixes=CHECK,LAST

!m = tensor<64x64xf32>
!v = tensor<64x1xf32>

// An invalid form has no rank, and the last valid one has all that follow it.
// CHECK-LABEL: @chain
// FIRST: f32 to tensor<64x1xf32>
// LAST: f32 to tensor<64x64xf32>
// CHECK-NEXT: f32 to tensor<64x1xf32>
func.func @chain(%a: !m, %b: !m, %v: !v) -> !v {
  %out = rvsdg.lambda -> !v {
  ^bb0(%s: !rvsdg.state):
    %zero = arith.constant 0.0 : f32
    %ab = rvsdg.contract %a by (m, n, k) -> (m, k), %b by (m, n, k) -> (k, n) from %zero : !m, !m, f32 to !m
    %source = rvsdg.contract %ab by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    %bv = rvsdg.contract %b by (m, n, k) -> (m, k), %v by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    %fast = rvsdg.contract %a by (m, n, k) -> (m, k), %bv by (m, n, k) -> (k, n) from %zero : !m, !v, f32 to !v
    %r = superopt.candidates source %source strict %source relaxed [%bv, %fast] : !v
    rvsdg.yield %s, %r : !rvsdg.state, !v
  }
  return %out : !v
}
