// RUN: superopt-opt %s --superopt-to-nvvm=target=sm_90a | FileCheck %s --implicit-check-not=__constant

// The constant is in the kernel's module, and the host keeps no copy.
// CHECK: gpu.binary @map
// CHECK-SAME: .global .align 64 .b8 constant[16] = {1, 0, 0, 0, 0, 0, 0, 0, 2}
// CHECK-SAME: ld.global.nc.b64
// CHECK-SAME: st.global.b64
func.func @main(%x: tensor<2xi64>) -> tensor<2xi64> {
  %table = arith.constant dense<[1, 2]> : tensor<2xi64>
  %r = arith.addi %x, %table : tensor<2xi64>
  return %r : tensor<2xi64>
}
