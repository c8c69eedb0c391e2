// An x86 core divides beside its other work, so an estimate pays only where
// there is little of that.
// RUN: superopt-opt %s --superopt-approximate='target=x86-64-v3 host-estimates' \
// RUN:     --superopt-select=target=x86-64-v3 | FileCheck %s
// RUN: superopt-opt %s --superopt-approximate=target=x86-64-v3 \
// RUN:     --superopt-select=target=x86-64-v3 | FileCheck %s --check-prefix=OTHER

// OTHER-NOT: superopt.approx

!t = tensor<64xf32>

// CHECK-LABEL: @alone
// CHECK: superopt.approx "vrcpps"
func.func @alone(%x: !t {superopt.range = [1.0, 1.0e6]}, %y: !t {superopt.range = [1.0, 1.0e6]}) -> !t {
  %out = rvsdg.lambda -> !t {
  ^bb0(%s: !rvsdg.state):
    %q = arith.divf %x, %y : !t
    %r = superopt.candidates source %q strict %q relaxed [%q] rtol 1.0e-3 : !t
    rvsdg.yield %s, %r : !rvsdg.state, !t
  }
  return %out : !t
}

// CHECK-LABEL: @hidden
// CHECK-NOT: superopt.approx
// CHECK: arith.divf
func.func @hidden(%x: !t {superopt.range = [1.0, 10.0]}, %y: !t {superopt.range = [1.0, 10.0]}) -> !t {
  %out = rvsdg.lambda -> !t {
  ^bb0(%s: !rvsdg.state):
    %0 = math.fma %x, %y, %x : !t
    %1 = math.fma %0, %y, %x : !t
    %2 = math.fma %1, %y, %x : !t
    %3 = math.fma %2, %y, %x : !t
    %4 = math.fma %3, %y, %x : !t
    %5 = math.fma %4, %y, %x : !t
    %6 = math.fma %5, %y, %x : !t
    %q = arith.divf %x, %6 : !t
    %r = superopt.candidates source %q strict %q relaxed [%q] rtol 1.0e-3 : !t
    rvsdg.yield %s, %r : !rvsdg.state, !t
  }
  return %out : !t
}
