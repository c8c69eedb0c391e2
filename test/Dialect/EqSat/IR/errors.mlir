// RUN: superopt-opt %s --split-input-file --verify-diagnostics

eqsat.graph {
  %x = eqsat.class f32 { eqsat.leaf 0 }
  %r = eqsat.class real f32 { eqsat.lift %x }
  // expected-error @+1 {{operands must be machine classes}}
  %y = eqsat.class f32 { eqsat.node "arith.negf"(%r) }
}

// -----

eqsat.graph {
  // expected-error @+1 {{range must be two ordered integers of its type}}
  %0 = eqsat.class i8 { eqsat.leaf 0 in [0, 128] }
}

// -----

eqsat.graph {
  // expected-error @+1 {{must have a floating-point type to be real}}
  %r = eqsat.class real i32 { eqsat.rational "1" }
}

// -----

eqsat.graph {
  // expected-error @+1 {{must be an integer or a fraction}}
  %r = eqsat.class real f32 { eqsat.rational "1/0" }
}

// -----

eqsat.graph {
  // expected-error @+1 {{must be a number of its class's element type}}
  %c = eqsat.class tensor<?xf32> { eqsat.constant 1.0 : f64 }
}

// -----

eqsat.graph {
  %x = eqsat.class f32 { eqsat.leaf 0 }
  // expected-error @+1 {{cannot change the type}}
  %r = eqsat.class real f64 { eqsat.lift %x }
}

// -----

eqsat.graph {
  %x = eqsat.class tuple<i32, i1> { eqsat.leaf 0 }
  // expected-error @+1 {{must pick a tuple element of its class's type}}
  %y = eqsat.class i1 { eqsat.project %x[2] }
}

// -----

eqsat.graph {
  %x = eqsat.class f32 { eqsat.leaf 0 }
  eqsat.root 0 = %x
  // expected-error @+1 {{repeats the number 0}}
  eqsat.root 0 = %x
}
