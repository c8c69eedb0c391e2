// The optimizer takes a user's exact rules on trust, and --check does not.

// RUN: superopt-run %s --entry=third --check | FileCheck %s --check-prefix=RIGHT
// RUN: superopt-run %s --entry=halve --check | FileCheck %s --check-prefix=RIGHT
// RIGHT: passed on 256 elements; worst: {{.*}} error 0, allowance 0

// RUN: not superopt-run %s --entry=third --check --rules=%S/Inputs/false.rules \
// RUN:   | FileCheck %s --check-prefix=THIRD
// THIRD: FAILED on 256 elements; worst: result 0 at [{{[0-9]+}}] is {{.*}}, reference {{.*}}, error {{.*}}e-{{0[789]|1.}}, allowance 0, input 0 =
func.func @third(%x: tensor<256xf32>) -> tensor<256xf32> {
  %three = arith.constant dense<3.0> : tensor<256xf32>
  %r = arith.divf %x, %three : tensor<256xf32>
  return %r : tensor<256xf32>
}

// RUN: not superopt-run %s --entry=halve --check --json --rules=%S/Inputs/false.rules \
// RUN:   | FileCheck %s --check-prefix=HALVE
// HALVE: "check":{"checked":256,"passed":false,"skipped":0,"undetermined":0,"worst":{"allowance":0,"error":1,"index":[
// HALVE-SAME: "inputs":[{"argument":0,"value":"{{-?[0-9]+}}"}],"output":"result 0"
func.func @halve(%x: tensor<256xi32>) -> tensor<256xi32> {
  %two = arith.constant dense<2> : tensor<256xi32>
  %ones = arith.constant dense<0x80000001> : tensor<256xi32>
  %odd = arith.ori %x, %ones : tensor<256xi32>
  %r = arith.divsi %odd, %two : tensor<256xi32>
  return %r : tensor<256xi32>
}
