// RUN: split-file %s %t
// RUN: superopt-opt %t/input.mlir --allow-unregistered-dialect --superopt=rules=%t/toy.rules \
// RUN:   | FileCheck %s --check-prefixes=CHECK,PURE
// RUN: superopt-opt %t/input.mlir --allow-unregistered-dialect --superopt \
// RUN:   | FileCheck %s --check-prefixes=CHECK,OPAQUE
// RUN: not superopt-opt %t/input.mlir --allow-unregistered-dialect --superopt=rules=%t/undeclared.rules 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ERROR

// ERROR: undeclared.rules:2:22: error: there is no dialect named 'toy'; to rewrite an unregistered op, declare 'pure toy.neg' first

//--- undeclared.rules
superopt-rules 1
exact twice: toy.neg(toy.neg(x)) => x

//--- toy.rules
superopt-rules 1
pure toy.neg, toy.add, toy.sub
pure toy.scale
exact minus: toy.add(x, toy.neg(y)) => toy.sub(x, y)
exact unit: toy.scale{by = 1 : i32}(x) => x
exact tosa: tosa.abs(tosa.abs(x)) => tosa.abs(x)

//--- input.mlir
// CHECK-LABEL: @unregistered
// PURE-SAME:  assumed = ["minus", "unit"]
// PURE-NEXT:  %[[D:.*]] = "toy.sub"(%arg0, %arg1) : (!toy.thing, !toy.thing) -> !toy.thing
// PURE-NEXT:  "toy.print"(%[[D]])
// PURE-NEXT:  %[[S:.*]] = "toy.scale"(%[[D]]) <{by = 2 : i32}>
// PURE-NEXT:  return %[[S]]
// OPAQUE-NEXT: "toy.neg"
// OPAQUE-NEXT: "toy.neg"
// OPAQUE-NEXT: "toy.add"
func.func @unregistered(%a: !toy.thing, %b: !toy.thing) -> !toy.thing {
  %dead = "toy.neg"(%a) : (!toy.thing) -> !toy.thing
  %0 = "toy.neg"(%b) : (!toy.thing) -> !toy.thing
  %1 = "toy.add"(%a, %0) : (!toy.thing, !toy.thing) -> !toy.thing
  "toy.print"(%1) : (!toy.thing) -> ()
  %2 = "toy.scale"(%1) <{by = 1 : i32}> : (!toy.thing) -> !toy.thing
  %3 = "toy.scale"(%2) <{by = 2 : i32}> : (!toy.thing) -> !toy.thing
  return %3 : !toy.thing
}

// CHECK-LABEL: @tensors
// CHECK-NEXT:  tosa.abs
// OPAQUE-NEXT: tosa.abs
// CHECK-NEXT:  return
func.func @tensors(%t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0 = tosa.abs %t : (tensor<4xf32>) -> tensor<4xf32>
  %1 = tosa.abs %t : (tensor<4xf32>) -> tensor<4xf32>
  %2 = tosa.abs %1 : (tensor<4xf32>) -> tensor<4xf32>
  return %0, %2 : tensor<4xf32>, tensor<4xf32>
}

// An element may be in bounds only under its guard, although the op is pure.
// CHECK-LABEL: @guarded
// CHECK-NOT:   tensor.extract
// CHECK:       scf.for
// CHECK-NEXT:    tensor.extract
// CHECK-NOT:     tensor.extract
// CHECK:       scf.if
// CHECK-NEXT:    tensor.extract
func.func @guarded(%i: index, %n: index, %p: i1, %x: i32) -> (i32, i32) {
  %table = arith.constant dense<[3, 5]> : tensor<2xi32>
  %0 = scf.for %k = %i to %n step %n iter_args(%v = %x) -> i32 {
    %a = tensor.extract %table[%i] : tensor<2xi32>
    %b = tensor.extract %table[%i] : tensor<2xi32>
    %product = arith.muli %a, %v : i32
    %sum = arith.addi %product, %b : i32
    scf.yield %sum : i32
  }
  %1 = scf.if %p -> i32 {
    %a = tensor.extract %table[%i] : tensor<2xi32>
    scf.yield %a : i32
  } else {
    scf.yield %x : i32
  }
  return %0, %1 : i32, i32
}
