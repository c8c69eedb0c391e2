// RUN: superopt-opt %s --split-input-file --verify-diagnostics --eqsat-extract | FileCheck %s

// The cheapest node of the class needs a value that exists only in one arm.
// CHECK-LABEL: @scopes
// CHECK:      rvsdg.gamma
// CHECK-NOT:    arith.subi
// CHECK:      %[[R:.*]] = arith.muli %arg0, %arg0
// CHECK-NEXT: rvsdg.yield %{{.*}}, %[[R]]
func.func @scopes(%x: i64, %p: i1, %m: memref<i64>) -> i64 {
  %r = rvsdg.lambda -> i64 {
  ^bb0(%s: !rvsdg.state):
    eqsat.graph {
      %outer = eqsat.class i64 { eqsat.leaf 0 }
      %inner = eqsat.class i64 { eqsat.leaf 1 }
      %mixed = eqsat.class i64 {
        eqsat.leaf 1
        eqsat.node "arith.subi"(%inner, %inner)
        eqsat.node "arith.muli"(%outer, %outer)
      }
      eqsat.root 0 = %mixed
    }
    eqsat.bind 0 = %x : i64
    %s1 = rvsdg.gamma %s, %p : i1 {
    ^bb0(%t: !rvsdg.state):
      %t1, %v = rvsdg.effect %t -> i64 {
        %0 = memref.load %m[] : memref<i64>
        rvsdg.yield %0 : i64
      }
      eqsat.bind 1 = %v : i64
      rvsdg.yield %t1 : !rvsdg.state
    }, {
    ^bb0(%t: !rvsdg.state):
      rvsdg.yield %t : !rvsdg.state
    }
    %two = arith.constant 2 : i64
    %source = math.ipowi %x, %two : i64
    %use = eqsat.use 0 for %source : i64
    rvsdg.yield %s1, %use : !rvsdg.state, i64
  }
  return %r : i64
}

// -----

// As a tree the first form is dearer, but it computes its exponential once. The
// cycle through `%x` is never followed.
// CHECK-LABEL: @sharing
// CHECK:      %[[E:.*]] = math.exp %arg0
// CHECK-NEXT: %[[R:.*]] = arith.mulf %[[E]], %[[E]]
// CHECK-NEXT: rvsdg.yield %{{.*}}, %[[R]]
// CHECK-NOT:  original
func.func @sharing(%arg: f32) -> f32 {
  %r = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    eqsat.graph {
      %x = eqsat.class f32 {
        eqsat.node "rvsdg.view"(%x)
        eqsat.leaf 0
      }
      %e = eqsat.class f32 { eqsat.node "math.exp"(%x) }
      %a = eqsat.class f32 { eqsat.node "arith.addf"(%x, %x) }
      %b = eqsat.class f32 { eqsat.node "arith.addf"(%a, %x) }
      %c = eqsat.class f32 { eqsat.node "arith.subf"(%b, %x) }
      %y = eqsat.class f32 {
        eqsat.node "math.exp"(%c)
        eqsat.node "arith.mulf"(%e, %e)
      }
      eqsat.root 0 = %y
    }
    eqsat.bind 0 = %arg : f32
    %source = math.powf %arg, %arg : f32
    %use = eqsat.use 0 for %source : f32
    rvsdg.yield %s, %use : !rvsdg.state, f32
  } original {
    rvsdg.yield %arg : f32
  }
  return %r : f32
}

// -----

// The exact third is rounded once, and the form that avoids the cheapest
// form's function is a candidate too.
// CHECK-LABEL: @candidates
// CHECK-DAG: %[[THIRD:.*]] = arith.constant 0.333333343 : f32
// CHECK-DAG: %[[SOURCE:.*]] = math.cbrt %arg0
// CHECK-DAG: %[[POWER:.*]] = math.powf %arg0, %[[THIRD]]
// CHECK-DAG: %[[ROOT:.*]] = math.sqrt %arg0
// CHECK: superopt.candidates source %[[SOURCE]] strict %{{.*}} relaxed [%[[ROOT]], %[[POWER]]] rtol 5.000000e-01
// CHECK: original
func.func @candidates(%arg: f32) -> f32 {
  %r = rvsdg.lambda -> f32 {
  ^bb0(%s: !rvsdg.state):
    eqsat.graph {
      %x = eqsat.class f32 { eqsat.leaf 0 }
      %strict = eqsat.class f32 { eqsat.node "math.cbrt"(%x) }
      %lifted = eqsat.class real f32 { eqsat.lift %x }
      %third = eqsat.class real f32 { eqsat.rational "1/3" }
      %real = eqsat.class real f32 {
        eqsat.node "math.powf"(%lifted, %third)
        eqsat.node "math.sqrt"(%lifted)
      }
      %rounded = eqsat.class f32 { eqsat.round %real }
      eqsat.root 0 = %strict relaxed %rounded
    }
    eqsat.bind 0 = %arg : f32
    %source = math.cbrt %arg : f32
    %use = eqsat.use 0 for %source rtol 0.5 : f32
    rvsdg.yield %s, %use : !rvsdg.state, f32
  } original {
    rvsdg.yield %arg : f32
  }
  return %r : f32
}

// -----

func.func @unbound() {
  rvsdg.lambda {
  ^bb0(%s: !rvsdg.state):
    eqsat.graph {
      // expected-error @+1 {{has no 'eqsat.bind' of its number and type}}
      %x = eqsat.class f32 { eqsat.leaf 0 }
    }
    rvsdg.yield %s : !rvsdg.state
  }
  return
}
