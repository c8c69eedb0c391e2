// RUN: superopt-opt %s --eqsat-saturate --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: superopt-opt %s --eqsat-saturate -o %t
// RUN: superopt-opt %t --eqsat-saturate | diff - %t

// The input's nodes come first, and a new node has its cause's location.
// CHECK-LABEL: @order_and_locations
// CHECK:       %[[X:.*]] = eqsat.class f32
// CHECK-NEXT:    eqsat.leaf 0
// CHECK:       eqsat.node "arith.divf"(%[[X]], %{{.*}}) loc("division")
// CHECK-NEXT:  eqsat.node "arith.mulf"(%[[X]], %[[C:.*]]) by ["div-constant"] loc("division")
// CHECK:       %[[C]] = eqsat.class f32
// CHECK-NEXT:    eqsat.constant 2.500000e-01 : f32
func.func @order_and_locations() {
  eqsat.graph {
    %x = eqsat.class f32 { eqsat.leaf 0 }
    %c = eqsat.class f32 { eqsat.constant 4.0 : f32 }
    %q = eqsat.class f32 { eqsat.node "arith.divf"(%x, %c) loc("division") }
    eqsat.root 0 = %q
  }
  return
}

// One rule serves every type, in either operand order, and congruence follows.
// CHECK-LABEL: @merge
// CHECK:       %[[X:.*]] = eqsat.class vector<4xbf16>
// CHECK-NEXT:    eqsat.leaf 0
// CHECK-NEXT:    eqsat.node "arith.mulf"(%{{.*}}, %[[X]])
// CHECK:       eqsat.root 0 = %[[E:[0-9]+]]
// CHECK-NEXT:  eqsat.root 1 = %[[E]]
func.func @merge() {
  eqsat.graph {
    %x = eqsat.class vector<4xbf16> { eqsat.leaf 0 }
    %c = eqsat.class vector<4xbf16> { eqsat.constant 1.0 : bf16 }
    %p = eqsat.class vector<4xbf16> { eqsat.node "arith.mulf"(%c, %x) }
    %a = eqsat.class vector<4xbf16> { eqsat.node "other.op"(%x) }
    %b = eqsat.class vector<4xbf16> { eqsat.node "other.op"(%p) }
    eqsat.root 0 = %a
    eqsat.root 1 = %b
  }
  return
}

// A strict product must never be extracted as a power.
// CHECK-LABEL: @product_supersedes_power
// CHECK-NOT:   math.powf
// CHECK:       eqsat.root 0 = %[[P:[0-9]+]]
// CHECK-NEXT:  eqsat.root 1 = %[[P]]
func.func @product_supersedes_power() {
  eqsat.graph {
    %x = eqsat.class f32 { eqsat.leaf 0 }
    %c = eqsat.class f32 { eqsat.constant 2.0 : f32 }
    %p = eqsat.class f32 { eqsat.node "math.powf"(%x, %c) }
    %m = eqsat.class f32 { eqsat.node "arith.mulf"(%x, %x) }
    eqsat.root 0 = %p
    eqsat.root 1 = %m
  }
  return
}

// Real constants are exact, and nothing looks through `round`.
// CHECK-LABEL: @rationals
// CHECK:       eqsat.rational "13421773/134217728"
// CHECK:       eqsat.rational "-6/2"
// CHECK:       eqsat.rational "-13421773/402653184"
// CHECK:       eqsat.rational "-1/27"
// CHECK:       eqsat.node "math.exp"
// CHECK:       eqsat.round
// CHECK:       eqsat.lift
// CHECK:       eqsat.lift
func.func @rationals() {
  eqsat.graph {
    %m = eqsat.class f32 { eqsat.constant 0.1 : f32 }
    %a = eqsat.class real f32 { eqsat.lift %m }
    %b = eqsat.class real f32 { eqsat.rational "-6/2" }
    %q = eqsat.class real f32 { eqsat.node "arith.divf"(%a, %b) }
    %p = eqsat.class real f32 { eqsat.node "math.powf"(%b, %b) }
    %e = eqsat.class real f32 { eqsat.node "math.exp"(%b) }
    %r = eqsat.class f32 { eqsat.round %q }
    %again = eqsat.class real f32 { eqsat.lift %r }
    %inf = eqsat.class f32 { eqsat.constant 0x7F800000 : f32 }
    %opaque = eqsat.class real f32 { eqsat.lift %inf }
  }
  return
}

// CHECK-LABEL: @constants_in_any_order
// CHECK:       eqsat.constant 12 : i8
// CHECK-NOT:   eqsat.node
func.func @constants_in_any_order() {
  eqsat.graph {
    %c = eqsat.class i8 { eqsat.node "arith.addi"(%b, %a) }
    %b = eqsat.class i8 { eqsat.node "arith.muli"(%a, %a) }
    %a = eqsat.class i8 { eqsat.constant 3 : i8 }
  }
  return
}

// CHECK-LABEL: @views
// CHECK:       %[[X:.*]] = eqsat.class tensor<2x3xf32>
// CHECK:       %[[N:.*]] = eqsat.class index
// CHECK:       eqsat.node "rvsdg.view"(%[[X]], %[[N]]) with {map = affine_map<(d0, d1, d2) -> (d2, d1)>}
// CHECK:       eqsat.class tensor<?xf32>
// CHECK-NEXT:    eqsat.constant 2.000000e+00 : f32
// CHECK-NEXT:  }
// CHECK:       %[[CAST:.*]] = eqsat.class tensor<?x3xf32>
// CHECK:       eqsat.root 0 = %[[X]]
// CHECK-NEXT:  eqsat.root 1 = %[[CAST]]
#flip = affine_map<(i, j) -> (j, i)>
func.func @views() {
  eqsat.graph {
    %x = eqsat.class tensor<2x3xf32> { eqsat.leaf 0 }
    %n = eqsat.class index { eqsat.leaf 1 }
    %t = eqsat.class tensor<3x2xf32> { eqsat.node "rvsdg.view"(%x) with {map = #flip} }
    %back = eqsat.class tensor<2x3xf32> { eqsat.node "rvsdg.view"(%t) with {map = #flip} }
    %wide = eqsat.class tensor<?x3x2xf32> {
      eqsat.node "rvsdg.view"(%t, %n) with {map = affine_map<(i, j, k) -> (j, k)>}
    }
    %c = eqsat.class f32 { eqsat.constant 2.0 : f32 }
    %splat = eqsat.class tensor<?xf32> {
      eqsat.node "rvsdg.view"(%c, %n) with {map = affine_map<(i) -> ()>}
    }
    %cast = eqsat.class tensor<?x3xf32> {
      eqsat.node "rvsdg.view"(%x, %n) with {map = affine_map<(i, j) -> (i, j)>}
    }
    eqsat.root 0 = %back
    eqsat.root 1 = %cast
  }
  return
}

func.func @empty() {
  eqsat.graph {
  ^bb0:
  }
  return
}
