// RUN: superopt-opt %s --split-input-file --verify-diagnostics

func.func @forked_state(%m: memref<f32>) {
  rvsdg.lambda {
  // expected-error @+1 {{a state must be used exactly once, in its own block}}
  ^bb0(%s: !rvsdg.state):
    %s1, %t = rvsdg.read %s, %m : memref<f32> -> tensor<f32>
    rvsdg.yield %s : !rvsdg.state
  }
  return
}

// -----

func.func @wrong_yield(%x: f32) {
  %r = rvsdg.lambda -> i32 {
  ^bb0(%s: !rvsdg.state):
    // expected-error @+1 {{must yield ('!rvsdg.state', 'i32')}}
    rvsdg.yield %s, %x : !rvsdg.state, f32
  }
  return
}

// -----

func.func @one_arm(%s: !rvsdg.state, %p: i1) {
  // expected-error @+1 {{must have 2 arms}}
  %s1 = rvsdg.gamma %s, %p : i1 {
  ^bb0(%t: !rvsdg.state):
    rvsdg.yield %t : !rvsdg.state
  }
  return
}

// -----

func.func @no_counter(%s: !rvsdg.state, %n: index) {
  // expected-error @+1 {{region #0 must take ('!rvsdg.state', 'index')}}
  %s1 = rvsdg.for %s, %n to %n step %n : index {
  ^bb0(%t: !rvsdg.state):
    rvsdg.yield %t : !rvsdg.state
  }
  return
}

// -----

func.func @no_condition(%s: !rvsdg.state) {
  %s1 = rvsdg.theta %s test {
  ^bb0(%t: !rvsdg.state):
    // expected-error @+1 {{must yield ('!rvsdg.state', 'i1')}}
    rvsdg.yield %t : !rvsdg.state
  } body {
  ^bb0(%t: !rvsdg.state):
    rvsdg.yield %t : !rvsdg.state
  }
  return
}

// -----

func.func @empty_effect(%s: !rvsdg.state) {
  // expected-error @+1 {{must hold one op}}
  %s1 = rvsdg.effect %s {
    rvsdg.yield
  }
  return
}

// -----

func.func @diagonal(%t: tensor<4x4xf32>) {
  // expected-error @+1 {{map must hold only distinct dimensions and zeros}}
  %v = rvsdg.view %t by (i) -> (i, i) : tensor<4x4xf32> to tensor<4xf32>
  return
}

// -----

func.func @no_size(%x: f32) {
  // expected-error @+1 {{needs one size for each dynamic dimension}}
  %v = rvsdg.view %x by (i) -> () : f32 to tensor<?xf32>
  return
}

// -----

func.func @other_shape(%s: !rvsdg.state, %m: memref<4xf32>) {
  // expected-error @+1 {{tensor must have its buffer's shape and elements}}
  %s1, %t = rvsdg.read %s, %m : memref<4xf32> -> tensor<5xf32>
  return
}

// -----

func.func @not_associative(%x: tensor<4xf32>, %z: f32) {
  // expected-error @+1 {{cannot combine elements of type 'f32' by "arith.subf"}}
  %r = rvsdg.reduce "arith.subf" %x over [0] from %z : tensor<4xf32>, f32 to tensor<f32>
  return
}

// -----

func.func @no_such_dimension(%x: tensor<4xf32>, %z: f32) {
  // expected-error @+1 {{needs one or more dimensions of its source, in order}}
  %r = rvsdg.reduce "arith.addf" %x over [1] from %z : tensor<4xf32>, f32 to tensor<f32>
  return
}

// -----

func.func @other_init(%x: tensor<4x2xf32>) {
  // expected-error @+1 {{must start from its result's type or element type}}
  %r = rvsdg.reduce "arith.addf" %x over [1] from %x : tensor<4x2xf32>, tensor<4x2xf32> to tensor<4xf32>
  return
}

// -----

func.func @sum_of_one_operand(%a: tensor<4x2xf32>, %b: tensor<4xf32>, %z: f32) {
  // expected-error @+1 {{maps must cover the result's dimensions, and then share the summed loops}}
  %r = rvsdg.contract %a by (m, k) -> (m, k), %b by (m, k) -> (m) from %z
      : tensor<4x2xf32>, tensor<4xf32>, f32 to tensor<4xf32>
  return
}

// -----

func.func @unequal_sizes(%a: tensor<4x2xf32>, %b: tensor<3xf32>, %z: f32) {
  // expected-error @+1 {{has a loop of size both 2 and 3}}
  %r = rvsdg.contract %a by (m, k) -> (m, k), %b by (m, k) -> (k) from %z
      : tensor<4x2xf32>, tensor<3xf32>, f32 to tensor<4xf32>
  return
}

// -----

func.func @narrower_result(%a: tensor<4xf32>, %z: f16) {
  // expected-error @+1 {{cannot extend 'f32' to its result's element type}}
  %r = rvsdg.contract %a by (k) -> (k), %a by (k) -> (k) from %z
      : tensor<4xf32>, tensor<4xf32>, f16 to tensor<f16>
  return
}
