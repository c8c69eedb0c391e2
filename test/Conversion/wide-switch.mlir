// RUN: superopt-opt %s --convert-to-rvsdg | FileCheck %s

// Upstream lowers an scf.index_switch with 32-bit cases, so these must fit.
// CHECK-LABEL: @wide_switch
// CHECK:      arith.minui
// CHECK:      arith.cmpi eq
// CHECK:      arith.trunci
// CHECK:      rvsdg.gamma {{.*}} cases [0, 1073741825]
func.func @wide_switch(%i: i64, %a: i32, %b: i32, %c: i32) -> i32 {
  cf.switch %i : i64, [default: ^exit(%a : i32), 0: ^exit(%b : i32),
                       4294967296: ^exit(%c : i32)]
^exit(%r: i32):
  return %r : i32
}
